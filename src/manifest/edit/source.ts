import { CST, isCollection, isPair, isScalar, Lexer, parseAllDocuments } from 'yaml';
import type { Document, Pair, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import type { Location } from '../../core/diagnostic.ts';
import { decode } from '../source/decode.ts';
import type { SourceFile } from '../source/place.ts';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type Item = ParsedNode | Pair<ParsedNode, ParsedNode | null>;

/** Where a value stands: as a document, under a key, or in a list. */
export interface Slot {
  readonly document: Document.Parsed;
  readonly key?: ParsedNode;
  readonly node: ParsedNode | null;
  readonly outer?: Slot;
  readonly position: number;
}

export const collectionAt = ({ node }: Slot): Collection | undefined =>
  isCollection(node) ? node : undefined;
const itemsAt = (slot: Slot): readonly Item[] => collectionAt(slot)?.items ?? [];

const slotOf = (outer: Slot, item: Item, position: number): Slot => ({
  document: outer.document,
  outer,
  position,
  ...(isPair(item) ? { key: item.key, node: item.value } : { node: item }),
});

export const slotsIn = (slot: Slot): Slot[] => itemsAt(slot).map((item, at) => slotOf(slot, item, at));

export const textOf = (node: ParsedNode | null | undefined): string => (isScalar(node) ? node.source : '');

export const slotUnder = (slot: Slot, name: string): Slot | undefined =>
  slotsIn(slot).find(({ key }) => textOf(key) === name);

/** From the document down to this slot. */
export const chainOf = (slot: Slot): Slot[] => (slot.outer ? [...chainOf(slot.outer), slot] : [slot]);

const MARKS = ['comment', 'seq-item-ind', 'comma'] as const;
type Mark = (typeof MARKS)[number];

/** A file's syntax tree, and where each part of it begins and ends. */
export class Source {
  /** Its last line is ended. */
  readonly text: string;
  readonly file: SourceFile;
  readonly #documents: readonly Document.Parsed[];
  /** Where each anchor and tag begins, by where it ends. */
  readonly #labels = new Map<number, number>();
  readonly #marks = new Map<number, Mark>();

  constructor(
    path: string,
    readonly bytes: Uint8Array,
  ) {
    this.file = decode(path, bytes).file;
    this.text = this.file.text.replace(/\n?$/, '\n');
    this.#documents = parseAllDocuments(this.text, {
      schema: 'failsafe',
      uniqueKeys: false,
      prettyErrors: false,
    });
    let [offset, isText] = [0, false];
    for (const lexeme of new Lexer().lex(this.text)) {
      const type = isText ? 'scalar' : CST.tokenType(lexeme);
      const mark = MARKS.find((each) => each === type);
      if (type === 'anchor' || type === 'tag') this.#labels.set(offset + lexeme.length, offset);
      if (mark) this.#marks.set(offset, mark);
      isText = lexeme === CST.SCALAR;
      if (![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(lexeme)) offset += lexeme.length;
    }
  }

  get isJson(): boolean {
    return /\.json$/i.test(this.file.name);
  }

  /** What the loader means by a location: a key, or an entry of a list. */
  slotAt({ line, column, path }: Location): Slot | undefined {
    let offset = 0;
    for (let at = 1; at < line; at++) offset = this.lineAfter(offset);
    offset += column - 1;
    const document = this.#documents.findLast(({ range }) => range[0] <= offset);
    const startOf = (item: Item) => (isPair(item) ? item.key : item).range[0];
    for (let slot: Slot | undefined = document && { document, node: document.contents, position: 0 }; slot;) {
      const items = itemsAt(slot);
      const position = items.findLastIndex((item) => startOf(item) <= offset);
      const item = items[position];
      slot = item && slotOf(slot, item, position);
      // An entry begins where its first key does.
      if (item && startOf(item) === offset && isPair(item) !== /\[\d+\]$/.test(path)) return slot;
    }
    return undefined;
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  lineAfter(offset: number): number {
    return this.text.indexOf('\n', offset) + 1 || this.text.length;
  }

  /** What comes before it on its line. */
  before(offset: number): string {
    return this.text.slice(this.lineStart(offset), offset);
  }

  beginsLine(offset: number): boolean {
    return this.before(offset).trim() === '';
  }

  indentAt(offset: number): string {
    return this.before(offset).replace(/\S/g, ' ');
  }

  /** The first such mark in a range. */
  find(mark: Mark, start: number, end: number): number | undefined {
    for (let at = start; at < end; at++) if (this.#marks.get(at) === mark) return at;
    return undefined;
  }

  /** Of its key or its dash, or else of its anchor, if it has one. */
  startOf({ key, node, outer }: Slot): number {
    let [start = 0] = (key ?? node)?.range ?? [];
    if (key || !outer) return start;
    if (collectionAt(outer)?.flow) return this.#withLabels(start);
    do start--;
    while (start > 0 && this.#marks.get(start) !== 'seq-item-ind');
    return start;
  }

  #withLabels(start: number): number {
    const label = this.#labels.get(this.endBefore(start));
    return label === undefined ? start : this.#withLabels(label);
  }

  /** Before the comments and blank lines that follow it. */
  endOf(slot: Slot): number {
    const last = collectionAt(slot)?.flow ? undefined : slotsIn(slot).at(-1);
    if (last) return this.endOf(last);
    let [, end = 0] = (slot.node ?? slot.key)?.range ?? [];
    while (/[ \t\n]/.test(this.text.charAt(end - 1))) end--;
    return end;
  }

  /** Where whatever precedes it ends, comments aside. */
  endBefore(offset: number): number {
    const start = this.lineStart(offset);
    const code = this.text.slice(start, this.find('comment', start, offset) ?? offset).trimEnd();
    return code !== '' || start === 0 ? start + code.length : this.endBefore(start - 1);
  }

  /** Each on a line of its own. One that had such a line keeps it as it was. */
  commentsIn(start: number, end: number, indent: string): string {
    const at = this.find('comment', start, end);
    if (at === undefined) return '';
    const next = this.lineAfter(at);
    return (
      (this.beginsLine(at) ? this.before(at) : indent) +
      this.text.slice(at, next) +
      this.commentsIn(next, end, indent)
    );
  }
}
