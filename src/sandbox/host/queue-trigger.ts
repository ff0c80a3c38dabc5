import { setTimeout as sleep } from 'node:timers/promises';
import { QueueServiceClient, type DequeuedMessageItem } from '@azure/storage-queue';
import { expandSettings, type QueueConfig, type Settings } from './config.ts';
import type { HostedFunction, Listener } from './function.ts';
import { messageOf } from './log.ts';
import { deliver, promptly, type QueueBinding } from './queue-message.ts';

const minPollingIntervalMs = 100;

/** Finds the function's queue. Nothing is sent to storage yet. */
export function bindQueue(target: HostedFunction, config: QueueConfig, settings: Settings): QueueBinding {
  const name = expandSettings(target.trigger.queueName ?? '', settings).toLowerCase();
  const service = connect(target, settings);
  return {
    target,
    config,
    queue: service.getQueueClient(name),
    poisonQueue: service.getQueueClient(`${name}-poison`),
    leaseSeconds: 30,
  };
}

function connect({ name, trigger }: HostedFunction, settings: Settings): QueueServiceClient {
  const { connection = '' } = trigger;
  const setting = connection === '' ? 'AzureWebJobsStorage' : connection;
  try {
    // The polling loop is the retry. The SDK's own would hold up `close` for minutes.
    return QueueServiceClient.fromConnectionString(settings[setting] ?? '', {
      retryOptions: { maxTries: 1 },
    });
  } catch (error) {
    throw new Error(`${name}: the local host needs a storage connection string in ${setting}.`, {
      cause: error,
    });
  }
}

/** Resolves once the queue exists, or once storage has been found to be down. */
export async function listenToQueue(binding: QueueBinding): Promise<Listener> {
  const { target, queue, config } = binding;
  const stop = new AbortController();
  const running = new Set<Promise<void>>();
  let health: 'unknown' | 'up' | 'down' = 'unknown';

  async function receive(): Promise<DequeuedMessageItem[]> {
    try {
      // Storage may come back from an outage empty.
      if (health !== 'up') await queue.createIfNotExists(promptly());
      const { receivedMessageItems } = await queue.receiveMessages({
        numberOfMessages: config.batchSize,
        visibilityTimeout: binding.leaseSeconds,
        ...promptly(),
      });
      if (health === 'down') target.log('information', `The queue ${queue.name} can be read again.`);
      health = 'up';
      return receivedMessageItems;
    } catch (error) {
      if (health !== 'down')
        target.log('warning', `Cannot read the queue ${queue.name}: ${messageOf(error)}`);
      health = 'down';
      return [];
    }
  }

  function start(message: DequeuedMessageItem): void {
    const delivery = deliver(binding, message)
      .catch((error: unknown) => {
        target.log('warning', `Message ${message.messageId} will come again: ${messageOf(error)}`);
      })
      .finally(() => running.delete(delivery));
    running.add(delivery);
  }

  async function poll(firstBatch: DequeuedMessageItem[]): Promise<void> {
    let intervalMs = minPollingIntervalMs;
    for (let batch = firstBatch; ; batch = await receive()) {
      batch.forEach(start);
      if (batch.length > 0) {
        intervalMs = minPollingIntervalMs;
        while (running.size > config.newBatchThreshold) await Promise.race(running);
      } else {
        await sleep(intervalMs, undefined, { signal: stop.signal }).catch(() => undefined);
        intervalMs = Math.max(minPollingIntervalMs, Math.min(intervalMs * 2, config.maxPollingIntervalMs));
      }
      if (stop.signal.aborted) return;
    }
  }

  const polling = poll(await receive());
  return {
    async close() {
      stop.abort();
      await polling;
      await Promise.all(running);
    },
  };
}
