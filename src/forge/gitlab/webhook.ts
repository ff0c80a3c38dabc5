import { createHmac } from 'node:crypto';
import type {
  WebhookMergeRequestNoteEventSchema,
  WebhookPipelineEventSchema,
  WebhookPushEventSchema,
} from '@gitbeaker/rest';
import { z } from 'zod';
import type { Fields } from '../shapes.ts';
import { mayChangeCommands, pullNumber, pushEvent, type WebhookFormat } from '../webhook.ts';

const mergeRequest = z.object({ iid: pullNumber });
const push = z.looseObject({ ref: z.string() } satisfies Fields<WebhookPushEventSchema>);
const note = z.object({
  object_attributes: z.object({ note: z.string(), action: z.string().optional() }),
  merge_request: mergeRequest.nullish(),
} satisfies Fields<WebhookMergeRequestNoteEventSchema>);
const pipeline = z.object({
  object_attributes: z.object({
    ref: z.string(),
    tag: z.boolean().optional(),
    status: z.string(),
    source: z.string().optional(),
  }),
  merge_request: mergeRequest.nullish(),
} satisfies Fields<WebhookPipelineEventSchema>);

const SIGNING_PREFIX = 'whsec_';
const MOST_SKEW_SECONDS = 300;

/** The secret comes as it is, in `X-Gitlab-Token`. One that starts with `whsec_` may sign the delivery instead. */
export const webhooks: WebhookFormat = {
  isFromHost: ({ headers }) => !!headers.get('x-gitlab-event'),
  offered({ headers }) {
    const isRecent =
      Math.abs(Date.now() / 1000 - Number(headers.get('webhook-timestamp'))) <= MOST_SKEW_SECONDS;
    const signatures = isRecent ? (headers.get('webhook-signature') ?? '').split(' ') : [];
    return [headers.get('x-gitlab-token') ?? '', ...signatures];
  },
  expected({ headers, body }, secret) {
    if (!secret.startsWith(SIGNING_PREFIX)) return [secret];
    const signed = createHmac('sha256', Buffer.from(secret.slice(SIGNING_PREFIX.length), 'base64'));
    signed
      .update(`${headers.get('webhook-id') ?? ''}.${headers.get('webhook-timestamp') ?? ''}.`)
      .update(body);
    return [secret, `v1,${signed.digest('base64')}`];
  },
  nameOf: (payload) => payload.object_kind,

  eventOf(name, payload) {
    const about = (request: z.infer<typeof mergeRequest> | null | undefined) =>
      request ? ({ type: 'pull', number: request.iid } as const) : undefined;
    switch (name) {
      case 'push':
        return pushEvent([push.parse(payload)], payload.user_username);
      case 'merge_request':
        return about(z.object({ object_attributes: mergeRequest }).parse(payload).object_attributes);
      case 'pipeline': {
        // A new one lacks the plan's status. That of a branch does not name the merge request that it decides.
        const { object_attributes: run, merge_request: request } = pipeline.parse(payload);
        if (run.tag || run.source === 'external' || ['failed', 'canceled', 'skipped'].includes(run.status))
          return undefined;
        return about(request) ?? { type: 'some-pull', from: run.ref };
      }
      case 'note': {
        const event = note.parse(payload);
        const { note: text, action } = event.object_attributes;
        return mayChangeCommands(text, action !== 'update') ? about(event.merge_request) : undefined;
      }
      default:
        return undefined;
    }
  },
};
