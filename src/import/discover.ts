import pLimit from 'p-limit';
import { groupNameOf, groupOf, idKey, nameOf, sameId } from '../core/id.ts';
import { asText, textAt, type JsonObject } from '../core/json/value.ts';
import type { Catalog, ResourceType } from '../core/resource-type.ts';
import { childrenIn } from '../core/schema/inline.ts';
import type { Live, Omission } from './live.ts';
import { isSafeName } from '../manifest/values/names.ts';
import type { Arm } from '../reconcile/ports/arm.ts';
import { comesWithParent, whyNotOurs } from './managed.ts';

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

const CONCURRENT_READS = 8;
const UNWRITABLE_NAME = 'A manifest cannot hold its name.';

/** Reads all that people have made in some resource groups. It goes on past a failure, and reports it. */
export async function discover(catalog: Catalog, arm: Arm, search: Search): Promise<Discovery> {
  const groupType = catalog.typeOf({ kind: 'ResourceGroup' });
  const discovery: Discovery = { found: [], skipped: [], unread: [] };
  const reader = createReader(arm, search, discovery.unread);
  const skip = (id: string, reason: string) => void discovery.skipped.push({ id, reason });

  async function take(live: Live): Promise<void> {
    if (comesWithParent(live)) return;
    const reason = isSafeName(nameOf(live.id)) ? whyNotOurs(live) : UNWRITABLE_NAME;
    if (reason !== undefined) {
      skip(live.id, reason);
      return;
    }
    discovery.found.push(live);
    const below = live.resourceType === groupType ? await contentsOf(live.id) : await childrenOf(live);
    await Promise.all(below.map(take));
  }

  async function membersOf(collection: string, type: ResourceType): Promise<Live[] | undefined> {
    const items = await reader.list(collection, type);
    return items?.map((body) => liveIn(collection, type, nameIn(body), body));
  }

  async function childrenOf(parent: Live): Promise<Live[]> {
    const children = catalog.childrenOf(parent.resourceType).map(async (type) => {
      const [collection, inline] = [`${parent.id}/${nameOf(type.type)}`, type.child?.inline];
      if (!inline) return (await membersOf(collection, type)) ?? [];
      return childrenIn(inline, parent.body).map((body) => liveIn(collection, type, asText(body.name), body));
    });
    return (await Promise.all(children)).flat().map((child) => ({ ...child, parent: parent.body }));
  }

  /** The group's index names everything in it, but holds no properties: those come from one list a kind. */
  async function contentsOf(group: string): Promise<Live[]> {
    const ids = ((await reader.list(`${group}/resources`, groupType)) ?? []).map(({ id }) => asText(id));
    for (const id of ids) if (!catalog.findById(id)) skip(id, 'trueup has no kind for its type.');
    const types = new Set(ids.flatMap((id) => catalog.findById(id) ?? []).filter(({ child }) => !child));

    const members = [...types].map(async (type) => {
      const collection = `${group}/providers/${type.type}`;
      const listed = await membersOf(collection, type);
      if (!listed) return [];
      const seen = new Set(listed.map(({ id }) => idKey(id)));
      const missed = ids.filter((id) => catalog.findById(id) === type && !seen.has(idKey(id)));
      const rest = missed.map((id) => reader.get(`${collection}/${nameOf(id)}`, type, skip));
      return [...listed, ...(await Promise.all(rest)).flat()];
    });
    return (await Promise.all(members)).flat();
  }

  const groups = `/subscriptions/${search.subscription}/resourceGroups`;
  const names = new Map(search.groups.map((name) => [idKey(name), name]));
  const fail = (id: string, reason: string) => void discovery.unread.push({ id, reason });
  const roots =
    names.size === 0
      ? ((await membersOf(groups, groupType)) ?? [])
      : (
          await Promise.all(
            [...names.values()].map((name) => reader.get(`${groups}/${name}`, groupType, fail)),
          )
        ).flat();
  await Promise.all(roots.map(take));
  return inOrder(withoutNodeGroups(discovery));
}

const nameIn = (body: JsonObject) => nameOf(asText(body.id) || asText(body.name));

/** Azure answers with ids in any case, so they are spelt from what was asked for. */
const liveIn = (collection: string, resourceType: ResourceType, name: string, body: JsonObject): Live => ({
  id: `${collection}/${name}`,
  kind: resourceType.name,
  resourceType,
  body,
});

function createReader(arm: Arm, { onProgress }: Search, unread: Omission[]) {
  const limit = pLimit(CONCURRENT_READS);
  let [done, total] = [0, 0];
  async function counted<T>(read: () => Promise<T>): Promise<T> {
    total++;
    const answer = await limit(read);
    onProgress?.(++done, total);
    return answer;
  }

  return {
    async get(
      id: string,
      type: ResourceType,
      onAbsent: (id: string, reason: string) => void,
    ): Promise<Live[]> {
      const reading = await counted(() => arm.get(id, type.apiVersion));
      if (reading.status === 'found') {
        const name = nameIn(reading.body) || nameOf(id);
        return [liveIn(id.slice(0, id.lastIndexOf('/')), type, name, reading.body)];
      }
      if (reading.status === 'unknown') unread.push({ id, reason: reading.reason });
      else onAbsent(id, 'It does not exist. Check the name, and AZURE_SUBSCRIPTION_ID.');
      return [];
    },

    async list(collection: string, type: ResourceType): Promise<readonly JsonObject[] | undefined> {
      const listing = await counted(() => arm.list(collection, type.apiVersion));
      if (listing.status === 'listed') return listing.items;
      const reason = listing.status === 'unknown' ? listing.reason : 'It went while it was being read.';
      unread.push({ id: collection, reason });
      return undefined;
    },
  };
}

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
