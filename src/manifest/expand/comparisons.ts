import { booleanOf } from '../values/scalars.ts';

/** Whether a text is how a number or a boolean is written. */
function spells(text: unknown, value: unknown): boolean {
  if (typeof text !== 'string' || text.trim() === '') return false;
  if (typeof value === 'boolean') return booleanOf(text) !== undefined;
  return (typeof value === 'number' || typeof value === 'bigint') && Number(text) === Number(value);
}

function isMixedUp(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.some((each, at) => isMixedUp(each, b[at]));
  if (a instanceof Map && b instanceof Map) return [...a].some(([key, each]) => isMixedUp(each, b.get(key)));
  return spells(a, b) || spells(b, a);
}

/**
 * To CEL, `17` is not `'17'`, and `no` is not `false`. Whoever compares the two means them to be the same, and a
 * condition that is false by mistake deletes. So this throws.
 */
export function checkComparison(operator: string, [left, right]: readonly unknown[]): void {
  if (operator !== '==' && operator !== '!=' && operator !== 'in') return;
  const key = typeof left === 'bigint' || typeof left === 'boolean' ? String(left) : undefined;
  const keys = right instanceof Map && right.has(key) ? [key] : [];
  const others: unknown[] = operator !== 'in' ? [right] : Array.isArray(right) ? right : keys;
  if (others.some((other) => isMixedUp(left, other)))
    throw new Error(
      'It compares a text with the number or the boolean that the text spells, and to CEL those differ. Convert one with string(), or write both alike: a text in quotes, a boolean as true or false.',
    );
}
