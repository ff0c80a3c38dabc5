const SCALARS: Partial<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  bigint: 'a number',
  boolean: 'a boolean',
};

function typeOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return 'a list';
  return value instanceof Map ? 'a map' : SCALARS[typeof value];
}

/**
 * CEL calls values of two types unequal. But `17` and `no` may well be meant as text or as a boolean, and a
 * condition that is false by mistake deletes. So where no match is possible, this throws.
 */
export function checkComparison(operator: string, [left, right]: readonly unknown[]): void {
  if (operator !== '==' && operator !== '!=' && operator !== 'in') return;
  // The keys of a map are text.
  const candidates: unknown[] = operator !== 'in' ? [right] : Array.isArray(right) ? right : [''];
  const [one, other] = [typeOf(left), typeOf(candidates[0])];
  if (one === undefined || other === undefined || candidates.some((each) => typeOf(each) === one)) return;
  throw new Error(
    `It compares ${one} with ${other}, which never match. Convert one with string() or int(), or write both alike: a text in quotes, a boolean as true or false.`,
  );
}
