import { idKey, parentOf } from '../../core/id.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { manifestDigestOf } from '../../planning/digest.ts';
import type { Push, Removal } from '../../planning/plan.ts';
import type { ResourceRecord } from '../record/state.ts';
import { withoutKept } from './differences.ts';

interface Step {
  readonly before: readonly Resource[];
  readonly after: readonly Resource[];
  /** Tells what became of each manifest that has gone, or that may now replace its resource or delete children. By case-folded id. */
  readonly trace: (removed: readonly Resource[]) => Promise<ReadonlyMap<string, Removal>>;
}

/** Whether it would be deleted if it were not in Git. */
export const isDeletable = ({ state, owned }: ResourceRecord): boolean =>
  state.is === 'writing' ||
  (state.is !== 'orphaned' && owned?.applied !== undefined && owned.origin !== 'undeclared');

/** Adds one more push to those whose removals have yet to be dealt with. */
export async function withPush(
  earlier: readonly Push[],
  records: readonly ResourceRecord[],
  { before, after, trace }: Step,
): Promise<Push[]> {
  const fresh = withoutKept(before, after);
  const [replaced, successors] = [new Set(fresh.before), indexById(fresh.after)];
  const atStake = before.filter((resource) => {
    const { id, lifecycle } = resource;
    const next = replaced.has(resource) ? successors.get(idKey(id)) : resource;
    return !next || next.lifecycle.replace === true || (next.lifecycle.exclusive && !lifecycle.exclusive);
  });
  if (atStake.length === 0 && earlier.length === 0) return [];
  const [was, is, open] = [indexById(before), indexById(after), indexById(records.filter(isDeletable))];
  const removed = Object.fromEntries(atStake.length > 0 ? await trace(atStake) : []);
  const held = records.filter(({ state }) => state.is === 'awaitingApproval');
  const withHeldChild = new Set(held.map(({ id }) => idKey(parentOf(id) ?? '')));
  function isUnfinished(key: string): boolean {
    const [record, declared] = [open.get(key), was.get(key)];
    const isDone =
      declared && record?.state.is === 'settled' && record.manifestDigest === manifestDigestOf(declared);
    return record !== undefined && (is.has(key) || !was.has(key)) && (!isDone || withHeldChild.has(key));
  }
  // What nobody asked for is nobody's successor.
  const added = [...is].flatMap(([key, { approvalToCreate }]) =>
    was.has(key) || approvalToCreate ? [] : key,
  );
  const carried = earlier.map((push) => ({
    removed: Object.fromEntries(Object.entries(push.removed).filter(([key]) => isUnfinished(key))),
    // A second try at what was to come instead, such as a second typo, takes the place of the first.
    added: push.added.every((key) => is.has(key))
      ? push.added
      : [...push.added.filter((key) => is.has(key)), ...added],
  }));
  return [...carried, { removed, added }].filter((push) => Object.keys(push.removed).length > 0);
}
