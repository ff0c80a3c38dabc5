import { app } from '@azure/functions';
import { eventQueue, messageForResourceEvent, queue, settings } from '../src/app/index.ts';

app.storageQueue('events', {
  queueName: eventQueue,
  connection: 'AzureWebJobsStorage',
  async handler(event) {
    const message = messageForResourceEvent(event, settings.AZURE_CLIENT_ID);
    if (message) await queue.send(message);
  },
});
