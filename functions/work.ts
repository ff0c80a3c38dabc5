import { app } from '@azure/functions';
import { engine, logTo, queueMessage, queues } from '../src/app/index.ts';

for (const [name, queueName] of Object.entries(queues)) {
  app.storageQueue(name, {
    queueName,
    connection: 'AzureWebJobsStorage',
    handler: async (message, invocation) =>
      (await engine()).handle(queueMessage.parse(message), logTo(invocation)),
  });
}
