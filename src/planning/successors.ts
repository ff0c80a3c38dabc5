import { meaningOf } from '../core/diff/equality.ts';
import { idKey, labelOf, nameOf, parentOf, parentsOf } from '../core/id.ts';
import { bodyOf } from '../core/live-result.ts';
import { groupByIds } from '../core/plan/order.ts';
import type { Catalog } from '../core/resource-type.ts';
import { uniqueValuesIn } from '../core/schema/walk.ts';
import { wantsPlaceOf } from './checks/siblings.ts';
import { idKeyOf, type Planned, type Planning, type Stage } from './plan.ts';

/** No delete would cure these refusals. */
const NOT_ALLOWED = /Disallowed|Authoriz|Forbidden|Quota|Locked/i;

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
    const key = idKeyOf(planned);
    if (planned.destroys !== 'delete' || planned.goesWithParent || !failedCreates.has(key)) return planned;
    return { ...planned, failedCreate: failedCreates.get(key), awaitsCreates: !inTheWay.has(key) };
  });
};

/** Tells which changes cannot be made, and which only wait for another to make room. */
function findObstacles(changes: readonly Planned[], { catalog, lastApplied }: Planning) {
  const leaving = changes.filter(
    ({ destroys, change }) => destroys === 'delete' || change.action === 'update',
  );
  const childrenOf = groupByIds(leaving, ({ change }) => parentsOf(change.id).slice(0, 1));
  const holdersOf = groupByIds(leaving, (each) => claimsOf(catalog, each, bodyOf(each.live)));

  /** Nothing, unless it is blocked or has failed. */
  function obstaclesTo(planned: Planned): Planned[] | undefined {
    const { id, action, reason = '' } = planned.change;
    const failure = lastApplied.get(idKey(id))?.failure;
    if (action === 'blocked') {
      const words = new Set(idKey(reason).split(/[\s,/]+/));
      return (childrenOf.get(idKey(id)) ?? []).filter(
        (child) => child.isRemoved && words.has(nameOf(idKeyOf(child))),
      );
    }
    if (failure === undefined || NOT_ALLOWED.test(failure)) return failure === undefined ? undefined : [];
    const siblings = childrenOf.get(idKey(parentOf(id) ?? '')) ?? [];
    const holders = claimsOf(catalog, planned).flatMap((claim) => holdersOf.get(idKey(claim)) ?? []);
    return [
      ...siblings.filter((other) => wantsPlaceOf(catalog, planned, other)),
      ...holders.filter((other) => other !== planned),
    ];
  }

  const inTheWay = new Map<string, Planned>();
  const stuck = new Map<string, Planned>();
  for (const planned of changes.filter(({ isRemoved, change }) => !isRemoved && change.action !== 'none')) {
    const obstacles = obstaclesTo(planned);
    for (const other of obstacles ?? []) inTheWay.set(idKeyOf(other), other);
    if (obstacles?.length === 0 || planned.resource.dependsOn.some((id) => stuck.has(idKey(id))))
      stuck.set(idKeyOf(planned), planned);
  }
  // What must be gone before them is in the way too.
  const byId = new Map(leaving.map((each) => [idKeyOf(each), each]));
  for (const { after = [] } of inTheWay.values())
    for (const other of after.flatMap((id) => byId.get(idKey(id)) ?? [])) inTheWay.set(idKeyOf(other), other);
  return { inTheWay, stuck };
}

/** The values in a body that no other resource can have meanwhile. */
const claimsOf = (catalog: Catalog, { resource }: Planned, body = resource.body): string[] =>
  uniqueValuesIn(catalog.typeOf(resource).shape, body).map(
    ({ shape, value }) =>
      `${shape.unique === 'inParent' ? (parentOf(resource.id) ?? '') : ''} ${meaningOf(shape, value)}`,
  );
