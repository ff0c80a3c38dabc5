import { idKey } from '../core/id.ts';
import { isList, isObject, type Json } from '../core/json/value.ts';
import type { Resource } from '../core/resource.ts';

/**
 * What the stages have looked for among the resources in Git. A plan of some of them is what a plan of all would say
 * of those, unless it leaves out one that was sought.
 */
export type Sought = Readonly<Record<Relation, Set<string>>>;

/** One resource; all that a path holds, the empty one being Git; what names an id, or something in it, or a secret; a kind. */
export type Relation = 'id' | 'within' | 'naming' | 'kind';

export const nothingSought = (): Sought => ({
  id: new Set(),
  within: new Set(),
  naming: new Set(),
  kind: new Set(),
});

function isInAny(paths: ReadonlySet<string>, text: string): boolean {
  const key = idKey(text);
  for (let end = key.indexOf('/'); end >= 0; end = key.indexOf('/', end + 1))
    if (paths.has(key.slice(0, end))) return true;
  return paths.has(key);
}

const names = (paths: ReadonlySet<string>, value: Json | undefined): boolean =>
  typeof value === 'string'
    ? isInAny(paths, value)
    : (isList(value) || isObject(value)) && Object.values(value).some((inner) => names(paths, inner));

export const isSought =
  ({ id: ids, within, naming, kind: kinds }: Sought) =>
  ({ id, kind, body, initial, nameFrom }: Resource): boolean =>
    ids.has(idKey(id)) ||
    kinds.has(idKey(kind)) ||
    (within.size > 0 && isInAny(within, id)) ||
    (naming.size > 0 && [body, initial, nameFrom].some((part) => names(naming, part)));
