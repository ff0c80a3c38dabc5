import { app } from '@azure/functions';
import { engine, logTo, queueMessage, queues } from '../src/app/index.ts';

for (const [name, queueName] of Object.entries(queues)) {
  app.storageQueue(name, {
    queueName,
    connection: 'AzureWebJobsStorage',
    async handler(message, invocation) {
      await (await engine()).handle(queueMessage.parse(message), logTo(invocation));
    },
  });
}
