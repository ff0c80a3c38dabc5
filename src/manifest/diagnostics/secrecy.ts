import { distance } from 'fastest-levenshtein';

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
