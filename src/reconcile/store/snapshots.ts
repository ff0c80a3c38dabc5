import { kindOf } from '../../planning/catalog.ts';
import { groupByIds } from '../../core/plan/order.ts';
import { idKey } from '../../core/id.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Policy } from '../../core/policy.ts';
import { creationBody } from '../../core/plan/request.ts';
import type { Resource } from '../../core/resource.ts';
import { lookupsIn } from '../../core/schema/walk.ts';
import { digestOf, keyOf } from '../digest.ts';
import type { Store } from '../ports/store.ts';

/** What one valid commit means. Stored, so that neither a step nor an idle sync parses a manifest. */
export interface Desired {
  readonly commit: string;
  /** In dependency order. */
  readonly resources: readonly Resource[];
  readonly policy: Policy;
  readonly files: readonly string[];
  /** What a dialect's rules on update compare the next commit with. */
  readonly precedents: JsonObject;
}

export interface Snapshot extends Desired {
  readonly key: string;
  find(recordKey: string): Resource | undefined;
  /** A record speaks of this commit only if its digest is this one. */
  digestFor(recordKey: string): string;
  dependantsOf(id: string): readonly Resource[];
  isLookedUp(id: string): boolean;
}

export function indexSnapshot(key: string, desired: Desired): Snapshot {
  const { commit, resources } = desired;
  const byKey = new Map(resources.map((resource) => [keyOf(resource.id), resource]));
  const dependants = groupByIds(resources, ({ dependsOn }) => dependsOn);
  const digests = new Map<string, string>();
  return {
    ...desired,
    key,
    find: (recordKey) => byKey.get(recordKey),
    digestFor(recordKey) {
      const resource = byKey.get(recordKey);
      // Whether a departed resource may go depends on all the others, so each commit decides it anew.
      const digest = digests.get(recordKey) ?? (resource ? digestOf(resource) : `left-${commit}`);
      digests.set(recordKey, digest);
      return digest;
    },
    dependantsOf: (id) => dependants.get(idKey(id)) ?? [],
    isLookedUp: (id) =>
      (dependants.get(idKey(id)) ?? []).some((dependant) => lookupIdsOf(dependant).includes(idKey(id))),
  };
}

/** Case-folded ids of the resources whose live values this one takes. */
export function lookupIdsOf(resource: Resource): string[] {
  const kind = kindOf(resource);
  const body = resource.initial ? creationBody(kind, resource) : resource.body;
  return lookupsIn(kind.shape, body).map(({ value }) => idKey(value.ref));
}

/** Keeps the newest snapshot in memory: every step needs it, and it never changes. */
export function createSnapshots(store: Store) {
  const archive = store.archive<Desired>('snapshots');
  let newest: Snapshot | undefined;
  const loads = new Map<string, Promise<Desired | undefined>>();
  return {
    async get(key: string | undefined): Promise<Snapshot | undefined> {
      if (key === undefined) return undefined;
      if (newest?.key === key) return newest;
      const load = loads.get(key) ?? archive.get(key).finally(() => loads.delete(key));
      loads.set(key, load);
      const desired = await load;
      if (desired && newest?.key !== key) newest = indexSnapshot(key, desired);
      return desired && newest;
    },
    async put(key: string, desired: Desired): Promise<void> {
      await archive.put(key, desired);
      newest = indexSnapshot(key, desired);
    },
    remove: (key: string) => archive.remove(key),
  };
}
