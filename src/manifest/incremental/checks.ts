import { checkRelated, checkUnrelated } from '../../catalog/checks/index.ts';
import { groupBy } from '../../catalog/checks/resource-set.ts';
import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Finding } from '../../core/diagnostic.ts';
import { indexById } from '../../core/plan/order.ts';
import { idKey } from '../../core/id.ts';
import type { Resource } from '../../core/resource.ts';
import type { Footprint } from './footprint.ts';
import { shortDigestOf, type Key } from './tracker.ts';

/** All resources, in order, and the file of each. */
export interface Whole {
  readonly resources: Resource[];
  readonly sources: readonly string[];
}

/** The kept files that are related to one of `others`, directly or through each other. */
function relatedTo(others: readonly Footprint[], kept: Iterable<Footprint>): Set<string> {
  const byKey = new Map<Key, Footprint[]>();
  for (const file of kept)
    for (const key of file.relations) if (!byKey.get(key)?.push(file)) byKey.set(key, [file]);
  const [keys, related] = [new Set(others.flatMap(({ relations }) => relations)), new Set<string>()];
  // A set's iterator also visits what is added on the way.
  for (const key of keys)
    for (const { name, relations } of byKey.get(key) ?? []) {
      if (!related.has(name)) for (const each of relations) keys.add(each);
      related.add(name);
    }
  return related;
}

/**
 * Runs the checks as far as the files that are not kept can bear on them. Those are `others`, both as they were and
 * as they are. It needs no file, but a kept one is `stale` if what is found in it has changed.
 */
export function checkAround(
  catalog: LoadedCatalog,
  { resources, sources }: Whole,
  kept: ReadonlyMap<string, Footprint>,
  others: readonly Footprint[],
) {
  const related = relatedTo(others, kept.values());
  const isChecked = (file = '') => !kept.has(file) || related.has(file);
  const near = checkRelated(
    catalog,
    resources.filter((_, at) => isChecked(sources[at])),
  );
  const distant = checkUnrelated(catalog, resources);

  let byId: Map<string, { readonly id: string; readonly file?: string }> | undefined;
  const fileOf = ({ id }: Finding) =>
    (byId ??= indexById(resources.map((each, at) => ({ id: each.id, file: sources[at] })))).get(idKey(id))
      ?.file ?? '';
  const [nearIn, distantIn] = [groupBy(near, fileOf), groupBy(distant, fileOf)];
  const digestOf = (findings?: readonly Finding[]) => findings && shortDigestOf(JSON.stringify(findings));
  const digestsOf = (file: string) => ({
    nearFindings: digestOf(nearIn.get(file)),
    distantFindings: digestOf(distantIn.get(file)),
  });
  function isStale({ name, nearFindings, distantFindings }: Footprint): boolean {
    const now = digestsOf(name);
    return (
      now.distantFindings !== distantFindings || (related.has(name) && now.nearFindings !== nearFindings)
    );
  }
  return {
    findings: [...near, ...distant].filter((each) => !kept.has(fileOf(each))),
    stale: [...kept.values()].filter(isStale).map(({ name }) => name),
    digestsOf,
  };
}
