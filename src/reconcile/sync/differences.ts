import { idKey } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import type { Resource } from '../../core/resource.ts';
import type { Snapshot } from '../store/snapshots.ts';

/** The case-folded ids that came, left or differ in any way. */
export function changedSince(active: Snapshot | undefined, resources: readonly Resource[]): Set<string> {
  const changed = new Set(active?.resources.map(({ id }) => idKey(id)));
  for (const resource of resources) {
    if (sameJson(resource, active?.find(resource.id))) changed.delete(idKey(resource.id));
    else changed.add(idKey(resource.id));
  }
  return changed;
}
