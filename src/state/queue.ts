import { memoize } from '../core/memoize.ts';
import { isForPulls, type Message, type Queue } from '../reconcile/ports/queue.ts';
import { orCreate, RETRIES, statusOf, type StorageAccount } from './account.ts';

/** Apart, so that neither a thousand steps nor a hundred previews hold up a new commit or a status. */
export const queueNames = (deployment: string) => ({
  control: `${deployment}-control`,
  steps: `${deployment}-steps`,
  pulls: `${deployment}-pulls`,
});

/** Event Grid writes to this one. */
export const eventQueueName = (deployment: string) => `${deployment}-events`;

/** Any queue of the account, by its name. */
export function openQueues(account: StorageAccount) {
  const service = memoize(async () => {
    const { QueueServiceClient } = await import('@azure/storage-queue');
    const options = { retryOptions: RETRIES };
    return 'connectionString' in account
      ? QueueServiceClient.fromConnectionString(account.connectionString, options)
      : new QueueServiceClient(account.queue, account.credential, options);
  });

  return {
    async send(name: string, message: Message, delaySeconds = 0): Promise<void> {
      const queue = (await service()).getQueueClient(name);
      // The Functions host expects base64, and the client does not encode.
      const text = Buffer.from(JSON.stringify(message)).toString('base64');
      await orCreate(
        () => queue.sendMessage(text, { visibilityTimeout: delaySeconds }),
        () => queue.createIfNotExists(),
      );
    },
    async count(name: string): Promise<number> {
      try {
        return (await (await service()).getQueueClient(name).getProperties()).approximateMessagesCount ?? 0;
      } catch (error) {
        if (statusOf(error) === 404) return 0;
        throw error;
      }
    },
  };
}

export function createQueue(account: StorageAccount, deployment: string): Queue {
  const [queues, names] = [openQueues(account), queueNames(deployment)];
  const nameFor = ({ type }: Message) =>
    type === 'step' ? names.steps : isForPulls(type) ? names.pulls : names.control;
  return { send: (message, delaySeconds) => queues.send(nameFor(message), message, delaySeconds) };
}
