import { groupByIds, indexById, orderByDependency } from './order.ts';
import { ancestorsOf, containerOf, idKey, isAtOrBelow, labelOf, parentsOf, sameId } from '../id.ts';
import type { Catalog, ResourceType } from '../resource-type.ts';
import type { Resource } from '../resource.ts';
import { idsIn } from '../schema/walk.ts';

export type Fate =
  | { readonly fate: 'orphan' | 'blocked'; readonly reason: string }
  /** `after` names what must be gone first. With `withParent`, the parent's delete takes it along. */
  | { readonly fate: 'delete'; readonly after: readonly string[]; readonly withParent: boolean };

export interface Departures {
  /** As last applied. They have left Git and still exist. */
  readonly leaving: readonly Resource[];
  /** Case-folded ids of those among them that were orphaned earlier. That is never undone. */
  readonly orphaned: ReadonlySet<string>;
  readonly staying: readonly Resource[];
  readonly catalog: Catalog;
}

/** Decides, for the estate as a whole, what may be deleted and in which order. By case-folded id. */
export function decideFates(departures: Departures): Map<string, Fate> {
  const fates = new Map<string, Fate>();
  if (departures.leaving.length === 0) return fates;
  const needs = leavingNeeds(departures);
  const spare = sparing(departures, needs, fates);
  spare(orphansOf(departures));
  spare(stillNeededByGit(departures));
  orderDeletes(departures, needs, fates);
  return fates;
}

type Needs = (resource: Resource) => Resource[];
type Spared = readonly [Resource, Exclude<Fate, { fate: 'delete' }>];

/** Ids that a resource cannot do without: its containers, and all that it points at. */
function neededIds(resource: Resource, type: ResourceType): string[] {
  const targets = idsIn(type.shape, resource.body).map(({ value }) => value);
  return [resource.id, ...targets, ...resource.dependsOn]
    .flatMap((id) => [id, ...ancestorsOf(id)])
    .filter((id) => !sameId(id, resource.id));
}

/** What a resource needs among those that are leaving. A firewall is needed with its rules, a zone with its links. */
function leavingNeeds({ leaving, catalog }: Departures): Needs {
  const byId = indexById(leaving);
  const workingsOf = groupByIds(leaving, (child) =>
    catalog.typeOf(child).child?.standsAlone ? [] : parentsOf(child.id),
  );
  return (resource) =>
    neededIds(resource, catalog.typeOf(resource)).flatMap((id) => {
      const need = byId.get(idKey(id));
      if (!need) return [];
      return isAtOrBelow(resource.id, id) ? [need] : [need, ...(workingsOf.get(idKey(id)) ?? [])];
    });
}

function orphansOf({ leaving, orphaned, catalog }: Departures): Spared[] {
  const orphan = (resource: Resource, reason: string): Spared => [resource, { fate: 'orphan', reason }];
  const isEarlier = ({ id }: Resource) => orphaned.has(idKey(id));
  const orphans = leaving.filter(
    (resource) => resource.lifecycle.deletion === 'orphan' || isEarlier(resource),
  );
  const childrenOf = groupByIds(leaving, (child) =>
    catalog.typeOf(child).delete.holdsData ? [] : parentsOf(child.id),
  );
  const contents = orphans
    .filter((parent) => !isEarlier(parent))
    .flatMap((parent) =>
      (childrenOf.get(idKey(parent.id)) ?? []).map((child) =>
        orphan(child, `It stays in Azure with ${labelOf(parent)}.`),
      ),
    );
  return [...orphans.map((resource) => orphan(resource, 'It has left Git and stays in Azure.')), ...contents];
}

function stillNeededByGit({ leaving, staying, catalog }: Departures): Spared[] {
  const usersOf = groupByIds(staying, (resource) => neededIds(resource, catalog.typeOf(resource)));
  const wayOut = 'Restore its manifest; to let go of it, first set lifecycle.deletion: orphan.';
  return leaving.flatMap((resource): Spared[] => {
    const [user] = usersOf.get(idKey(resource.id)) ?? [];
    if (!user || resource.partial) return [];
    return [
      [
        resource,
        { fate: 'blocked', reason: `It has left Git, but ${labelOf(user)} still needs it. ${wayOut}` },
      ],
    ];
  });
}

/** Spares the resources given, and whatever they need, to any depth. The first reason found stands. */
function sparing({ catalog }: Departures, needs: Needs, fates: Map<string, Fate>) {
  const because = (user: Resource, { fate }: Fate, need: Resource): Spared => {
    // Somebody asked in so many words for data to be deleted, so that must not pass for done.
    if (fate === 'blocked' || (catalog.typeOf(need).delete.holdsData && !need.partial)) {
      const wayOut = 'Restore both manifests and give them the same lifecycle.deletion.';
      return [
        need,
        { fate: 'blocked', reason: `It cannot be deleted while ${labelOf(user)} stays in Azure. ${wayOut}` },
      ];
    }
    return [
      need,
      { fate: 'orphan', reason: `It stays in Azure because ${labelOf(user)} does, and needs it.` },
    ];
  };
  return (first: readonly Spared[]) => {
    const queue = [...first];
    for (const [resource, fate] of queue) {
      if (fates.has(idKey(resource.id))) continue;
      fates.set(idKey(resource.id), fate);
      queue.push(...needs(resource).map((need) => because(resource, fate, need)));
    }
  };
}

function orderDeletes({ leaving, catalog }: Departures, needs: Needs, fates: Map<string, Fate>): void {
  const byId = indexById(leaving.filter(({ id }) => fates.get(idKey(id))?.fate !== 'orphan'));

  // Stripping a parent that then survives (its delete held, or refused) would cut traffic or lock people out.
  const carrierOf = (resource: Resource): Resource | undefined => {
    const type = catalog.typeOf(resource);
    const parent = type.child === undefined ? undefined : byId.get(idKey(containerOf(resource.id) ?? ''));
    if (!parent || parent.partial || type.delete.holdsData) return undefined;
    return type.child?.inline?.sentWithParent !== undefined || catalog.typeOf(parent).delete.holdsData
      ? parent
      : undefined;
  };

  const after = new Map([...byId.values()].map((resource) => [resource, new Set<string>()]));
  for (const resource of byId.values()) {
    const carrier = carrierOf(resource);
    if (carrier) after.get(resource)?.add(carrier.id);
    for (const need of needs(resource)) {
      const deleted = carrierOf(need) ?? need;
      if (deleted !== resource && deleted !== carrier) after.get(deleted)?.add(resource.id);
    }
  }

  // What was applied at different commits can form a cycle. Edges that run against the order are dropped.
  const vertices = [...after].map(([resource, ids]) => ({ id: resource.id, dependsOn: [...ids], resource }));
  const earlier = new Set<string>();
  for (const { id, dependsOn, resource } of orderByDependency(vertices).ordered) {
    const fate: Fate = {
      fate: 'delete',
      after: dependsOn.filter((other) => earlier.has(other)),
      withParent: carrierOf(resource) !== undefined,
    };
    if (!fates.has(idKey(id))) fates.set(idKey(id), fate);
    earlier.add(id);
  }
}
