import pLimit from 'p-limit';
import { idKey, nameOf, subscriptionOf, collectionOf } from '../core/id.ts';
import { asList, asText, sameText, textAt, valueAt, type JsonObject } from '../core/json/value.ts';
import { bodyOf } from '../core/live-result.ts';
import { memoize } from '../core/memoize.ts';
import type { ResourceType } from '../core/resource-type.ts';
import type { ArmReader } from '../reconcile/ports/arm.ts';
import type { Live, Omission } from '../manifest/export/live.ts';

const CONCURRENT_READS = 8;
const PROVIDERS_API_VERSION = '2025-04-01';

type Note = (omission: Omission) => void;

/** What to do about each answer that holds no resource. Any other failure means that something may be missed. */
export interface Otherwise {
  readonly absent?: Note;
  readonly refused?: Note;
}

export type Reader = ReturnType<typeof createReader>;

export const flat = async <T>(lists: readonly Promise<readonly T[]>[]) => (await Promise.all(lists)).flat();

/** Azure answers with ids in any case, so they are spelt from what was asked for. */
export function liveIn(collection: string, resourceType: ResourceType, body: JsonObject, asked = ''): Live {
  const name = nameOf(asText(body.id) || asText(body.name));
  const id = `${collection}/${asked === '' || sameText(name, asked) ? name : asked}`;
  return { id, kind: resourceType.name, resourceType, body };
}

/** Reads a few things at a time, and tells `unread` of each failure. */
export function createReader(
  arm: ArmReader,
  unread: Note,
  onProgress?: (done: number, total: number) => void,
) {
  const limit = pLimit(CONCURRENT_READS);
  const readProvider = memoize((path: string) => counted(() => arm.get(path, PROVIDERS_API_VERSION)), idKey);
  let [done, total] = [0, 0];
  async function counted<T>(read: () => Promise<T>): Promise<T> {
    total++;
    const answer = await limit(read);
    onProgress?.(++done, total);
    return answer;
  }

  async function get(id: string, type: ResourceType, { absent, refused = unread }: Otherwise = {}) {
    const reading = await counted(() => arm.get(id, type.apiVersion));
    if (reading.status === 'found') return [liveIn(collectionOf(id), type, reading.body, nameOf(id))];
    if (reading.status === 'unknown') (reading.isRefused ? refused : unread)({ id, reason: reading.reason });
    else absent?.({ id, reason: 'It does not exist. Check the name, and AZURE_SUBSCRIPTION_ID.' });
    return [];
  }

  async function list(id: string, type: ResourceType, otherwise: Otherwise = {}, filter?: string) {
    const { absent = unread, refused = unread } = otherwise;
    const listing = await counted(() => arm.list(id, type.apiVersion, undefined, filter));
    if (listing.status === 'listed') return listing.items;
    if (listing.status === 'unknown') (listing.isRefused ? refused : unread)({ id, reason: listing.reason });
    else if (listing.status === 'absent') absent({ id, reason: 'It went while it was being read.' });
    else unread({ id, reason: 'Its list has no end.' });
    return undefined;
  }

  /** A type without a schema, at its newest stable version. Or else why it has none. */
  async function withVersion(id: string, type: ResourceType): Promise<ResourceType | string> {
    const [namespace = '', ...levels] = type.type.split('/');
    const provider = await readProvider(`${subscriptionOf(id)}/providers/${namespace}`);
    if (provider.status === 'unknown')
      return `No schema gives its API version, and the subscription could not be asked for one. ${provider.reason}`;
    const entry = asList(bodyOf(provider)?.resourceTypes).find((each) =>
      sameText(textAt(each, 'resourceType'), levels.join('/')),
    );
    const versions = asList(valueAt(entry, 'apiVersions')).map(asText).sort();
    const apiVersion = versions.findLast((version) => /^\d{4}-\d\d-\d\d$/.test(version));
    if (apiVersion !== undefined) return { ...type, apiVersion };
    const wayOut = `Write its manifest by hand, as ${type.type}@${versions.at(-1) ?? '<version>'}.`;
    return `Azure lists no stable API version of its type. ${wayOut}`;
  }

  return { get, list, withVersion };
}
