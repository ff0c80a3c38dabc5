import {
  formatId,
  groupNameOf,
  groupOf,
  idKey,
  nameOf,
  parentsOf,
  parseId,
  sameId,
  scopeOf,
} from '../core/id.ts';
import { asText, textAt } from '../core/json/value.ts';
import { groupByIds } from '../core/plan/order.ts';
import type { Catalog, ResourceType } from '../core/resource-type.ts';
import { childrenIn } from '../core/schema/inline.ts';
import { isSafeName } from '../manifest/values/names.ts';
import type { ArmReader } from '../reconcile/ports/arm.ts';
import { childTypesOf, isHeldIn, type ChildType } from './children.ts';
import { extensionsIn } from './extensions.ts';
import type { Live, Omission } from '../manifest/export/live.ts';
import { comesWithParent, whyNotOurs } from './managed.ts';
import { createReader, flat, liveIn, type Otherwise } from './reader.ts';

export interface Discovery {
  readonly found: Live[];
  readonly skipped: Omission[];
  /** What could not be read, and so may exist. */
  readonly unread: Omission[];
}

export interface Search {
  readonly subscription: string;
  /** By name. All of the subscription's, if there are none. */
  readonly groups: readonly string[];
  /** Told how many reads are done, of those known to be needed. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Reads all that people have made in some resource groups. It goes on past a failure, and reports it. */
export async function discover(catalog: Catalog, arm: ArmReader, search: Search): Promise<Discovery> {
  const groupType = catalog.typeOf({ kind: 'ResourceGroup' });
  const discovery: Discovery = { found: [], skipped: [], unread: [] };
  const skip = (omission: Omission) => void discovery.skipped.push(omission);
  const fail = (omission: Omission) => void discovery.unread.push(omission);
  const reader = createReader(arm, fail, search.onProgress);
  const childTypes = new Map<string, ChildType[]>();
  const [met, taken] = [new Set<string>(), new Set<string>()];
  // What a service says it does not have cannot be missed. Any other refusal is worth a line.
  const mayNotExist: Otherwise = {
    absent: () => undefined,
    refused({ id, reason }) {
      if (!/^\w*(InvalidResourceType|NotSupported|NotAllowed)/i.test(reason))
        skip({ id, reason: `Azure will not show it. ${reason}` });
    },
  };

  function isWanted(live: Live): boolean {
    met.add(idKey(live.id));
    if (comesWithParent(live)) return false;
    const name = live.resourceType.shape.cautious
      ? nameOf(live.id).replace(/(?<=\S) (?=\S)/g, '-')
      : nameOf(live.id);
    const reason = isSafeName(name) ? whyNotOurs(live) : 'A manifest cannot hold its name.';
    if (reason !== undefined) skip({ id: live.id, reason });
    return reason === undefined;
  }

  async function take(live: Live): Promise<void> {
    if (!isWanted(live)) return;
    discovery.found.push(live);
    taken.add(idKey(live.id));
    if (live.resourceType === groupType) return takeContents(live.id);
    await Promise.all((await childrenOf(live)).map(take));
  }

  /** Each with its whole body, which a list may not give. */
  const inFull = (members: readonly Live[]) =>
    flat(
      members.map(async (live) => {
        if (!live.resourceType.observe.list) return [live];
        if (!isWanted(live)) return [];
        return (await reader.get(live.id, live.resourceType)).map((whole) => ({ ...live, body: whole.body }));
      }),
    );

  async function membersOf(collection: string, type: ResourceType, otherwise?: Otherwise) {
    return (await reader.list(collection, type, otherwise))?.map((body) => liveIn(collection, type, body));
  }

  async function childrenOf(parent: Live): Promise<Live[]> {
    const types = childTypes.get(parent.kind) ?? childTypesOf(catalog, parent.resourceType);
    childTypes.set(parent.kind, types);
    const children = types.map(async (child) => {
      const { type, path } = child;
      const [collection, inline] = [`${parent.id}/${path}`, type.child?.inline];
      if (inline)
        return childrenIn(inline, parent.body).map((body) => liveIn(collection, type, { ...body, id: null }));
      if (isHeldIn(parent, child)) return [];
      const otherwise = type.shape.cautious ? mayNotExist : {};
      if (type.names)
        return flat(type.names.map((name) => reader.get(`${collection}/${name}`, type, otherwise)));
      const members = (await membersOf(collection, type, otherwise)) ?? [];
      return inFull(members.map((member) => ({ ...member, parent: parent.body })));
    });
    return (await flat(children)).map((child) => ({ ...child, parent: parent.body }));
  }

  /** The group's index names all that has a location, but holds no properties. */
  async function takeContents(group: string): Promise<void> {
    const index = (await reader.list(`${group}/resources`, groupType)) ?? [];
    const ids = index.map(({ id }) => group + asText(id).slice(group.length));
    // From the outside in, since most children are found through their parents.
    for (const [, level] of [...groupByIds(ids, (id) => [String(parentsOf(id).length)])].sort()) {
      const isLeftOut = (id: string) => met.has(idKey(id)) && !taken.has(idKey(id));
      const open = level.filter((id) => !met.has(idKey(id)) && !parentsOf(id).some(isLeftOut));
      const byType = groupByIds(open, (id) => [typeIn(id)]).values();
      await Promise.all((await flat(Array.from(byType, (alike) => readAlike(group, alike)))).map(take));
    }
    const isTaken = (id: string) => taken.has(idKey(id));
    const extensions = await extensionsIn(catalog, reader, group, ids.filter(isTaken), mayNotExist);
    discovery.found.push(...extensions.filter((live) => !isTaken(live.id) && isWanted(live)));
  }

  /** Resources of one type: by one list where that is as good, and else one by one. */
  async function readAlike(group: string, ids: readonly string[]): Promise<Live[]> {
    const [first = ''] = ids;
    const known = catalog.find(typeIn(first));
    const type =
      known?.level === 'untyped'
        ? (known.failure ?? (await reader.withVersion(first, known)))
        : (known ?? 'A manifest cannot name its type.');
    if (typeof type === 'string') {
      for (const id of ids) skip({ id, reason: type });
      return [];
    }
    const isListed = !type.observe.list && !type.child && scopeOf(first) === group;
    const listed = isListed ? await membersOf(`${group}/providers/${type.type}`, type) : [];
    const seen = new Set(listed?.map(({ id }) => idKey(id)));
    const missed = listed ? ids.filter((id) => !seen.has(idKey(id))) : [];
    return [
      ...(listed ?? []),
      ...(await flat(missed.map((id) => reader.get(asType(id, type), type, { absent: skip })))),
    ];
  }

  const groups = `/subscriptions/${search.subscription}/resourceGroups`;
  const names = new Map(search.groups.map((name) => [idKey(name), name]));
  const roots =
    names.size === 0
      ? ((await membersOf(groups, groupType)) ?? [])
      : await flat(
          Array.from(names.values(), (name) => reader.get(`${groups}/${name}`, groupType, { absent: fail })),
        );
  await Promise.all(roots.map(take));
  return inOrder(withoutNodeGroups(discovery));
}

/** The index spells a type in any case. */
const asType = (id: string, { type }: ResourceType) =>
  formatId({ scope: '', names: [], ...parseId(id), type });

const typeIn = (id: string) => parseId(id)?.type ?? '';

/** A node group normally says who manages it. One that does not is known by the cluster that names it. */
function withoutNodeGroups(discovery: Discovery): Discovery {
  const named = discovery.found.map(({ body }) => textAt(body, 'properties.nodeResourceGroup'));
  const nodeGroups = new Set(named.map(idKey));
  const isInside = ({ id }: { id: string }) => nodeGroups.has(idKey(groupNameOf(id)));
  const groups = discovery.found.filter((live) => isInside(live) && sameId(live.id, groupOf(live.id)));
  return {
    found: discovery.found.filter((live) => !isInside(live)),
    skipped: [
      ...discovery.skipped.filter((each) => !isInside(each) || sameId(each.id, groupOf(each.id))),
      ...groups.map(({ id }) => ({ id, reason: 'AKS manages it, for the nodes of a cluster.' })),
    ],
    unread: discovery.unread.filter((each) => !isInside(each)),
  };
}

function inOrder({ found, skipped, unread }: Discovery): Discovery {
  const byId = (a: { id: string }, b: { id: string }) => (idKey(a.id) < idKey(b.id) ? -1 : 1);
  return { found: found.toSorted(byId), skipped: skipped.toSorted(byId), unread: unread.toSorted(byId) };
}
