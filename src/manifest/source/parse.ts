import { Composer, isAlias, isMap, isScalar, Lexer, Parser } from 'yaml';
import type { CST, Document as YamlDocument, ParsedNode, Scalar as YamlScalar, YAMLMap } from 'yaml';
import type { Segment } from '../../core/json/path.ts';
import type { Code, Fault } from '../diagnostics/report.ts';
import { LIMITS } from '../limits.ts';
import { decode } from './decode.ts';
import { entriesOf, mapping, textIn, type Node } from './node.ts';
import { describePlace, SourceFile, startOf, type Place } from './place.ts';
import { explainSyntax } from './syntax.ts';

/** One document of a file: its value, or the first reason why it has none. */
export type Document = { readonly text: string; readonly offset: number } & (
  { readonly root: Node } | { readonly fault: Fault }
);

export interface ParsedFile {
  readonly file: SourceFile;
  readonly documents: readonly Document[];
}

class Unreadable extends Error {
  constructor(
    readonly code: Code,
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

function faultOf(error: unknown): Fault {
  if (!(error instanceof Unreadable)) throw error;
  // A half-read key may be part of a secret, so the fault names no field.
  return { code: error.code, place: { ...error.place, within: undefined }, message: error.message };
}

const tooDeep = (place: Place) =>
  new Unreadable('limit', place, `Values are nested more than ${LIMITS.nesting} deep. Flatten them.`);

export function parseFile(name: string, bytes: Uint8Array): ParsedFile {
  const { text, faultAt } = decode(bytes);
  const file = new SourceFile(name, text);
  try {
    if (faultAt !== undefined) {
      const message = 'This file is not valid UTF-8 or UTF-16. Save it with the UTF-8 encoding.';
      throw new Unreadable('encoding', { file, offset: faultAt }, message);
    }
    return { file, documents: documentsOf(file) };
  } catch (error) {
    return { file, documents: [{ text, offset: 0, fault: faultOf(error) }] };
  }
}

function documentsOf(file: SourceFile): Document[] {
  // The failsafe schema leaves every scalar as text. The library's own search for repeated keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, merge: false });
  const budget = { aliasedValues: LIMITS.aliasedValues + file.text.length };
  return Array.from(composer.compose(tokensOf(file), true, file.text.length), (document) => {
    const [offset, , end] = document.range;
    const text = file.text.slice(offset, end);
    try {
      return { text, offset, root: convert(document, file, budget) };
    } catch (error) {
      return { text, offset, fault: faultOf(error) };
    }
  });
}

/** Stops at the first token that is too deep, long before the composer's recursion would overflow. */
function* tokensOf(file: SourceFile): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(file.text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * LIMITS.nesting) throw tooDeep({ file, offset: parser.offset });
  }
  yield* parser.end();
}

const NULL = /^(~|null|Null|NULL|)$/;
const STANDARD_TAG = 'tag:yaml.org,2002:';

function scalarNode({ source, type, tag }: YamlScalar.Parsed, place: Place): Node {
  const isPlain = type === 'PLAIN' && tag !== `${STANDARD_TAG}str`;
  if (isPlain && NULL.test(source)) return { type: 'null', place };
  const style = isPlain ? 'plain' : type?.startsWith('BLOCK') ? 'block' : 'quoted';
  return { type: 'scalar', style, text: source, place };
}

/** Resolves aliases and merge keys, so that nothing later has to know of them. */
function convert(document: YamlDocument.Parsed, file: SourceFile, budget: { aliasedValues: number }): Node {
  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    throw new Unreadable('syntax', { file, offset }, explainSyntax(error.code, file.text, offset));
  }
  const anchors = new Map<string, Node>();
  const below = (parent: Place, segment: Segment, offset: number): Place => ({
    file,
    offset,
    within: { parent, segment },
  });

  /** A copy keeps the anchor's lines, and takes the path of where it is used. */
  const copy = (node: Node, place: Place, depth: number): Node => {
    if (depth > LIMITS.nesting) throw tooDeep(place);
    if (budget.aliasedValues-- <= 0)
      throw new Unreadable(
        'limit',
        place,
        'Aliases expand to too many values. Repeat less, or split the file.',
      );
    const inner = (segment: Segment, value: Node) =>
      copy(value, below(place, segment, value.place.offset), depth + 1);
    if (node.type === 'list') return { ...node, place, items: node.items.map((item, at) => inner(at, item)) };
    if (node.type !== 'mapping') return { ...node, place };
    return mapping(
      place,
      entriesOf(node).map(([key, value]) => [key, inner(key, value)]),
    );
  };

  const visitMap = (map: YAMLMap.Parsed, place: Place, depth: number): Node => {
    const entries = new Map<string, Node>();
    const merged: Node[] = [];
    for (const { key, value } of map.items) {
      const keyPlace = { file, offset: key.range[0] };
      const name = isScalar(key) ? key.source : textIn(visit(key, keyPlace, depth + 1));
      if (name === '')
        throw new Unreadable('syntax', keyPlace, 'A key must be text. Put the value in quotes.');
      if (name === '<<' && isScalar(key) && key.type === 'PLAIN') {
        const source = visit(value, place, depth + 1);
        const sources = source.type === 'list' ? source.items : [source];
        if (sources.some(({ type }) => type !== 'mapping'))
          throw new Unreadable('syntax', keyPlace, '<< takes an alias of a mapping, or a list of them.');
        for (const each of sources) merged.push(source.type === 'list' ? copy(each, place, depth) : each);
        continue;
      }
      const earlier = entries.get(name);
      if (earlier) throw repeatedKey(earlier.place, keyPlace, depth);
      entries.set(name, visit(value, below(place, name, keyPlace.offset), depth + 1));
    }
    for (const [name, value] of merged.flatMap(entriesOf)) if (!entries.has(name)) entries.set(name, value);
    return { type: 'mapping', entries, place };
  };

  const visit = (node: ParsedNode | null, place: Place, depth: number): Node => {
    if (node === null) return { type: 'null', place, isBare: true };
    if (depth > LIMITS.nesting) throw tooDeep(place);
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (anchored) return copy(anchored, place, depth);
      const message =
        'A value that starts with "*" is an alias, and this document has no such anchor above it. Put the value in quotes, or add the anchor.';
      throw new Unreadable('syntax', place, message);
    }
    if (node.tag !== undefined && !node.tag.startsWith(STANDARD_TAG))
      throw new Unreadable('syntax', place, explainSyntax('TAG_RESOLVE_FAILED', '', 0));
    let converted: Node;
    if (isScalar(node)) converted = scalarNode(node, place);
    else if (isMap(node)) converted = visitMap(node, place, depth);
    else {
      const items = node.items.map((item, at) => visit(item, below(place, at, item.range[0]), depth + 1));
      converted = { type: 'list', items, place };
    }
    if (node.anchor) anchors.set(node.anchor, converted);
    return converted;
  };

  return visit(document.contents, { ...startOf(file), offset: document.contents?.range[0] ?? 0 }, 0);
}

function repeatedKey(first: Place, second: Place, depth: number): Unreadable {
  const wayOut = depth === 0 ? 'Remove one, or put a line of --- between two manifests.' : 'Remove one.';
  return new Unreadable(
    'duplicate-key',
    second,
    `This key is already set at ${describePlace(first)}. ${wayOut}`,
  );
}
