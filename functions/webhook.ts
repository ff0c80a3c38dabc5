import { app } from '@azure/functions';
import { queue, readWebhook, refusal, settings } from '../src/app/index.ts';

app.http('webhook', {
  methods: ['POST'],
  authLevel: 'anonymous',
  async handler(request) {
    const body = new Uint8Array(await request.arrayBuffer());
    const webhook = await readWebhook({ headers: request.headers, body }, settings.TRUEUP_WEBHOOK_SECRET);
    if (webhook.outcome === 'unauthorized')
      return refusal(401, 'The signature does not match TRUEUP_WEBHOOK_SECRET.');
    if (webhook.outcome === 'malformed') return refusal(400, webhook.reason);

    // The event only says "look". The branch's tip is the truth, so order and repeats do not matter.
    const { event } = webhook;
    const queued = event.type === 'push' && event.ref === `refs/heads/${settings.TRUEUP_BRANCH}`;
    if (queued) await queue.send({ type: 'sync', cause: 'webhook' });
    return { status: 202, jsonBody: { queued } };
  },
});
