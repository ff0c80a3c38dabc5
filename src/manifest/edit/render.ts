import { isCollection, isMap, isScalar, isSeq, parse, visit, type ParsedNode } from 'yaml';
import { asObject, isList, isObject, type Json } from '../../core/json/value.ts';
import { asLiteral, format, MISLEADING } from '../export/yaml.ts';
import { booleanOf } from '../values/scalars.ts';
import type { Slot, Source } from './source.ts';

/** How a document is written, for what is added to it. */
export interface Style {
  readonly isJson: boolean;
  readonly indent: number;
  /** From a key to the dashes under it. */
  readonly listIndent: number;
  readonly singleQuote: boolean;
}

/** Goes by the first of each thing in the document. */
export function styleOf(source: Source, { document }: Slot): Style {
  const columnOf = ({ range }: ParsedNode) => source.before(range[0]).length;
  const found: { indent?: number; listIndent?: number; singleQuote?: boolean } = {};
  visit(document, {
    Pair(_, pair) {
      const [key, value] = [pair.key, pair.value] as [ParsedNode, ParsedNode | null];
      const [first] = isMap(value) ? value.items : [];
      if (first && source.beginsLine(first.key.range[0]))
        found.indent ??= columnOf(first.key) - columnOf(key);
      if (isSeq(value) && !value.flow) found.listIndent ??= columnOf(value) - columnOf(key);
    },
    Scalar(_, { type }) {
      if (type?.startsWith('QUOTE')) found.singleQuote ??= type === 'QUOTE_SINGLE';
    },
  });
  const { indent = 2, listIndent = indent, singleQuote = false } = found;
  return {
    indent: Math.max(indent, 1),
    listIndent: Math.max(listIndent, 0),
    singleQuote,
    isJson: source.isJson,
  };
}

const escapeUnits = (text: string) =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const doubleQuoted = (text: string) => JSON.stringify(asLiteral(text)).replace(MISLEADING, escapeUnits);
const needsEscapes = (text: string) => /[\p{Cc}\p{Cs}]/u.test(text) || text.search(MISLEADING) >= 0;

const singleQuoted = (text: string) =>
  needsEscapes(text) ? doubleQuoted(text) : `'${asLiteral(text).replaceAll("'", "''")}'`;

/** On one line, and fit to stand between brackets. */
export function inline(value: Json, style: Style): string {
  if (isList(value)) return `[${value.map((entry) => inline(entry, style)).join(', ')}]`;
  if (isObject(value)) {
    const pairs = Object.entries(value).map(
      ([key, inner]) => `${inline(key, style)}: ${inline(inner, style)}`,
    );
    return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
  }
  if (typeof value !== 'string') return String(value);
  if (style.isJson) return doubleQuoted(value);
  if (isPlain(value) && !/[,[\]{}]/.test(value)) return value;
  return style.singleQuote ? singleQuoted(value) : doubleQuoted(value);
}

/** Letters of any script can stand bare, like those of ASCII. */
function isPlain(text: string): boolean {
  const ascii = text.replace(/(?![ -~])[\p{L}\p{M}]/gu, 'q');
  return format(ascii) === `${asLiteral(ascii)}\n`;
}

/** JSON with an entry a line, from the second line on behind `margin`. */
export function jsonLines(value: Json, style: Style, margin: string): string {
  if (typeof value !== 'object' || Object.keys(value ?? {}).length === 0) return inline(value, style);
  const inner = margin + (margin.endsWith('\t') ? '\t' : ' ').repeat(style.indent);
  const entries = Object.entries(value ?? {}).map(
    ([key, each]: [string, Json]) =>
      inner + (isList(value) ? '' : `${inline(key, style)}: `) + jsonLines(each, style, inner),
  );
  const [open, close] = isList(value) ? '[]' : '{}';
  return `${open ?? ''}\n${entries.join(',\n')}\n${margin}${close ?? ''}`;
}

/** Whether `trueup import` would give it lines of its own. */
export const isLarge = (value: Json): boolean => format({ key: value }).startsWith('key:\n');

/** A map or a list, on whole lines. */
export function block(value: Json, style: Style, margin: string): string {
  const entry = (inner: Json) =>
    isLarge(inner) ? block(inner, style, `${margin}  `).trimStart() : `${inline(inner, style)}\n`;
  if (isList(value)) return value.map((inner) => `${margin}- ${entry(inner)}`).join('');
  return Object.entries(asObject(value))
    .map(
      ([key, inner]) =>
        `${margin}${inline(key, style)}:${isLarge(inner) ? `\n${blockUnder(inner, style, margin)}` : ` ${entry(inner)}`}`,
    )
    .join('');
}

/** The same, under a key that stands behind `margin`. */
export const blockUnder = (value: Json, style: Style, margin: string): string =>
  block(value, style, margin + ' '.repeat(isList(value) ? style.listIndent : style.indent));

const BOOLEANS = [
  ['true', 'false'],
  ['yes', 'no'],
  ['on', 'off'],
];

function booleanLike(old: string, value: boolean): string {
  const word = BOOLEANS.find((words) => words.includes(old.toLowerCase()))?.[value ? 0 : 1] ?? String(value);
  if (old === old.toUpperCase()) return word.toUpperCase();
  return /^[A-Z]/.test(old) ? word.charAt(0).toUpperCase() + word.slice(1) : word;
}

/** Such as `443`, `1.30` or `off`: text only because the schema says so. */
const isBareWord = (text: string) =>
  /^\w[\w.+-]*$/.test(text) && !isPlain(text) && parse(text, { version: '1.1' }) !== null;

/** A value on one line, in the style of `model` where it can bear that. `wasText` tells `"3"` the text from the number. */
export function inlineLike(
  value: Json,
  { node: model, outer }: Slot,
  style: Style,
  wasText: boolean,
): string {
  if (!isScalar(model) || typeof value === 'object' || (wasText && typeof value !== 'string'))
    return inline(value, style);
  const isBoolean = typeof value === 'boolean' && booleanOf(model.source) !== undefined;
  const text = isBoolean ? booleanLike(model.source, value) : String(value);
  if (model.type === 'QUOTE_DOUBLE') return doubleQuoted(text);
  if (model.type === 'QUOTE_SINGLE') return singleQuoted(text);
  if (typeof value !== 'string' || (wasText && isBareWord(model.source) && isBareWord(text))) return text;
  const isInBlock = isCollection(outer?.node) && !outer.node.flow;
  return isInBlock && isPlain(text) ? asLiteral(text) : inline(text, style);
}

/** The header and the lines of a block scalar, if one reads back as this text. */
export function blockScalar(
  text: string,
  oldHeader: string,
): { header: string; lines: string[] } | undefined {
  const lines = asLiteral(text).replace(/\n$/, '').split('\n');
  // The loader drops the line end after a single word.
  const isWord = /^\S+\n?$/.test(text);
  if (!(isWord ? /\S$/ : /^\S[^]*\S\n?$/).test(text) || lines.some(needsEscapes)) return undefined;
  if (isWord) return { header: oldHeader.replace(/\d/, ''), lines };
  const indicator = oldHeader.startsWith('>') && lines.length === 1 ? '>' : '|';
  return { header: indicator + (text.endsWith('\n') ? '' : '-'), lines };
}
