import { indexById, orderByDependency } from '../core/plan/order.ts';
import { containerOf, ancestorsOf, idKey, isAtOrBelow, labelOf } from '../core/id.ts';
import { textAt } from '../core/json/value.ts';
import { formatPath } from '../core/json/path.ts';
import { idsIn, rewriteBody } from '../core/schema/walk.ts';
import type { Live, Omission } from '../manifest/export/live.ts';

/** `from` must come after `to`, because the body of `holder` has the id `mentioned`. */
interface Link {
  readonly from: string;
  readonly to: Live;
  readonly holder: Live;
  readonly mentioned: string;
}

/**
 * Azure lets two resources point at each other, once both exist. A literal id orders as a `ref` does, so one of
 * the two fields has to go. What Git does not declare stays in Azure as it is.
 */
export function withoutCycles(
  resources: readonly Live[],
  omit: (omission: Omission) => void,
): readonly Live[] {
  const link = closingLink(resources);
  if (!link) return resources;
  const { holder, mentioned, to } = link;
  const body = rewriteBody(holder.resourceType.shape, holder.body, (value, shape, path) => {
    if ((shape.type === 'reference' ? textAt(value, 'id') : value) !== mentioned) return value;
    omit({ id: holder.id, reason: `${formatPath(path)} is left out: ${labelOf(to)} has to come after it.` });
    return undefined;
  });
  return withoutCycles(
    resources.map((each) => (each === holder ? { ...each, body } : each)),
    omit,
  );
}

function closingLink(resources: readonly Live[]): Link | undefined {
  const byId = indexById(resources);
  const links = resources.flatMap((each) => linksOf(each, byId));
  const vertices = new Map(
    resources.map(({ id }) => [idKey(id), { id, dependsOn: ancestorsOf(id) }] as const),
  );
  for (const { from, to } of links) vertices.get(idKey(from))?.dependsOn.push(to.id);

  const [cycle = []] = orderByDependency([...vertices.values()]).cycles;
  const next = new Map(cycle.map(({ id }, at) => [idKey(id), cycle[(at + 1) % cycle.length]?.id]));
  return links.findLast(({ from, to }) => next.get(idKey(from)) === to.id);
}

function linksOf(holder: Live, byId: ReadonlyMap<string, Live>): Link[] {
  const { shape, child } = holder.resourceType;
  // A parent that is created with its children needs what they need.
  const senders = [
    holder.id,
    ...(child?.inline?.sentWithParent === 'whole' ? [containerOf(holder.id) ?? ''] : []),
  ];
  return idsIn(shape, holder.body).flatMap(({ value: mentioned }) => {
    const to = [mentioned, ...ancestorsOf(mentioned)].map((id) => byId.get(idKey(id))).find(Boolean);
    if (!to) return [];
    return senders
      .filter((from) => !isAtOrBelow(mentioned, from) && !isAtOrBelow(from, to.id))
      .map((from) => ({ from, to, holder, mentioned }));
  });
}
