import { diff } from '../diff/index.ts';
import type { Terms } from '../diff/site.ts';
import { asList, isList, sameJson, type Json, type JsonObject } from '../json/value.ts';
import type { Shape } from '../schema/rules.ts';
import type { Difference } from './change.ts';

const has = (list: Json | undefined, entry: Json) => asList(list).some((each) => sameJson(each, entry));

/**
 * A list without keys is written whole. These are the ones where Git's edit would take along an entry that somebody
 * has added or removed in Azure, and that nobody has said no to.
 */
export function listsUndone(
  shape: Shape,
  { applied, live }: { readonly applied: JsonObject | undefined; readonly live: JsonObject },
  terms: Terms,
  fields: readonly Difference[],
): string[] {
  const edited = fields.filter(({ to, drift }) => isList(to) && !drift);
  if (!applied || edited.length === 0) return [];
  const standing = diff(shape, { desired: applied, applied, live }, terms).unapplied;
  return edited.flatMap(({ path, to: edit }) => {
    const { from: azure, to: git } =
      standing.find((each) => each.why === 'proposed' && each.path === path) ?? {};
    const isUndone = (entry: Json) =>
      has(azure, entry) !== has(git, entry) && has(edit, entry) === has(git, entry);
    return [...asList(azure), ...asList(git)].some(isUndone) ? path : [];
  });
}
