import { isUtf8 } from 'node:buffer';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DequeuedMessageItem, QueueClient } from '@azure/storage-queue';
import type { QueueConfig } from './config.ts';
import type { HostedFunction } from './function.ts';
import { messageOf } from './log.ts';

export interface QueueBinding {
  readonly target: HostedFunction;
  readonly queue: QueueClient;
  readonly poisonQueue: QueueClient;
  readonly config: QueueConfig;
  /** How long a message stays hidden unless renewed: the time in which a dead host's work returns. */
  readonly leaseSeconds: number;
}

const base64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

/** Options for one storage call. A service that hangs must not hang the host. */
export const promptly = () => ({ abortSignal: AbortSignal.timeout(10_000) });

/** Runs the function on one message, then deletes the message, delays it or moves it to poison. */
export async function deliver(binding: QueueBinding, message: DequeuedMessageItem): Promise<void> {
  const { target, queue, config } = binding;
  const { messageId, dequeueCount } = message;

  const text = decode(message.messageText, config.messageEncoding);
  if (text === undefined) return poison(binding, message, 'it is not text in base64');
  // Every earlier try took its host down with it.
  if (dequeueCount > config.maxDequeueCount) return poison(binding, message, 'its tries are used up');

  const stopRenewing = keepHidden(binding, message);
  const { outcome } = await target.invoke({ string: text }, triggerMetadata(message, text));
  const popReceipt = await stopRenewing();

  if (outcome === 'returned') {
    await queue.deleteMessage(messageId, popReceipt, promptly());
  } else if (dequeueCount >= config.maxDequeueCount) {
    await poison(binding, { ...message, popReceipt }, `it failed ${dequeueCount} times`);
  } else {
    const delaySeconds = Math.ceil(config.visibilityTimeoutMs / 1000);
    await queue.updateMessage(messageId, popReceipt, message.messageText, delaySeconds, promptly());
  }
}

function decode(text: string, encoding: QueueConfig['messageEncoding']): string | undefined {
  if (encoding === 'none') return text;
  const bytes = Buffer.from(text, 'base64');
  return base64.test(text) && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** Keeps the message invisible until the returned function is called, which gives the receipt that is then valid. */
function keepHidden(binding: QueueBinding, message: DequeuedMessageItem): () => Promise<string> {
  const { target, queue, leaseSeconds } = binding;
  const { messageId, messageText } = message;
  const stop = new AbortController();
  const isDue = () => sleep((leaseSeconds * 1000) / 3, true, { signal: stop.signal }).catch(() => false);

  async function renew(): Promise<string> {
    let { popReceipt } = message;
    while (await isDue()) {
      try {
        const renewed = await queue.updateMessage(
          messageId,
          popReceipt,
          messageText,
          leaseSeconds,
          promptly(),
        );
        popReceipt = renewed.popReceipt ?? popReceipt;
      } catch (error) {
        target.log('warning', `Message ${messageId} could not be kept hidden: ${messageOf(error)}`);
      }
    }
    return popReceipt;
  }

  const receipt = renew();
  return () => {
    stop.abort();
    return receipt;
  };
}

async function poison(binding: QueueBinding, message: DequeuedMessageItem, reason: string): Promise<void> {
  const { target, queue, poisonQueue } = binding;
  // Copied before it is deleted, so that a crash in between cannot lose it.
  await poisonQueue.createIfNotExists(promptly());
  await poisonQueue.sendMessage(message.messageText, promptly());
  await queue.deleteMessage(message.messageId, message.popReceipt, promptly());
  target.log('error', `Message ${message.messageId} went to ${poisonQueue.name}: ${reason}.`);
}

function triggerMetadata(message: DequeuedMessageItem, text: string) {
  return {
    QueueTrigger: { string: text },
    Id: { string: message.messageId },
    PopReceipt: { string: message.popReceipt },
    DequeueCount: { int: message.dequeueCount },
    InsertionTime: { string: message.insertedOn.toISOString() },
    ExpirationTime: { string: message.expiresOn.toISOString() },
    NextVisibleTime: { string: message.nextVisibleOn.toISOString() },
  };
}
