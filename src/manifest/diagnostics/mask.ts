import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { isSecretName } from '../../core/schema/secrecy.ts';
import { givesSecret, looksSecret } from './secrecy.ts';

function* fieldsIn(shape: Shape): Generator<[string, Shape]> {
  if (shape.type === 'array' || shape.type === 'map') yield* fieldsIn(shape.items);
  if (shape.type !== 'object') return;
  for (const field of Object.entries(shape.fields)) {
    yield field;
    yield* fieldsIn(field[1]);
  }
}

interface Vocabulary {
  /** Fields that take no secret in any kind. */
  readonly harmless: ReadonlySet<string>;
  readonly secret: ReadonlySet<string>;
  /** Fields whose keys are the author's own. */
  readonly maps: ReadonlySet<string>;
}

function vocabularyOf(catalog: LoadedCatalog, dialectFields: readonly string[]): Vocabulary {
  const fields = catalog.types.flatMap(({ shape }) => [...fieldsIn(shape)]);
  const named = (test: (shape: Shape) => boolean) =>
    fields.filter(([, at]) => test(at)).map(([name]) => name);
  const secret = new Set([
    ...named((shape) => shape.secret === true),
    ...named(({ cautious }) => cautious === true).filter(isSecretName),
  ]);
  return {
    secret,
    harmless: new Set([...named(() => true), ...dialectFields].filter((name) => !secret.has(name))),
    maps: new Set([...named(({ type }) => type === 'map'), 'labels', 'annotations', 'matchLabels']),
  };
}

const HIDDEN = '(hidden)';
const KEY = /(?<=^|[\s{,[])["']?([\w./-]+)["']?[ \t]*:(?=\s|$|["'{[\d])/g;
const LEAD = /^[ \t]*(?:-[ \t]+)*/;
const STRUCTURE = /^[\s\-{}[\],.]*$/;
/** A flag, a reference to a secret, or an expression with no text in it. */
const NO_SECRET =
  /^\s*(true|false|\$\{\{(?=.*\b(vars|inputs|each)\.)[^'"{}]*\}\}|\{\s*secret: [\w-]+(, (generate|version): \w+)*\s*\})\s*$/;
const ANCHOR = /\s&\S+\s+/;

/** Servers and clusters take secrets, whichever dialect names them and however it is misspelt. */
const MAY_HOLD_SECRET = /postgre|server|cluster|login|principal|passw|secret/i;

interface Key {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

interface Line {
  readonly text: string;
  /** The width of its indentation and list dashes. */
  readonly indent: number;
  readonly keys: readonly Key[];
}

function lineOf(text: string): Line {
  const keys = Array.from(text.matchAll(KEY), ({ 0: whole, 1: name = '', index }) => ({
    name,
    start: index,
    end: index + whole.length,
  }));
  return { text, indent: LEAD.exec(text)?.[0].length ?? 0, keys };
}

/** The column from which a line may hold a secret. `suspect` is its first key that could be followed by one. */
function firstUnsafeColumn({ text, indent, keys }: Line, suspect: Key | undefined, isWary: boolean): number {
  const [first] = keys;
  const isKeyless = first?.start !== indent && !/[{[]/.test(text.charAt(indent));
  const isListEntry = text.slice(0, indent).includes('-');
  if (isKeyless && (givesSecret(text) || (isWary && !isListEntry))) return indent;

  // An alias elsewhere may carry an anchored value into a secret field.
  const anchor = isWary ? ANCHOR.exec(text) : null;
  const afterAnchor = anchor ? anchor.index + anchor[0].length : text.length;
  if (suspect)
    return NO_SECRET.test(text.slice(suspect.end)) ? afterAnchor : Math.min(afterAnchor, suspect.end);
  return first && givesSecret(text.slice(keys.at(-1)?.end)) ? first.end : afterAnchor;
}

function hideFrom(text: string, column: number): string {
  if (STRUCTURE.test(text.slice(column))) return text;
  const shown = text.slice(0, column);
  return /\S$/.test(shown) ? `${shown} ${HIDDEN}` : shown + HIDDEN;
}

/**
 * Works on text alone, because it must also serve files that do not parse.
 * Any file hides what follows a key that looks secret. A file with errors may hold a secret under any key,
 * so there it shows only what follows a key that is known to be harmless.
 */
export function lineMasker(
  catalog: LoadedCatalog,
  dialectFields: () => readonly string[],
): (lines: readonly string[], hasErrors: boolean, secretLines: ReadonlySet<number>) => string[] {
  // It takes the schemas of all profiled types, and most files raise no doubt.
  let vocabulary: Vocabulary | undefined;
  const known = () => (vocabulary ??= vocabularyOf(catalog, dialectFields()));

  return (lines, hasErrors, secretLines) => {
    const isWary = hasErrors && lines.some((line) => MAY_HOLD_SECRET.test(line));
    const isSuspect = ({ name }: Key, parent = '') =>
      (name === 'variables' || looksSecret(name) || (isWary && !known().maps.has(parent))) &&
      !known().harmless.has(name);
    const enclosing: { indent: number; key: string; hidesAllBelow: boolean }[] = [];

    return lines.map((text, number) => {
      if (STRUCTURE.test(text)) return text;
      const line = lineOf(text);
      const { indent, keys } = line;
      if (text[indent] === '#')
        return givesSecret(text) || enclosing.at(-1)?.hidesAllBelow ? hideFrom(text, indent + 1) : text;

      while ((enclosing.at(-1)?.indent ?? -1) >= indent) enclosing.pop();
      const parent = enclosing.at(-1);
      const [first] = keys;
      if (parent?.hidesAllBelow) {
        const isField =
          first?.start === indent && (known().harmless.has(first.name) || known().secret.has(first.name));
        return hideFrom(text, isField ? first.end : indent);
      }

      const isKnown = secretLines.has(number);
      if (isKnown && first?.start !== indent) return hideFrom(text, indent);
      const suspect = keys.find(
        (key) => isKnown || isSuspect(key, key === first ? parent?.key : first?.name),
      );
      if (first) enclosing.push({ indent, key: first.name, hidesAllBelow: suspect !== undefined });
      return hideFrom(text, firstUnsafeColumn(line, suspect, isWary));
    });
  };
}
