import { isScalar, isSeq } from 'yaml';
import { isList, isObject, type Json } from '../../core/json/value.ts';
import {
  block,
  blockScalar,
  blockUnder,
  isLarge,
  inline,
  inlineLike,
  jsonLines,
  type Style,
} from './render.ts';
import { collectionAt, slotsIn, type Slot, type Source } from './source.ts';
import { insertion, type Splice } from './text.ts';

// No comment is ever removed: one that loses its line gets a line of its own.

interface Addition {
  /** The position of the item that it goes before. */
  readonly before: number;
  readonly key?: string;
  readonly value: Json;
}

/** What happens to the items of one map or list. */
export interface Items {
  readonly slot: Slot;
  readonly removed: Set<number>;
  readonly added: Addition[];
}

const isFlow = (slot: Slot | undefined) => slot !== undefined && collectionAt(slot)?.flow === true;
const isBlock = (slot: Slot) => collectionAt(slot) !== undefined && !isFlow(slot);
const isCollection = (value: Json) => isList(value) || isObject(value);

export function replaceValue(
  source: Source,
  style: Style,
  slot: Slot,
  value: Json,
  wasText: boolean,
): Splice[] {
  const { node, outer } = slot;
  const end = source.endOf(slot);
  const start = Math.min(node?.range[0] ?? end, end);
  const margin = source.indentAt(source.startOf(slot));
  if (isScalar(node) && node.type?.startsWith('BLOCK')) return replaceBlockScalar(source, style, slot, value);

  // A value that has its own lines gives them up, and the new one goes behind the key.
  const hasOwnLines = isBlock(slot) && source.beginsLine(start);
  const head = hasOwnLines || start === end ? source.endBefore(start) : start;
  const rest = hasOwnLines ? [removeLines(source, start, end)] : [];
  const rescued = rescueComments(source, start, hasOwnLines ? start : end);
  const onOneLine = (text: string): Splice =>
    head === start && start < end ? { start, end, text } : insertion(head, ` ${text}`);

  if (style.isJson && isFlow(outer) && source.beginsLine(source.startOf(slot)))
    return [
      onOneLine(
        isCollection(value) ? jsonLines(value, style, margin) : inlineLike(value, slot, style, wasText),
      ),
    ];
  if (isFlow(outer) || !slot.key || !isLarge(value) || (isFlow(slot) && slotsIn(slot).length > 0))
    return [rescued, onOneLine(inlineLike(value, slot, style, wasText)), ...rest];
  const lines = blockUnder(value, style, margin);
  const emptied = hasOwnLines ? rest : [{ start: source.endBefore(start), end, text: '' }];
  return [rescued, ...emptied, insertion(source.lineAfter(end), lines)];
}

function replaceBlockScalar(source: Source, style: Style, slot: Slot, value: Json): Splice[] {
  const [start = 0] = slot.node?.range ?? [];
  const [body, end] = [source.lineAfter(start), source.lineAfter(source.endOf(slot))];
  const [old = ''] = /^\S+/.exec(source.text.slice(start, body)) ?? [];
  const margin =
    /^ +(?=\S)/m.exec(source.text.slice(body, end))?.[0] ?? `${source.indentAt(source.startOf(slot))}  `;
  const scalar = typeof value === 'string' ? blockScalar(value, old) : undefined;
  const lines = scalar?.lines.map((line) => (line === '' ? '\n' : `${margin}${line}\n`)) ?? [];
  return [
    { start, end: start + old.length, text: scalar?.header ?? inline(value, style) },
    { start: body, end, text: lines.join('') },
  ];
}

/** Those in a range go above the line where it starts. */
function rescueComments(source: Source, start: number, end: number): Splice {
  const [margin = ''] = /^\s*/.exec(source.before(start)) ?? [];
  return insertion(source.lineStart(start), source.commentsIn(start, end, margin));
}

function removeLines(source: Source, start: number, end: number): Splice {
  const [from, to] = [source.lineStart(start), source.lineAfter(end)];
  const text = source.commentsIn(from, to, source.indentAt(start));
  // Entries that blank lines set apart are left with one between them.
  const isSetApart = text === '' && source.text.endsWith('\n\n', from) && source.text[to] === '\n';
  return { start: from, end: isSetApart ? to + 1 : to, text };
}

export function changeItems(source: Source, style: Style, items: Items): Splice[] {
  const { slot, removed, added } = items;
  const kept = slotsIn(slot).filter(({ position }) => !removed.has(position));
  const [last] = kept.slice(-1);
  if (last) return (isFlow(slot) ? changeFlowItems : changeBlockItems)(source, style, items, kept, last);
  const values = added.map(({ value }) => value);
  const value = isSeq(slot.node)
    ? values
    : Object.fromEntries(added.map(({ key = '', value }) => [key, value]));
  return replaceValue(source, style, slot, value, false);
}

