import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { QueueClient } from '@azure/storage-queue';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { deliver } from '../../../src/sandbox/host/queue-message.ts';
import { bundleApp, gate, patiently } from './support.ts';
import { borrowStorage } from '../../support/storage.ts';

let azurite;
beforeAll(async () => void (azurite = await borrowStorage()));
afterAll(() => azurite.close());

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64');
const lengthOf = async (queue) => (await queue.getProperties()).approximateMessagesCount;
const textsIn = async (queue) =>
  (await queue.exists()) ? (await queue.peekMessages()).peekedMessageItems.map((m) => m.messageText) : [];

async function worker(handler, queues = {}, storage = azurite.connectionString) {
  const name = `q${randomUUID()}`;
  const start = await bundleApp(
    `app.storageQueue('work', { queueName: '%QUEUE%', connection: 'STORAGE', handler: probe.handler });`,
    {
      probe: { handler },
      settings: { QUEUE: name, STORAGE: storage },
      hostJson: { extensions: { queues: { maxPollingInterval: '00:00:00.1', ...queues } } },
    },
  );
  const client = (queueName) => new QueueClient(azurite.connectionString, queueName);
  return { start, queue: client(name), poison: client(`${name}-poison`) };
}

test('the queue is created, and its JSON reaches the handler parsed and is then deleted', async () => {
  const handler = vi.fn();
  const { start, queue } = await worker(handler);
  await start();

  await queue.sendMessage(encode({ key: 'größe' }));

  await expect.poll(() => lengthOf(queue), patiently).toBe(0);
  expect(handler.mock.calls.map(([message]) => message)).toEqual([{ key: 'größe' }]);
});

test('a failing message is tried maxDequeueCount times, then moved to the poison queue', async () => {
  const tries = [];
  const fail = (_, context) => {
    tries.push(context.triggerMetadata.dequeueCount);
    throw new Error('no');
  };
  const { start, queue, poison } = await worker(fail, { maxDequeueCount: 3 });
  await start();

  await queue.sendMessage(encode('bad'));

  await expect.poll(() => lengthOf(queue), patiently).toBe(0);
  expect(await textsIn(poison)).toEqual([encode('bad')]);
  expect(tries).toEqual([1, 2, 3]);
});

test('a failed message stays hidden for visibilityTimeout', async () => {
  const fail = vi.fn().mockRejectedValue(new Error('no'));
  const { start, queue } = await worker(fail, { visibilityTimeout: '01:00:00' });
  const host = await start();

  await queue.sendMessage(encode('later'));
  await expect.poll(() => fail, patiently).toHaveBeenCalled();
  await host.close();

  expect([await lengthOf(queue), await textsIn(queue)]).toEqual([1, []]);
});

test('a message that is not base64 goes to the poison queue unseen', async () => {
  const handler = vi.fn();
  const { start, queue, poison } = await worker(handler);
  await start();

  await queue.sendMessage('{"plain":true}');

  await expect.poll(() => textsIn(poison), patiently).toEqual(['{"plain":true}']);
  expect(handler).not.toHaveBeenCalled();
});

test('a message whose tries were used up by hosts that died goes to the poison queue unseen', async () => {
  const handler = vi.fn();
  const { start, queue, poison } = await worker(handler, { maxDequeueCount: 1 });
  await queue.create();
  await queue.sendMessage(encode('fatal'));
  await queue.receiveMessages({ visibilityTimeout: 1 });

  await start();

  await expect.poll(() => textsIn(poison), patiently).toEqual([encode('fatal')]);
  expect(handler).not.toHaveBeenCalled();
});

test('batchSize plus newBatchThreshold messages run at once, and closing lets them end', async () => {
  const exit = gate();
  const handler = vi.fn(() => exit.opened);
  const { start, queue } = await worker(handler, { batchSize: 2, newBatchThreshold: 2 });
  await queue.create();
  for (let index = 0; index < 7; index++) await queue.sendMessage(encode(index));
  const host = await start();
  await expect.poll(() => handler, patiently).toHaveBeenCalledTimes(4);

  const closed = host.close();
  exit.open();
  await closed;

  expect(handler).toHaveBeenCalledTimes(4);
  expect(await lengthOf(queue)).toBe(3);
});

test('a message stays hidden for as long as its handler runs', async () => {
  const { queue } = await worker(vi.fn());
  await queue.create();
  await queue.sendMessage(encode('slow'));
  const [message] = (await queue.receiveMessages({ visibilityTimeout: 3 })).receivedMessageItems;
  const renewals = vi.spyOn(queue, 'updateMessage');
  let visibleMeanwhile;
  const invoke = async () => {
    await vi.waitUntil(() => renewals.mock.calls.length > 3, patiently);
    visibleMeanwhile = await textsIn(queue);
    return { outcome: 'returned' };
  };

  const config = { messageEncoding: 'base64', maxDequeueCount: 5 };
  await deliver({ target: { invoke, log: vi.fn() }, queue, config, leaseSeconds: 3 }, message);

  expect(visibleMeanwhile).toEqual([]);
  expect(await lengthOf(queue)).toBe(0);
});

test('the host starts while storage is down, says so once, and works when it is back', async () => {
  const { port } = new URL(/QueueEndpoint=([^;]+)/.exec(azurite.connectionString)[1]);
  let refusals = 0;
  const relay = createServer((socket) => {
    if (++refusals <= 3) socket.destroy();
    else pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {});
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close());
  const handler = vi.fn();
  const storage = azurite.connectionString.replace(`:${port}/`, `:${relay.address().port}/`);
  const { start, queue } = await worker(handler, {}, storage);

  const { logs } = await start();
  await expect.poll(() => queue.exists(), patiently).toBe(true);
  await queue.sendMessage(encode('after'));

  await expect.poll(() => handler, patiently).toHaveBeenCalled();
  expect(logs.map(({ level }) => level)).toEqual(['warning', 'information']);
});
