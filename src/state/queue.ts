import { memoize } from '../core/memoize.ts';
import type { Queue } from '../reconcile/ports/queue.ts';
import { orCreate, RETRIES, type StorageAccount } from './account.ts';

/** Apart, so that neither a thousand steps nor a hundred previews hold up a new commit or a status. */
export const queueNames = (deployment: string) => ({
  control: `${deployment}-control`,
  steps: `${deployment}-steps`,
  pulls: `${deployment}-pulls`,
});

/** Event Grid writes to this one. */
export const eventQueueName = (deployment: string) => `${deployment}-events`;

export function createQueue(account: StorageAccount, deployment: string): Queue {
  const service = memoize(async () => {
    const { QueueServiceClient } = await import('@azure/storage-queue');
    const options = { retryOptions: RETRIES };
    return 'connectionString' in account
      ? QueueServiceClient.fromConnectionString(account.connectionString, options)
      : new QueueServiceClient(account.queue, account.credential, options);
  });
  const names = queueNames(deployment);

  return {
    async send(message, delaySeconds = 0) {
      const name =
        message.type === 'step'
          ? names.steps
          : message.type.startsWith('preview')
            ? names.pulls
            : names.control;
      const queue = (await service()).getQueueClient(name);
      // The Functions host expects base64, and the client does not encode.
      const text = Buffer.from(JSON.stringify(message)).toString('base64');
      await orCreate(
        () => queue.sendMessage(text, { visibilityTimeout: delaySeconds }),
        () => queue.createIfNotExists(),
      );
    },
  };
}
