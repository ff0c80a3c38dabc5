import { idKey, labelOf, parentOf, parentsOf } from '../core/id.ts';
import { deletionDecisions } from '../core/plan/deletions.ts';
import { groupByIds } from '../core/plan/order.ts';
import { outcome } from '../core/plan/plan.ts';
import { wantsPlaceOf } from './checks/siblings.ts';
import type { Planned, Planning, Stage } from './plan.ts';

const keyOf = ({ change }: Planned) => idKey(change.id);

/** What becomes of all that has left Git. Each answer depends on the others. */
export const decideDeletions: Stage = (changes, { catalog, resources, lastApplied }) => {
  const present = changes.filter(({ isRemoved, live }) => isRemoved && live.status !== 'absent');
  const orphaned = new Set(present.map(keyOf).filter((key) => lastApplied.get(key)?.isOrphaned));
  const removed = present.map(({ resource }) => resource);
  const decisions = deletionDecisions({ catalog, removed, orphaned, declared: resources });
  const carried = removed.filter(({ id }) => {
    const decision = decisions.get(idKey(id));
    return decision?.action === 'delete' && decision.withParent;
  });
  const carriedBy = groupByIds(carried, ({ id }) => [parentOf(id) ?? '']);

  return changes.map((planned): Planned => {
    const { resource } = planned;
    const decision = planned.isRemoved ? decisions.get(keyOf(planned)) : undefined;
    if (!decision) return planned;
    if (decision.action !== 'delete')
      return { ...planned, change: outcome(resource, decision.action, { reason: decision.reason }) };
    return {
      ...planned,
      change: decision.withParent
        ? outcome(resource, 'delete', { risk: 'destructive', reason: 'It goes with its parent.' })
        : planned.change,
      destroys: resource.partial ? undefined : 'delete',
      after: decision.after,
      takes: carriedBy.get(keyOf(planned))?.map(({ id }) => id),
      goesWithParent: decision.withParent,
    };
  });
};

/** The old goes only once the new has come, unless it is in the way of the new. */
export const awaitCreates: Stage = (changes, planning) => {
  const { pushes = [] } = planning;
  if (pushes.length === 0) return [...changes];
  const { inTheWay, stuck } = findObstacles(changes, planning);
  const failedCreates = new Map(
    pushes.flatMap(({ removed, added }) => {
      const failed = added.map((key) => stuck.get(key)).find(Boolean);
      return Object.keys(removed).map((key) => [key, failed && labelOf(failed.change)] as const);
    }),
  );
  return changes.map((planned) => {
    const key = keyOf(planned);
    if (planned.destroys !== 'delete' || planned.goesWithParent || !failedCreates.has(key)) return planned;
    return { ...planned, failedCreate: failedCreates.get(key), awaitsCreates: !inTheWay.has(key) };
  });
};

const IDS_IN_TEXT = /\/subscriptions\/[\w./()-]*\w/gi;

/** Tells which changes cannot be made, and which deletes would make room for those that failed. */
function findObstacles(changes: readonly Planned[], { catalog, lastApplied }: Planning) {
  const deletes = new Map(
    changes.filter(({ destroys }) => destroys === 'delete').map((each) => [keyOf(each), each]),
  );
  const siblings = groupByIds(deletes.values(), ({ change }) => parentsOf(change.id).slice(0, 1));
  const obstaclesTo = (planned: Planned, failure: string) => [
    ...(siblings.get(idKey(parentOf(planned.change.id) ?? '')) ?? []).filter((old) =>
      wantsPlaceOf(catalog, planned, old),
    ),
    // Azure's refusal names what holds on to an address or a name.
    ...[...failure.matchAll(IDS_IN_TEXT)]
      .flatMap(([id]) => [id, ...parentsOf(id)])
      .flatMap((id) => deletes.get(idKey(id)) ?? [])
      .filter(({ resource }) => resource.kind === planned.resource.kind),
  ];

  const inTheWay = new Set<string>();
  const stuck = new Map<string, Planned>();
  for (const planned of changes.filter(({ isRemoved, change }) => !isRemoved && change.action !== 'none')) {
    const failure = lastApplied.get(keyOf(planned))?.failure;
    const obstacles = failure === undefined ? undefined : obstaclesTo(planned, failure);
    for (const old of obstacles ?? []) inTheWay.add(keyOf(old));
    const dependsOnStuck = planned.resource.dependsOn.some((id) => stuck.has(idKey(id)));
    if (planned.change.action === 'blocked' || obstacles?.length === 0 || dependsOnStuck)
      stuck.set(keyOf(planned), planned);
  }
  for (const key of inTheWay) for (const id of deletes.get(key)?.after ?? []) inTheWay.add(idKey(id));
  return { inTheWay, stuck };
}
