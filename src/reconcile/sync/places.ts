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
  const places = new Map<string, ManifestPlace>();
  for (const [key, place] of Object.entries(before)) {
    if (place.lastIn === undefined) places.set(key, { ...place, since: commit, lastIn: active?.commit });
    else if (recorded.has(key)) places.set(key, place);
  }
  function place(id: string, isUnchanged: boolean, field?: string): void {
    const { file, line, commit: pin } = locate(id, parsePath(field ?? '') ?? []);
    const since = isUnchanged ? own(before, idKey(id))?.since : undefined;
    places.set(idKey(id), { file, line, pin, field, since: since ?? commit });
  }
  for (const { id } of resources) {
    const key = idKey(id);
    const kept = reread && !reread.has(key) ? own(before, key) : undefined;
    if (kept) places.set(key, kept);
    else place(id, !changed.has(key));
  }
  const [loosened] = loosenings(active?.policy ?? policy, policy);
  place(POLICY.id, sameJson(policy, active?.policy), loosened?.path ?? own(before, idKey(POLICY.id))?.field);
  return Object.fromEntries(places);
}