/** An entry looks like the one beside it. */
function render({ key, value }: Addition, model: Slot, style: Style): string {
  if (key !== undefined) return `${inline(key, style)}: ${inline(value, style)}`;
  return inlineLike(value, model, style, typeof value === 'string');
}

function changeBlockItems(
  source: Source,
  style: Style,
  { slot, removed, added }: Items,
  kept: Slot[],
  last: Slot,
): Splice[] {
  const slots = slotsIn(slot);
  const [first = last] = slots;
  const margin = source.indentAt(source.startOf(first));
  const splices = slots
    .filter(({ position }) => removed.has(position))
    .map((each) => removeLines(source, source.startOf(each), source.endOf(each)));

  for (const addition of added) {
    const { before, key, value } = addition;
    const previous = slots[Math.min(before, slots.length) - 1];
    const model = previous ?? first;
    const isOneLine = key === undefined && (!isCollection(value) || isFlow(model));
    const text = isOneLine
      ? `${margin}- ${render(addition, model, style)}\n`
      : block(key === undefined ? [value] : { [key]: value }, style, margin);
    const at = previous ? source.lineAfter(source.endOf(previous)) : source.lineStart(source.startOf(first));
    splices.push(insertion(at, text));
  }

  // The first key of an entry shares its line with the dash, which the next key then takes over.
  const [heir = last] = kept;
  const [dash, start] = [source.before(source.startOf(first)), source.startOf(heir)];
  if (removed.has(0) && dash !== margin)
    splices.push({ start: source.lineStart(start), end: start, text: dash });
  return splices;
}

function changeFlowItems(
  source: Source,
  style: Style,
  { slot, removed, added }: Items,
  kept: Slot[],
  last: Slot,
): Splice[] {
  const slots = slotsIn(slot);
  const close = source.endOf(slot) - 1;
  const limitOf = ({ position }: Slot) => {
    const next = slots[position + 1];
    return next ? source.startOf(next) : close;
  };
  const commaAfter = (each: Slot) => source.find('comma', source.endOf(each), limitOf(each));
  const endsLine = (each: Slot) => source.lineAfter(source.endOf(each)) <= limitOf(each);
  const hasOwnLines = (each: Slot) => source.beginsLine(source.startOf(each)) && endsLine(each);
  const textOf = (addition: Addition, model: Slot) => {
    const { key, value } = addition;
    if (!style.isJson || !hasOwnLines(model) || !isCollection(value)) return render(addition, model, style);
    const lines = jsonLines(value, style, source.indentAt(source.startOf(model)));
    return key === undefined ? lines : `${inline(key, style)}: ${lines}`;
  };

  const splices = slots
    .filter(({ position }) => removed.has(position))
    .flatMap((each): Splice | Splice[] => {
      const [start, comma] = [source.startOf(each), commaAfter(each)];
      const end = comma === undefined ? source.endOf(each) : comma + 1;
      if (hasOwnLines(each)) return removeLines(source, start, end);
      const takesSpaceBefore = !source.beginsLine(start) && (endsLine(each) || each.position > last.position);
      const range = takesSpaceBefore
        ? { start: source.endBefore(start), end }
        : { start, end: each === slots.at(-1) ? end : limitOf(each) };
      return [rescueComments(source, range.start, range.end), { ...range, text: '' }];
    });

  const appended = added.filter(({ before }) => before > last.position);
  for (const addition of added.filter(({ before }) => before <= last.position)) {
    const next = kept.find(({ position }) => position >= addition.before) ?? last;
    const start = source.startOf(next);
    const gap = hasOwnLines(next) ? `\n${source.before(start)}` : ' ';
    splices.push(insertion(start, `${textOf(addition, next)},${gap}`));
  }

  // The last item has a comma if the last one had one before.
  const isTrailing = commaAfter(slots.at(-1) ?? last) !== undefined;
  const [end, comma] = [source.endOf(last), commaAfter(last)];
  const texts = appended.map((addition) => textOf(addition, last));
  const getsLines = hasOwnLines(last) && texts.length > 0;
  if (comma !== undefined && !isTrailing && !getsLines)
    splices.push({ start: comma, end: comma + 1, text: '' });
  if (!getsLines) return [...splices, insertion(end, texts.map((text) => `, ${text}`).join(''))];
  const lines = texts.map((text) => source.before(source.startOf(last)) + text).join(',\n');
  return [
    ...splices,
    insertion(end, comma === undefined ? ',' : ''),
    insertion(source.lineAfter(comma ?? end), `${lines}${isTrailing ? ',' : ''}\n`),
  ];
}
