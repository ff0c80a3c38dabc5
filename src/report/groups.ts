import { labelOf } from '../core/id.ts';

type Group<T> = [T, ...T[]];
type Named = Parameters<typeof labelOf>[0];

const { compare } = new Intl.Collator('en', { numeric: true });

/** With numbers in order: t9 before t10. */
export const byName = (a: Named, b: Named): number => compare(labelOf(a), labelOf(b)) || compare(a.id, b.id);

/** In the order in which each key first appears. */
export function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
