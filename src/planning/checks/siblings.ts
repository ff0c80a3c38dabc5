import { checkAgainstParent } from '../../catalog/checks/index.ts';
import { catalog, kindOf } from '../catalog.ts';
import { groupByIds, orderByDependency } from '../../core/plan/order.ts';
import { containerOf, idKey, nameOf } from '../../core/id.ts';
import { toEntry } from '../../core/schema/inline.ts';
import { withValue } from '../../core/json/value.ts';
import { bodyOf } from '../../core/live-result.ts';
import type { Planned } from '../resource.ts';

/** Every pair is tried, so beyond this many edits in one parent it is left to Azure to refuse. */
const MOST_SIBLINGS = 100;

/** Children are written one at a time, so two that each want the other's range or priority can never start. */
export function withSwapsBlocked(all: readonly Planned[]): Planned[] {
  const moving = all.filter(
    ({ change, resource }) => change.action === 'update' && kindOf(resource).child?.inline,
  );
  const families = [...groupByIds(moving, ({ resource }) => [containerOf(resource.id) ?? '']).values()];
  const cycles = families
    .filter(({ length }) => length > 1 && length <= MOST_SIBLINGS)
    .flatMap((siblings) => {
      const waitsFor = (planned: Planned) =>
        siblings.filter((other) => wantsPlaceOf(planned, other)).map(({ change }) => change.id);
      return orderByDependency(
        siblings.map((planned) => ({ id: planned.change.id, dependsOn: waitsFor(planned) })),
      ).cycles;
    });
  const cycleOf = groupByIds(cycles, (cycle) => cycle.map(({ id }) => id));

  return all.map((planned) => {
    const [cycle] = cycleOf.get(idKey(planned.change.id)) ?? [];
    if (!cycle) return planned;
    const names = cycle.map(({ id }) => nameOf(id)).join(' and ');
    const reason = `${names} would trade places, and Azure takes them one at a time. Move one to a free place in a change of its own first.`;
    return { ...planned, change: { ...planned.change, action: 'blocked', reason, request: undefined } };
  });
}

function wantsPlaceOf({ resource }: Planned, other: Planned): boolean {
  const { inline } = kindOf(other.resource).child ?? {};
  if (!inline || other.resource === resource) return false;
  const parent = withValue({}, inline.list, [
    toEntry(inline, nameOf(other.resource.id), bodyOf(other.live) ?? {}),
  ]);
  const accountedFor = new Set([resource.id, containerOf(resource.id) ?? ''].map(idKey));
  return checkAgainstParent(catalog, resource, parent, accountedFor).length > 0;
}
