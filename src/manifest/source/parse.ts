import { Composer, isAlias, isMap, isScalar, Lexer, Parser } from 'yaml';
import type { CST, Document as YamlDocument, ParsedNode, Scalar as YamlScalar, YAMLMap } from 'yaml';
import type { Segment } from '../../core/json/path.ts';
import type { Code, Fault } from '../diagnostics/report.ts';
import { inFigures, LIMITS } from '../limits.ts';
import { Budget, OverBudget } from './budget.ts';
import type { Decoded } from './decode.ts';
import type { Document } from './document.ts';
import { entriesOf, mapping, NULL, textIn, type Node } from './node.ts';
import { describePlace, startOf, type Place, type SourceFile } from './place.ts';
import { parseQuickly } from './quick.ts';
import { explainSyntax, findLookalike } from './syntax.ts';

export type { Document };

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

const tooLarge = (place: Place) =>
  new OverBudget(
    place,
    `This document has more than ${inFigures(LIMITS.documentTokens)} tokens, and may hold a manifest. Split it, or list the file under exclude in trueup.yaml.`,
  );

export function parseFile({ file, faultAt }: Decoded, budget: Budget): ParsedFile {
  // The library makes an Error of every mistake, and a million stack traces take seconds and gigabytes.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    if (faultAt !== undefined) {
      const message = 'This file is not valid UTF-8 or UTF-16. Save it with the UTF-8 encoding.';
      throw new Unreadable('encoding', { file, offset: faultAt }, message);
    }
    return { file, documents: parseQuickly(file, budget) ?? documentsOf(file, budget) };
  } catch (error) {
    const fault = faultOf(error);
    // What was not parsed is still searched for names, and shown in a code frame.
    budget.spend('tokens', weightOf(file.text), fault.place);
    return { file, documents: [{ text: file.text, offset: 0, fault }] };
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A `parseFile` that does not parse a file again while its text stays the same. It costs the budget as much. */
export function cachingParser(): typeof parseFile {
  const known = new Map<string, { parsed: ParsedFile; cost: Budget }>();
  return (source, budget) => {
    const { name, text, commit } = source.file;
    let entry = known.get(name);
    if (
      entry?.parsed.file.text !== text ||
      entry.parsed.file.commit !== commit ||
      source.faultAt !== undefined
    ) {
      const cost = new Budget();
      entry = { parsed: parseFile(source, cost), cost };
      known.set(name, entry);
    }
    budget.add(entry.cost, startOf(source.file));
    return entry.parsed;
  };
}

export function documentsOf(file: SourceFile, budget: Budget): Document[] {
  // The failsafe schema leaves every scalar as text. The library's own search for repeated keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, merge: false });
  const aliases = { left: LIMITS.aliasedValues + file.text.length };
  const documents = Array.from(
    composer.compose(tokensOf(file, budget), true, file.text.length),
    (document): Document => {
      const [offset, , end] = document.range;
      const text = file.text.slice(offset, end);
      try {
        return { text, offset, root: convert(document, file, budget, aliases) };
      } catch (error) {
        return { text, offset, fault: faultOf(error) };
      }
    },
  );
  // The library may end a document at its first mistake, and what follows is unread too.
  return documents.map((each, at) =>
    'fault' in each ? { ...each, text: file.text.slice(each.offset, documents[at + 1]?.offset) } : each,
  );
}

const SHORT_TEXT = 64;

/** In tokens. The library builds a scalar a character or a line at a time, and several objects for a bracket. */
function weightOf(text: string): number {
  if (text.length <= SHORT_TEXT) return text === '{' || text === '[' ? 4 : 1;
  let lines = 1;
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lines++;
  return lines + (text.length - SHORT_TEXT) / 4;
}

/** The library's objects for a document, or for a stray token between two, cost this many more. */
const DOCUMENT_WEIGHT = 8;

/** Stops at the first token that is too deep or too many, long before the composer would overflow. */
function* tokensOf(file: SourceFile, budget: Budget): Generator<CST.Token> {
  const parser = new Parser();
  const here = () => ({ file, offset: parser.offset });
  let held = 0;
  for (const lexeme of new Lexer().lex(file.text)) {
    held += weightOf(lexeme);
    if (held > LIMITS.documentTokens) throw tooLarge(here());
    for (const token of parser.next(lexeme)) {
      budget.spend(
        'tokens',
        held + (token.type === 'document' || token.type === 'error' ? DOCUMENT_WEIGHT : 0),
        here(),
      );
      held = 0;
      yield token;
    }
    if (parser.stack.length > 2 * LIMITS.nesting) throw tooDeep(here());
  }
  budget.spend('tokens', held + DOCUMENT_WEIGHT, here());
  yield* parser.end();
}

const STANDARD_TAG = 'tag:yaml.org,2002:';

function scalarNode({ source, type, tag }: YamlScalar.Parsed, place: Place): Node {
  const isPlain = type === 'PLAIN' && tag !== `${STANDARD_TAG}str`;
  // The test also joins the pieces of a quoted scalar, which take many times its size.
  if (NULL.test(source) && isPlain) return { type: 'null', place, isBlank: source === '' };
  const style = isPlain ? 'plain' : type?.startsWith('BLOCK') ? 'block' : 'quoted';
  return { type: 'scalar', style, text: source, place };
}

/** Resolves aliases and merge keys, so that nothing later has to know of them. */
function convert(
  document: YamlDocument.Parsed,
  file: SourceFile,
  budget: Budget,
  aliases: { left: number },
): Node {
  const lookalike = findLookalike(document, file);
  if (lookalike) throw new Unreadable('syntax', { file, offset: lookalike.offset }, lookalike.message);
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

  const count = (place: Place, text = '') => {
    const key = place.within?.segment;
    budget.spend('values', 1, place);
    budget.spend('characters', text.length + (typeof key === 'string' ? key.length : 0), place);
  };

  /** A copy keeps the anchor's lines, and takes the path of where it is used. */
  const copy = (node: Node, place: Place, depth: number): Node => {
    if (depth > LIMITS.nesting) throw tooDeep(place);
    count(place, node.type === 'scalar' ? node.text : '');
    budget.spend('madeValues', 1, place);
    if (aliases.left-- <= 0)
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
    budget.spend('values', 1, place);
    const entries = new Map<string, Node>();
    const merged: Node[] = [];
    for (const { key, value } of map.items) {
      const keyPlace = { file, offset: key.range[0] };
      const name = isScalar(key) ? key.source : textIn(visit(key, keyPlace, depth + 1));
      if (name === '')
        throw new Unreadable('syntax', keyPlace, 'A key must be text. Put the value in quotes.');
      if (name.length > LIMITS.nameLength)
        throw new Unreadable(
          'limit',
          keyPlace,
          `This key is longer than ${inFigures(LIMITS.nameLength)} characters. Shorten it.`,
        );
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
    count(place, isScalar(node) ? node.source : '');
    if (node === null) return { type: 'null', place, isBlank: true, isBare: true };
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
