import pLimit from 'p-limit';
import { idKey, nameOf, parentOf } from '../core/id.ts';
import { bodyOf, type LiveResult } from '../core/live-result.ts';
import { REAPPEARED } from '../core/plan/change.ts';
import type { Resource } from '../core/resource.ts';
import { childrenOf, inlineChildrenOf, type Child } from './children.ts';
import { blocked, CONCURRENT_CALLS, idKeyOf, noted, unlisted, unreadable } from './plan.ts';
import type { Planned, Planning, Stage } from './plan.ts';
import { planRemoved, removalOf } from './resource.ts';

const isExclusive = ({ lifecycle }: Resource) => lifecycle.exclusive === true && !lifecycle.observe;

/** Children that Git does not declare: named in a note, or to be deleted under `lifecycle.exclusive`. */
export const findUndeclaredChildren: Stage = async (changes, planning) => {
  const known = new Map(changes.map((planned) => [idKeyOf(planned), planned]));
  const found = new Map<Planned, Child[]>();
  const parents = await pLimit(CONCURRENT_CALLS).map(changes, async (planned) => {
    const { resource } = planned;
    const live = bodyOf(planned.live);
    if (!live || resource.partial || planned.isRemoved) return planned;
    const children = isExclusive(resource)
      ? await childrenOf(planning, resource, live)
      : inlineChildrenOf(planning.catalog, resource, live);
    if ('status' in children) return unlisted(planned, children);
    const others = children.filter(({ id }) => !known.has(idKey(id)));
    if (isExclusive(resource)) found.set(planned, others);
    if (isExclusive(resource) || others.length === 0) return planned;
    const names = others.map(({ id, kind }) => `${kind} ${nameOf(id)}`);
    return noted(planned, `not in Git, and left alone: ${names.join(', ')}`);
  });

  // An exclusive parent that cannot be read keeps the children that it was known to have, and hides how many more.
  const unread = new Map(
    parents.flatMap(({ resource, live, isRemoved }) =>
      isExclusive(resource) && !isRemoved && live.status === 'unknown' ? [[idKey(resource.id), live]] : [],
    ),
  );
  const remembered = [...planning.lastApplied].flatMap(([key, { origin, applied }]) => {
    const live = origin === 'undeclared' && !known.has(key) ? unread.get(parentOf(key) ?? '') : undefined;
    return live && applied ? planUndeclared(applied, live, planning, known) : [];
  });
  const passing = [...unread.values()].find(({ transient }) => transient);
  const uncounted = 'Deletes cannot be counted while another exclusive parent is unreadable';
  const seen = changes
    .flatMap((parent) => found.get(parent) ?? [])
    .map((child) => planUndeclared(child, { status: 'found', body: child.body }, planning, known))
    .map((planned) => (passing ? unreadable(planned, uncounted, passing) : planned));
  return [...parents, ...remembered, ...seen];
};

function planUndeclared(
  { id, kind }: Child,
  live: LiveResult,
  planning: Planning,
  known: Map<string, Planned>,
) {
  const { type, apiVersion } = planning.catalog.typeOf({ kind });
  const lifecycle = { deletion: 'delete', drift: 'correct' } as const;
  planning.live.set(idKey(id), live);
  const resource = { id, kind, type, apiVersion, body: {}, dependsOn: [], lifecycle };
  const doubt = removalOf(idKey(parentOf(id) ?? ''), planning)?.approvalNeeded;
  const planned: Planned = { ...planRemoved(resource, planning, known), origin: 'undeclared', doubt };
  if (planned.change.action !== 'delete') return planned;
  const wayOut = 'Stop that and force a resync, or declare it.';
  if (planning.lastApplied.get(idKey(id))?.loopGuard?.(REAPPEARED))
    return blocked(planned, `Something keeps making it again, so it is no longer deleted. ${wayOut}`);
  const reason = 'It is not in Git, and its parent is exclusive.';
  return { ...planned, change: { ...planned.change, reason } };
}
