import { setTimeout as sleep } from 'node:timers/promises';
import { app } from '@azure/functions';
import { openDeliveries } from '../src/app/deliveries.ts';
import {
  firstLineOf,
  loadSettings,
  logTo,
  messageFor,
  pushesIn,
  queue,
  readDelivery,
  refusal,
} from '../src/app/index.ts';

/** The Git host waits ten seconds, and the record is only for `trueup doctor`. */
const RECORD_WITHIN_MS = 500;

let deliveries: ReturnType<typeof openDeliveries> | undefined;

app.http('webhook', {
  methods: ['POST'],
  authLevel: 'anonymous',
  async handler(request, invocation) {
    const settings = await loadSettings();
    const delivery = { headers: request.headers, body: new Uint8Array(await request.arrayBuffer()) };
    const webhook = readDelivery(delivery, settings);
    const event = webhook.outcome === 'accepted' ? webhook.event : undefined;
    const message = event && messageFor(event, settings.TRUEUP_BRANCH);
    const pushes = event ? pushesIn(event, settings.TRUEUP_BRANCH) : [];
    try {
      if (message) await Promise.all([message, ...pushes].map((each) => queue.send(each)));
    } catch (error) {
      logTo(invocation)('error', `A webhook could not be queued: ${firstLineOf(error)}`);
      // Azure DevOps sends it again after a 503. After a 500 it suspends the subscription.
      return refusal(503, 'The event could not be queued.');
    }

    deliveries ??= openDeliveries(settings);
    await Promise.race([
      deliveries.record(webhook).catch(() => invocation.warn('The delivery was not recorded.')),
      sleep(RECORD_WITHIN_MS, undefined, { ref: false }),
    ]);
    if (webhook.outcome === 'unauthorized')
      return refusal(401, 'The signature or secret does not match TRUEUP_WEBHOOK_SECRET.');
    if (webhook.outcome === 'malformed') return refusal(400, webhook.reason);
    return { status: 202, jsonBody: { queued: message !== undefined } };
  },
});
