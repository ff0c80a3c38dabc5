import { app } from '@azure/functions';
import { queue, resyncBody, withBody } from '../src/app/index.ts';

app.http('resync', {
  methods: ['POST'],
  authLevel: 'function',
  handler: (request) =>
    withBody(request, resyncBody, async (body) => {
      const requestedAt = new Date().toISOString();
      await queue.send({ type: 'sync', cause: 'resync', ...body });
      return { status: 202, jsonBody: { queued: true, requestedAt } };
    }),
});
