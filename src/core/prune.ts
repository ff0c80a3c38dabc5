import { groupByIds, indexById, orderByDependency } from './graph.ts';
import { containerOf, containersOf, groupOf, idKey, labelOf, sameId } from './id.ts';
import type { Kind } from './kind.ts';
import type { Resource } from './resource.ts';
import { idsIn } from './shape.ts';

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
  readonly kindOf: (resource: Resource) => Kind;
}

/** Decides, for the estate as a whole, what may be deleted and in which order. By case-folded id. */
export function decideFates(departures: Departures): Map<string, Fate> {
  const fates = new Map<string, Fate>();
  if (departures.leaving.length === 0) return fates;
  spareOrphans(departures, fates);
  spareWhatGitNeeds(departures, fates);
  orderDeletes(departures, fates);
  return fates;
}

/** What a resource cannot do without: its containers, and all that its body points at. */
function needsOf(resource: Resource, kind: Kind): string[] {
  const targets = idsIn(kind.shape, resource.body).map(({ value }) => value);
  return [resource.id, ...targets, ...resource.dependsOn]
    .flatMap((id) => [id, ...containersOf(id)])
    .filter((id) => !sameId(id, resource.id));
}

function spareOrphans({ leaving, orphaned, kindOf }: Departures, fates: Map<string, Fate>): void {
  const byId = indexById(leaving);
  const childrenOf = groupByIds(leaving, ({ id }) =>
    containersOf(id).filter((outer) => outer !== groupOf(id)),
  );
  const spared: Resource[] = [];
  const spare = (resource: Resource, fate: 'orphan' | 'blocked', reason: string) => {
    if (fates.has(idKey(resource.id))) return;
    fates.set(idKey(resource.id), { fate, reason });
    spared.push(resource);
  };

  const byChoice = leaving.filter(({ lifecycle }) => lifecycle.deletion === 'orphan');
  const earlier = leaving.filter(({ id }) => orphaned.has(idKey(id)));
  for (const resource of [...byChoice, ...earlier])
    spare(resource, 'orphan', 'It has left Git and stays in Azure.');
  for (const parent of byChoice.filter(({ id }) => !orphaned.has(idKey(id)))) {
    for (const child of childrenOf.get(idKey(parent.id)) ?? []) {
      if (!kindOf(child).holdsData) spare(child, 'orphan', `It stays in Azure with ${labelOf(parent)}.`);
    }
  }

  // The list grows as it is walked, so needs are followed to any depth.
  for (const resource of spared) {
    const { fate } = fates.get(idKey(resource.id)) ?? {};
    const needed = needsOf(resource, kindOf(resource)).map((id) => byId.get(idKey(id)));
    for (const need of needed.filter((other) => other !== undefined)) {
      // Somebody asked for this delete in so many words, so it must not pass for done.
      if (fate === 'blocked' || (kindOf(need).holdsData && !need.partial)) {
        const wayOut = 'Restore both manifests and give them the same lifecycle.deletion.';
        spare(need, 'blocked', `It cannot be deleted while ${labelOf(resource)} stays in Azure. ${wayOut}`);
      } else {
        spare(need, 'orphan', `It stays in Azure because ${labelOf(resource)} does, and needs it.`);
      }
    }
  }
}

function spareWhatGitNeeds({ leaving, staying, kindOf }: Departures, fates: Map<string, Fate>): void {
  const usersOf = groupByIds(staying, (resource) => needsOf(resource, kindOf(resource)));
  for (const { id, partial } of leaving) {
    const [user] = usersOf.get(idKey(id)) ?? [];
    if (!user || partial || fates.has(idKey(id))) continue;
    const wayOut = 'Restore its manifest; to let go of it, first set lifecycle.deletion: orphan.';
    fates.set(idKey(id), {
      fate: 'blocked',
      reason: `It has left Git, but ${labelOf(user)} still needs it. ${wayOut}`,
    });
  }
}

function orderDeletes({ leaving, kindOf }: Departures, fates: Map<string, Fate>): void {
  const byId = indexById(leaving.filter(({ id }) => fates.get(idKey(id))?.fate !== 'orphan'));

  // Stripping a parent that then survives (its delete held, or refused) would cut traffic or lock people out.
  const carrierOf = (resource: Resource): Resource | undefined => {
    const kind = kindOf(resource);
    const parent = kind.parent === undefined ? undefined : byId.get(idKey(containerOf(resource.id) ?? ''));
    if (!parent || parent.partial || kind.holdsData) return undefined;
    return kind.inline?.sentWithParent !== undefined || kindOf(parent).holdsData ? parent : undefined;
  };

  const after = new Map([...byId.values()].map((resource) => [resource, new Set<string>()]));
  for (const resource of byId.values()) {
    const carrier = carrierOf(resource);
    if (carrier) after.get(resource)?.add(carrier.id);
    for (const id of needsOf(resource, kindOf(resource))) {
      const need = byId.get(idKey(id));
      const deleted = need && (carrierOf(need) ?? need);
      if (deleted && deleted !== resource && deleted !== carrier) after.get(deleted)?.add(resource.id);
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
