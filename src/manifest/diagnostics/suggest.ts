import { distance } from 'fastest-levenshtein';

const bare = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** The candidate that `word` is most likely a slip for. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = bare(word);
  let best: string | undefined;
  let bound = Math.min(4, Math.max(2, Math.floor(wanted.length / 3) + 1));
  for (const candidate of candidates) {
    const known = bare(candidate);
    if (Math.abs(known.length - wanted.length) >= bound) continue;
    const apart = isSwap(wanted, known) ? 1 : distance(wanted, known);
    if (apart < bound) [best, bound] = [candidate, apart];
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = closest(word, candidates);
  return match === undefined ? '' : ` Did you mean ${match}?`;
}

function isSwap(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (
    at + 1 < a.length && a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2)
  );
}

const digitsOf = (text: string) => text.replace(/\D/g, '');

/** Below this length, one letter makes another word: `Ah` is no slip for `Ok`, nor `F1` for `S1`. */
const SHORTEST_WORD = 3;

/**
 * The known value that `value` differs from only by punctuation or one slipped letter.
 * Another digit or an added capital is how Azure names what is new (`TLS1_3`, `StandardV2`), and is no slip.
 */
export function slipFor(value: string, known: readonly string[]): string | undefined {
  const written = bare(value);
  const isSlip = (candidate: string) =>
    digitsOf(candidate) === digitsOf(written) &&
    candidate.length - digitsOf(candidate).length >= SHORTEST_WORD &&
    (distance(candidate, written) === 1 || isSwap(candidate, written));
  return known.find((each) => bare(each) === written) ?? known.find((each) => isSlip(bare(each)));
}

const LONGEST_LIST = 10;

export function listOf(words: readonly string[]): string {
  const more = words.length - LONGEST_LIST;
  return words.slice(0, LONGEST_LIST).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
