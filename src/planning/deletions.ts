import { idKey, parentOf } from '../core/id.ts';
import { deletionDecisions } from '../core/plan/deletions.ts';
import { groupByIds } from '../core/plan/order.ts';
import { outcome } from '../core/plan/plan.ts';
import { idKeyOf, type Planned, type Stage } from './plan.ts';

/** What becomes of all that has left Git. Each answer depends on the others. */
export const decideDeletions: Stage = (changes, { catalog, resources, lastApplied }) => {
  const present = changes.filter(({ isRemoved, live }) => isRemoved && live.status !== 'absent');
  const orphaned = new Set(present.map(idKeyOf).filter((key) => lastApplied.get(key)?.isOrphaned));
  const removed = present.map(({ resource }) => resource);
  const decisions = deletionDecisions({ catalog, removed, orphaned, declared: resources });
  const carried = removed.filter(({ id }) => {
    const decision = decisions.get(idKey(id));
    return decision?.action === 'delete' && decision.withParent;
  });
  const carriedBy = groupByIds(carried, ({ id }) => [parentOf(id) ?? '']);

  return changes.map((planned): Planned => {
    const { resource } = planned;
    const decision = planned.isRemoved ? decisions.get(idKeyOf(planned)) : undefined;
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
      takes: carriedBy.get(idKeyOf(planned))?.map(({ id }) => id),
      goesWithParent: decision.withParent,
    };
  });
};
