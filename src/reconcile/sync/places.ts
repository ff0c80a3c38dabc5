import { idKey } from '../../core/id.ts';
import { parsePath } from '../../core/json/path.ts';
import { own, sameJson } from '../../core/json/value.ts';
import { indexById } from '../../core/plan/order.ts';
import { loosenings } from '../../core/policy.ts';
import type { ReloadedState } from '../../manifest/index.ts';
import { POLICY } from '../../planning/approval-rules.ts';
import type { ResourceRecord } from '../record/state.ts';
import type { ManifestPlace, Snapshot } from '../store/snapshots.ts';

/** Where a commit has each resource and its policy. What has left Git keeps its last place while it has a record. */
export function placesIn(
  commit: string,
  { resources, policy, locate, reread }: ReloadedState,
  active: Snapshot | undefined,
  records: readonly ResourceRecord[],
  changed: ReadonlySet<string>,
): Record<string, ManifestPlace> {
  const [before = {}, recorded] = [active?.places, indexById(records)];
  const places: Record<string, ManifestPlace> = {};
  for (const [key, place] of Object.entries(before)) {
    if (place.lastIn !== undefined && !recorded.has(key)) continue;
    // It counts as having left until it is found below.
    const mayHaveLeft = place.lastIn === undefined && changed.has(key);
    places[key] = mayHaveLeft ? { ...place, since: commit, lastIn: active?.commit } : place;
  }
  function place(key: string, isUnchanged: boolean, field?: string): void {
    const { file, line, commit: pin } = locate(key, parsePath(field ?? '') ?? []);
    const since = isUnchanged ? own(before, key)?.since : undefined;
    places[key] = { file, line, pin, field, since: since ?? commit };
  }
  for (const key of reread ?? resources.map(({ id }) => idKey(id))) place(key, !changed.has(key));
  const [loosened] = loosenings(active?.policy ?? policy, policy);
  place(POLICY.id, sameJson(policy, active?.policy), loosened?.path ?? own(before, POLICY.id)?.field);
  return places;
}
