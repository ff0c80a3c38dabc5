import { levelOf, managementLock, stops } from '../catalog/profiles/authorization/management-lock.ts';
import { ancestorsOf, idKey, labelOf, scopeOf } from '../core/id.ts';
import { asText, type JsonObject } from '../core/json/value.ts';
import { isWrite } from '../core/plan/change.ts';
import { groupByIds, indexById } from '../core/plan/order.ts';
import { notChecked } from '../core/plan/edit.ts';
import { addressOf } from '../core/resource.ts';
import { listAround } from './list-around.ts';
import { idKeyOf, refused, withFindings, type Planned, type Planning, type Stage } from './plan.ts';
import { editIn } from './surroundings.ts';

interface Lock {
  readonly id: string;
  /** Its body now, and once the plan is applied. */
  readonly before?: JsonObject;
  readonly after?: JsonObject;
  readonly planned?: Planned;
}

export const isLock = ({ change }: Planned): boolean => change.kind === managementLock.name;
const scopesOf = (id: string) => [id, ...ancestorsOf(id), ''];
const scopeOfLock = ({ id }: Pick<Lock, 'id'>) => scopeOf(id) ?? '';

/** A setting goes by a write, and some updates delete on the way. */
const deletes = ({ change }: Planned, { catalog }: Planning) =>
  change.deletesOnTheWay ??
  (change.action === 'replace' || (change.action === 'delete' && !catalog.typeOf(change).setting));

/** A lock is made last and removed first. What one that stays would stop is blocked. */
export const respectLocks: Stage = async (changes, planning) => {
  const isStoppable = (planned: Planned) =>
    isWrite(planned.change) &&
    !isLock(planned) &&
    !planned.goesWithParent &&
    !planning.lastApplied.get(idKeyOf(planned))?.isWriting;
  const writes = new Set(changes.filter(isStoppable));
  const inGit = changes.filter(isLock).map((planned): Lock => {
    const { before, after } = editIn(planned);
    return {
      id: addressOf(planned.resource),
      before,
      after: isWrite(planned.change) ? after : before,
      planned,
    };
  });
  if (writes.size === 0 && !inGit.some(({ before, after }) => before !== after)) return [...changes];

  const ids = Array.from(writes, ({ change }) => change.id);
  const { items, failureAt } = await listAround(
    planning.catalog.typeOf({ kind: managementLock.name }),
    ids,
    planning,
  );
  const inAzure = items.map((body): Lock => ({ id: asText(body.id), before: body, after: body }));
  const locks = [...indexById([...inAzure, ...inGit]).values()];
  const at = groupByIds(locks, (lock) => [scopeOfLock(lock)]);
  const below = groupByIds(locks, (lock) => ancestorsOf(scopeOfLock(lock)));
  const follows = followerTest(planning);
  const open = changes.filter((each) => !isLock(each) && !['none', 'orphan'].includes(each.change.action));
  const openIn = groupByIds(inGit.length > 0 ? open : [], ({ change }) => scopesOf(change.id));

  function guard(planned: Planned): Planned {
    const { id, action } = planned.change;
    const isDelete = deletes(planned, planning);
    const near = [
      ...scopesOf(addressOf(planned.resource)).flatMap((scope) => at.get(idKey(scope)) ?? []),
      // A delete would take the lock's scope along.
      ...(isDelete ? (below.get(idKey(id)) ?? []) : []),
    ];
    const staying = near.find(
      (lock) => stops(lock.after, isDelete) && (stops(lock.before, isDelete) || follows(id, lock.id)),
    );
    if (staying) planning.seek('id', staying.id);
    if (staying)
      return refused(
        planned,
        describe(staying, isDelete && action === 'update' ? 'delete on the way' : action),
      );
    const leaving = near.flatMap((lock) => (stops(lock.before, isDelete) && lock.planned?.change.id) || []);
    const failure = failureAt(id);
    const checked = withFindings(
      planned,
      failure === undefined ? [] : [notChecked(id, [], 'what is locked', failure)],
    );
    return leaving.length > 0 ? { ...checked, after: [...(planned.after ?? []), ...leaving] } : checked;
  }

  function order(lock: Planned): Planned {
    const { id, action, before, after } = editIn(lock);
    if (action === 'delete') return { ...lock, after: [] };
    const tightens = [true, false].some((isDelete) => stops(after, isDelete) && !stops(before, isDelete));
    if (!isWrite(lock.change) || !tightens) return lock;
    const first = (openIn.get(idKey(scopeOfLock({ id }))) ?? [])
      .filter(({ change, goesWithParent }) => !goesWithParent && !follows(change.id, id))
      .flatMap(({ change, takes = [] }) => [change.id, ...(change.action === 'replace' ? takes : [])]);
    return { ...lock, after: [...(lock.after ?? []), ...first] };
  }

  return changes.map((planned) =>
    writes.has(planned) ? guard(planned) : isLock(planned) ? order(planned) : planned,
  );
};

function describe({ id, after, planned }: Lock, action: string): string {
  const wayOut =
    planned && !planned.isRemoved
      ? 'Take the lock out of Git in this change, and put it back in the next.'
      : 'Git does not manage that lock, so have its owner lift it first.';
  return `${labelOf({ id, kind: managementLock.name })} is ${levelOf(after)}, so Azure would refuse this ${action}. ${wayOut}`;
}

/** Whether Git puts a resource after a lock, by a `dependsOn` of its own or of what it needs. */
function followerTest({ resources, findDeclared }: Planning) {
  const byId = indexById(resources);
  return (id: string, lock: string) => {
    const needed = new Set([idKey(id)]);
    for (const key of needed)
      for (const other of (byId.get(key) ?? findDeclared?.(key))?.dependsOn ?? []) needed.add(idKey(other));
    return needed.has(idKey(lock));
  };
}
