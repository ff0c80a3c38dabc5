import { distance } from 'fastest-levenshtein';
import { idKey, parentOf } from '../core/id.ts';
import { deletionDecisions } from '../core/plan/deletions.ts';
import { groupByIds } from '../core/plan/order.ts';
import { outcome } from '../core/plan/plan.ts';
import { entryFor, namesFor } from '../core/removed.ts';
import { blocked, idKeyOf, seekAffected, type Planned, type Stage } from './plan.ts';
import { askedFor } from './resource.ts';

const SLIP = 2;

/** What becomes of all that has left Git. Each answer depends on the others. */
export const decideDeletions: Stage = (changes, planning) => {
  const { catalog, resources, lastApplied } = planning;
  const present = changes.filter(({ isRemoved, live }) => isRemoved && live.status !== 'absent');
  const staysOrphaned = (planned: Planned) =>
    lastApplied.get(idKeyOf(planned))?.isOrphaned === true &&
    askedFor(planned.resource, planning) !== 'delete';
  const orphaned = new Set(present.filter(staysOrphaned).map(idKeyOf));
  const namedBy = ({ change }: Planned) => {
    const entry = entryFor(planning.removed, change);
    return entry?.asks === 'delete' ? [entry.name] : [];
  };
  const named = groupByIds(present, namedBy);
  const used = new Set(changes.flatMap(({ change }) => (planning.removed ? namesFor(change) : [])));
  const idle = Object.entries(planning.removed ?? {}).filter(
    ([name, asks]) => asks === 'forget' && !used.has(name),
  );
  /** A slip in an entry would delete what it was meant to keep. */
  function slipFor(planned: Planned): string | undefined {
    if (idle.length === 0 || askedFor(planned.resource, planning)) return undefined;
    const [name] =
      idle.find(([entry]) => namesFor(planned.change).some((each) => distance(each, entry) <= SLIP)) ?? [];
    return name && `${name} under removed names nothing, and may have been meant for it`;
  }
  const removed = present.map(({ resource }) => resource);
  for (const { id } of removed) seekAffected(id, planning);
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
    const namesakes = namedBy(planned).flatMap((name) => named.get(name) ?? []);
    if (namesakes.length > 1)
      return blocked(
        planned,
        `Its entry under removed fits ${namesakes.length} resources. Write its group and parent too.`,
      );
    if (decision.action !== 'delete')
      return { ...planned, change: outcome(resource, decision.action, { reason: decision.reason }) };
    return {
      ...planned,
      change: decision.withParent
        ? outcome(resource, 'delete', { risk: 'destructive', reason: 'It goes with its parent.' })
        : planned.change,
      destroys: resource.partial ? undefined : 'delete',
      doubt: planned.doubt ?? slipFor(planned),
      after: decision.after,
      takes: carriedBy.get(idKeyOf(planned))?.map(({ id }) => id),
      goesWithParent: decision.withParent,
    };
  });
};
