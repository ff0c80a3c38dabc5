import { catalog } from './catalog.ts';
import { groupByIds } from '../core/plan/order.ts';
import { containerOf, idKey } from '../core/id.ts';
import { outcome } from '../core/plan/plan.ts';
import { decideFates } from '../core/plan/deletions.ts';
import type { Resource } from '../core/resource.ts';
import { planDeparted, type Evidence, type Memory, type Planned } from './resource.ts';

/** Plans what has left Git. Unlike the rest, each answer depends on all the others. */
export function planDepartures(
  departed: readonly Resource[],
  staying: readonly Resource[],
  memories: ReadonlyMap<string, Memory>,
  evidence: Evidence,
): Planned[] {
  const alone = departed.map((applied) => planDeparted(applied, memories.get(idKey(applied.id)), evidence));
  const leaving = alone.filter(({ live }) => live.status !== 'absent').map(({ resource }) => resource);
  const orphaned = new Set(
    leaving.map(({ id }) => idKey(id)).filter((key) => memories.get(key)?.phase === 'orphaned'),
  );
  const fates = decideFates({ leaving, orphaned, staying, catalog });

  const carried = leaving.filter(({ id }) => {
    const fate = fates.get(idKey(id));
    return fate?.fate === 'delete' && fate.withParent;
  });
  const carriedBy = groupByIds(carried, ({ id }) => [containerOf(id) ?? '']);

  return alone.map((planned): Planned => {
    const { resource } = planned;
    const fate = fates.get(idKey(resource.id));
    if (!fate) return planned;
    if (fate.fate !== 'delete')
      return { ...planned, change: outcome(resource, fate.fate, { reason: fate.reason }) };
    const takes = carriedBy.get(idKey(resource.id))?.map(({ id }) => id);
    const change = fate.withParent
      ? outcome(resource, 'delete', { risk: 'destructive', reason: 'It goes with its parent.' })
      : planned.change;
    return { ...planned, change, after: fate.after, takes, goesWithParent: fate.withParent };
  });
}
