import { distance } from 'fastest-levenshtein';
import { KINDS } from '../../catalog/index.ts';
import type { Shape } from '../../core/schema.ts';

const SECRET_WORD = /passw|pwd|secret|token|credential|private.?key/i;
const SLIPS = 2;

/** Whether a key or a remark suggests that a secret follows, also when it is misspelt. */
export function looksSecret(text: string): boolean {
  if (SECRET_WORD.test(text)) return true;
  return distance(text.slice(-'password'.length).toLowerCase(), 'password') <= SLIPS;
}

/** A value as a message may show it. Text that runs on may have swallowed the line below it. */
export const quote = (text: string): string =>
  text.length <= 80 && !/[\p{Cc}:]/u.test(text) && !looksSecret(text) ? `"${text}"` : 'This value';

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
  /** Fields whose keys are the author's own. */
  readonly maps: ReadonlySet<string>;
}

function vocabularyOf(dialectFields: readonly string[]): Vocabulary {
  const fields = KINDS.flatMap(({ shape }) => [...fieldsIn(shape)]);
  const named = (test: (shape: Shape) => boolean) =>
    fields.filter(([, at]) => test(at)).map(([name]) => name);
  const secret = new Set(named((shape) => shape.secret === true));
  return {
    harmless: new Set([...named(() => true), ...dialectFields].filter((name) => !secret.has(name))),
    maps: new Set([...named(({ type }) => type === 'map'), 'labels', 'annotations', 'matchLabels']),
  };
}

const HIDDEN = '(hidden)';
const KEY = /(?<=^|[\s{,[])["']?([\w./-]+)["']?[ \t]*:(?=\s|$|["'{[\d])/g;
const LEAD = /^[ \t]*(?:-[ \t]+)*/;
const STRUCTURE = /^[\s\-{}[\],.]*$/;
const SECRET_REFERENCE = /^\s*\{\s*secret: [\w-]+(, (generate|version): \w+)*\s*\}\s*$/;
const ANCHORED_VALUE = /(?<=\s&\S+\s+)\S/;

/** Servers and clusters take secrets, whichever dialect names them and however it is misspelt. */
const MAY_HOLD_SECRET = /postgre|server|cluster|login|principal|passw|secret/i;

/**
 * Works on text alone, because it must also serve files that do not parse.
 * Any file hides what follows a key that looks secret. A file with errors may hold a secret under any key,
 * so there it shows only what follows a key that is known to be harmless.
 */
export function lineMasker(dialectFields: readonly string[]): (text: string, hasErrors: boolean) => string[] {
  let vocabulary: Vocabulary | undefined;

  return (text, hasErrors) => {
    const { harmless, maps } = (vocabulary ??= vocabularyOf(dialectFields));
    const isWary = hasErrors && MAY_HOLD_SECRET.test(text);
    const open: { indent: number; key: string; hides: boolean }[] = [];
    const hides = (key: string, parent = '') =>
      !harmless.has(key) && (key === 'variables' || looksSecret(key) || (isWary && !maps.has(parent)));

    return text.split('\n').map((line) => {
      if (STRUCTURE.test(line)) return line;
      const lead = LEAD.exec(line)?.[0] ?? '';
      const hideFrom = (at: number) =>
        STRUCTURE.test(line.slice(at)) ? line : `${line.slice(0, at)}${HIDDEN}`;
      if (line[lead.length] === '#' && !open.at(-1)?.hides)
        return looksSecret(line) ? hideFrom(lead.length + 1) : line;

      while ((open.at(-1)?.indent ?? -1) >= lead.length) open.pop();
      const parent = open.at(-1);
      if (parent?.hides) return hideFrom(lead.length);

      const keys = Array.from(line.matchAll(KEY), ({ 0: whole, 1: key = '', index }) => ({
        key,
        index,
        end: index + whole.length,
      }));
      const [first] = keys;
      const hider = keys.find(({ key }, at) => hides(key, at > 0 && first ? first.key : parent?.key));
      if (first) open.push({ indent: lead.length, key: first.key, hides: hider !== undefined });

      const isKeyless = first?.index !== lead.length && !/^[{[]/.test(line.slice(lead.length));
      if (isKeyless && (looksSecret(line) || (isWary && !lead.includes('-')))) return hideFrom(lead.length);
      const anchored = isWary ? line.search(ANCHORED_VALUE) : -1;
      if (anchored >= 0 && anchored < (hider?.end ?? Infinity)) return hideFrom(anchored);
      if (!hider)
        return looksSecret(line.slice(keys.at(-1)?.end)) && first
          ? `${line.slice(0, first.end)} ${HIDDEN}`
          : line;
      const rest = line.slice(hider.end);
      return SECRET_REFERENCE.test(rest) || STRUCTURE.test(rest)
        ? line
        : `${line.slice(0, hider.end)} ${HIDDEN}`;
    });
  };
}
