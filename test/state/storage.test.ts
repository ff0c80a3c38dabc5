import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';
import { TableClient } from '@azure/data-tables';
import { ContainerClient } from '@azure/storage-blob';
import { QueueClient } from '@azure/storage-queue';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createQueue } from '../../src/state/queue.ts';
import { createStore } from '../../src/state/store.ts';
import { createMemoryStore } from '../support/memory-store.ts';
import { describeStore, large } from '../support/store-contract.ts';
import { borrowStorage } from '../support/storage.ts';

let account, deployment;

beforeAll(async () => {
  account = await borrowStorage();
});
afterAll(() => account?.close());
beforeEach(() => {
  deployment = randomUUID();
});

describeStore('the store in memory', createMemoryStore);
describeStore('the store in Azure Storage', () => createStore(account, deployment));

describe('in the storage account', () => {
  const container = () => new ContainerClient(account.connectionString, 'trueup');
  const things = (name = deployment) => createStore(account, name).table('things');
  const create = (table, value) => table.put({ key: 'a', value, etag: undefined });

  async function blobs() {
    const names = [];
    for await (const { name } of container().listBlobsFlat({ prefix: `${deployment}/` })) names.push(name);
    return names;
  }

  test('a large row has one blob however it is written, and none once it is small or gone', async () => {
    const table = things();
    const first = await create(table, large(1));
    const second = await table.put({ ...first, value: large(2) });
    await table.put({ ...first, value: large('lost') });
    await table.putAll([{ ...first, value: large('lost') }]);
    await table.putAll([{ ...second, value: large(3) }]);
    expect(await blobs()).toHaveLength(1);

    const small = await table.put({ ...(await table.get('a')), value: 'small' });
    expect(await blobs()).toEqual([]);
    await table.remove(await table.put({ ...small, value: large(4) }));
    expect(await blobs()).toEqual([]);
  });

  test('a write goes through on a connection that storage has closed while the process was busy', async () => {
    const table = things();
    const row = await create(table, 1);
    const broken = Object.assign(new Error('write EPIPE'), { code: 'EPIPE' });
    const write = vi
      .spyOn(Socket.prototype, '_writeGeneric')
      .mockImplementationOnce((...values) => values.at(-1)(broken));
    onTestFinished(() => write.mockRestore());
    expect(await table.put({ ...row, value: 2 })).toMatchObject({ value: 2 });
    expect(write.mock.calls.length).toBeGreaterThan(1);
  });

  test('a row whose blob was deleted is an error, never an absent row', async () => {
    await create(things(), large(1));
    await container().deleteBlob((await blobs())[0]);
    await expect(things().list()).rejects.toThrow('is missing');
  });

  test('an expendable row whose blob was deleted is dropped, and can be written anew', async () => {
    const table = createStore(account, deployment).table('things', { version: 1, isExpendable: true });
    await create(table, large(1));
    await container().deleteBlob((await blobs())[0]);
    expect(await table.list()).toEqual([]);
    expect(await create(table, 'new')).toMatchObject({ value: 'new' });
  });

  test('deployments are kept apart, also when one name begins with the other', async () => {
    await create(things(), large(1));
    await createStore(account, deployment).archive('snapshots').put('a', 1);
    const other = `${deployment}-2`;

    expect(await things(other).list()).toEqual([]);
    expect(await createStore(account, other).archive('snapshots').get('a')).toBeUndefined();
    await things(other).remove(await create(things(other), large(2)));
    expect((await things().get('a')).value.mark).toBe(1);
  });

  test.each([
    ['small', 1],
    ['large', large(1)],
  ])('a %s row of an older format is upgraded, and one of a newer format is refused', async (_, value) => {
    await create(things(), value);
    const format = { version: 2, upgrade: (old, from) => ({ old, from }) };
    const newer = createStore(account, deployment).table('things', format);
    const row = await newer.get('a');
    expect(row.value).toEqual({ old: value, from: 1 });

    await newer.put(row);
    expect((await newer.list())[0].value).toEqual(row.value);
    await expect(things().get('a')).rejects.toThrow('Deploy the newer release');
    await expect(things().list()).rejects.toThrow('Deploy the newer release');
  });

  test.each([
    ['reads', async (table) => expect([await table.get('a'), await table.list()]).toEqual([undefined, []])],
    ['writes', async (table) => expect(await create(table, large(2))).toBeDefined()],
    ['writes a batch', async (table) => expect(await table.putAll([{ key: 'b', value: 1 }])).toEqual([])],
    ['loses a race', async (table, old) => expect(await table.put({ ...old, value: 2 })).toBeUndefined()],
    ['removes', async (table, old) => expect(await table.remove(old)).toBe(true)],
  ])('after the table and the container are deleted under it, it %s and goes on', async (_, use) => {
    const table = things();
    const old = await create(table, large(1));
    const options = { allowInsecureConnection: true };
    await TableClient.fromConnectionString(account.connectionString, 'trueup', options).deleteTable();
    await container().delete();

    await use(table, old);
    await table.put({ key: 'c', value: large(3) });
    expect((await table.get('c')).value.mark).toBe(3);
  });

  test('an archived value of a newer format is refused', async () => {
    const archive = createStore(account, deployment).archive('snapshots');
    await archive.put('a', 1);
    await container()
      .getBlobClient((await blobs())[0])
      .setMetadata({ format: String(2) });

    await expect(archive.get('a')).rejects.toThrow('Deploy the newer release');
  });
});

describe('the queue', () => {
  const client = (name) => new QueueClient(account.connectionString, `${deployment}-${name}`);
  const visible = async (name) =>
    (await client(name).peekMessages({ numberOfMessages: 32 })).peekedMessageItems.map(({ messageText }) =>
      JSON.parse(Buffer.from(messageText, 'base64').toString()),
    );
  const step = { type: 'step', key: 'a' };

  test('sends base64 JSON, and keeps steps out of the way of syncs', async () => {
    const sync = { type: 'sync', cause: 'resync', resources: ['Subnet/<größe>'] };
    const queue = createQueue(account, deployment);
    await Promise.all([queue.send(sync), queue.send(step), queue.send(step)]);

    expect([await visible('control'), await visible('steps')]).toEqual([[sync], [step, step]]);
  });

  test('hides a delayed message until its delay has passed', async () => {
    const queue = createQueue(account, deployment);
    await queue.send({ ...step, key: 'tomorrow' }, 24 * 3600);
    await queue.send(step, 1);

    await expect.poll(() => visible('steps'), { timeout: 30_000 }).toEqual([step]);
    expect((await client('steps').getProperties()).approximateMessagesCount).toBe(2);
  });

  test('makes a deleted queue again', async () => {
    const queue = createQueue(account, deployment);
    await queue.send(step);
    await client('steps').delete();
    await queue.send(step);

    expect(await visible('steps')).toEqual([step]);
  });
});
