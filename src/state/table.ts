import { randomUUID } from 'node:crypto';
import { odata, type TableClient, type TransactionAction } from '@azure/data-tables';
import pLimit from 'p-limit';
import type { Format, Stored, Table, Update } from '../reconcile/ports/store.ts';
import { orCreate, statusOf } from './account.ts';
import type { Blobs } from './blobs.ts';
import { unpack } from './format.ts';

/** A property holds 32,768 UTF-16 units. Anything longer goes to a blob. */
const LONGEST_INLINE = 30_000;
/** A batch holds 100 entities and 4 MiB, in which a character may take several bytes. */
const BATCH = { entities: 100, characters: 600_000 };
const CONCURRENT_WRITES = 8;

interface Entity {
  readonly partitionKey: string;
  readonly rowKey: string;
  readonly format: number;
  readonly deployment: string;
  /** Tells our own write from someone else's when its answer was lost. */
  readonly writeId: string;
  readonly marked?: true;
  readonly value?: string;
  readonly blob?: string;
}

/** The port's ETag also names the row's blob, so that the write which replaces the row can remove it. */
const packEtag = (etag: string, blob = '') => `${etag} ${blob}`;
function unpackEtag(packed: string | undefined) {
  const [etag, blob] = packed?.split(' ') ?? [];
  return { etag, blob: blob === '' ? undefined : blob };
}

const isConflict = (error: unknown) => [404, 409, 412].some((status) => status === statusOf(error));

export function createTable<T>(
  client: TableClient,
  blobs: Blobs,
  deployment: string,
  name: string,
  format: Format<T>,
): Table<T> {
  const partitionKey = `${deployment}.${name}`;
  const inTable = <R>(call: () => Promise<R>) => orCreate(call, () => client.createTable());

  async function read(key: string) {
    try {
      return await inTable(() => client.getEntity<Entity>(partitionKey, key));
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw error;
    }
  }

  async function open(entity: (Entity & { etag: string }) | undefined): Promise<Stored<T> | undefined> {
    if (!entity) return undefined;
    const value =
      entity.blob === undefined
        ? unpack(format, entity.format, entity.value ?? '')
        : await blobs.get(entity.blob, format);
    const age = entity.format < format.version && { isOutdated: true };
    if (value !== undefined)
      return { key: entity.rowKey, value, etag: packEtag(entity.etag, entity.blob), ...age };
    // The row was replaced, and its blob removed, between the two reads.
    const newer = await read(entity.rowKey);
    if (newer?.etag !== entity.etag) return open(newer);
    if (!format.isExpendable)
      throw new Error(
        `The blob ${entity.blob ?? ''} is missing from the storage account. Restore it, or delete the table to start afresh.`,
      );
    return (await remove({ key: entity.rowKey, etag: entity.etag }))
      ? undefined
      : open(await read(entity.rowKey));
  }

  async function entityFor({ key, value }: Update<T>): Promise<Entity> {
    const json = JSON.stringify(value);
    const common = {
      partitionKey,
      rowKey: key,
      format: format.version,
      deployment,
      writeId: randomUUID(),
      ...(format.isMarked?.(value) && { marked: true as const }),
    };
    if (json.length <= LONGEST_INLINE) return { ...common, value: json };
    const blob = `${name}/${key}/${common.writeId}`;
    await blobs.put(blob, json, format.version);
    return { ...common, blob };
  }

  const discard = (blob: string | undefined) => (blob === undefined ? undefined : blobs.remove(blob));

  async function write(update: Update<T>, entity: Entity): Promise<Stored<T> | undefined> {
    const before = unpackEtag(update.etag);
    const written = inTable(() =>
      before.etag === undefined
        ? client.createEntity(entity)
        : client.updateEntity(entity, 'Replace', { etag: before.etag }),
    );
    const result = await written.catch(async (error: unknown) => {
      if (!isConflict(error)) throw error;
      // The client repeats a request whose answer was lost, and then collides with itself.
      const current = await read(update.key);
      return current?.writeId === entity.writeId ? current : undefined;
    });
    await discard(result ? before.blob : entity.blob);
    return result && { key: update.key, value: update.value, etag: packEtag(result.etag ?? '', entity.blob) };
  }

  async function writeBatch(batch: readonly (readonly [Update<T>, Entity])[]): Promise<string[]> {
    const actions = batch.map(([update, entity]): TransactionAction => {
      const { etag } = unpackEtag(update.etag);
      return etag === undefined ? ['create', { ...entity }] : ['update', { ...entity }, 'Replace', { etag }];
    });
    try {
      await inTable(() => client.submitTransaction(actions));
      for (const [update] of batch) await discard(unpackEtag(update.etag).blob);
      return [];
    } catch (error) {
      if (!isConflict(error)) throw error;
      // One stale row fails a whole batch.
      const results = await pLimit(CONCURRENT_WRITES).map(batch, ([update, entity]) => write(update, entity));
      return batch.filter((_, position) => !results[position]).map(([{ key }]) => key);
    }
  }

  async function remove({ key, etag: packed }: Pick<Stored<T>, 'key' | 'etag'>): Promise<boolean> {
    const { etag, blob } = unpackEtag(packed);
    try {
      await client.deleteEntity(partitionKey, key, { etag });
    } catch (error) {
      if (!isConflict(error)) throw error;
      return statusOf(error) === 404;
    }
    await discard(blob);
    return true;
  }

  return {
    get: async (key) => open(await read(key)),

    list: ({ after = '', limit, isMarked } = {}) =>
      inTable(async () => {
        const rows: Stored<T>[] = [];
        const range = odata`PartitionKey eq ${partitionKey} and RowKey gt ${after}`;
        // A row of an older format has no mark, whatever it holds.
        const filter = isMarked ? `${range} and (marked eq true or format ne ${format.version})` : range;
        for await (const entity of client.listEntities<Entity>({ queryOptions: { filter } })) {
          const row = await open(entity);
          if (row && (!isMarked || format.isMarked?.(row.value))) rows.push(row);
          if (rows.length === limit) break;
        }
        return rows;
      }),

    put: async (update) => write(update, await entityFor(update)),

    async putAll(updates) {
      const limit = pLimit(CONCURRENT_WRITES);
      const entities = await limit.map(updates, async (update) => [update, await entityFor(update)] as const);
      return (
        await limit.map(
          inBatches(entities, ([, { value = '' }]) => value.length),
          writeBatch,
        )
      ).flat();
    },

    remove,
  };
}

function inBatches<T>(items: readonly T[], sizeOf: (item: T) => number): T[][] {
  const batches: T[][] = [];
  let size = 0;
  for (const item of items) {
    const last = batches.at(-1);
    size += sizeOf(item);
    if (last && last.length < BATCH.entities && size <= BATCH.characters) {
      last.push(item);
    } else {
      batches.push([item]);
      size = sizeOf(item);
    }
  }
  return batches;
}
