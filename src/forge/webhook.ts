import { createHmac, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';

export interface WebhookRequest {
  readonly headers: { get(name: string): string | null | undefined };
  /** Exactly as it arrived: the signature is over these bytes. */
  readonly body: Uint8Array;
}

export type WebhookEvent =
  | { readonly type: 'push'; readonly ref: string }
  /** Something happened that can change a pull request's plan, or end it. */
  | { readonly type: 'pull'; readonly number: number }
  /** A merge queue wants `commit` checked. Both refs are full ones. */
  | { readonly type: 'merge-group'; readonly commit: string; readonly ref: string; readonly baseRef: string }
  | { readonly type: 'other'; readonly name: string };

export type Webhook =
  | { readonly outcome: 'unauthorized' }
  | { readonly outcome: 'malformed'; readonly reason: string }
  | { readonly outcome: 'accepted'; readonly event: WebhookEvent };

/** `synchronized` is Gitea's word, and `edited` covers a change of base. */
const pullActions = [
  'opened',
  'synchronize',
  'synchronized',
  'reopened',
  'closed',
  'edited',
  'ready_for_review',
];
const command = /^[ \t]*\/trueup\b/m;

const pullNumber = z.int().positive();
const push = z.object({ ref: z.string() });
const pullRequest = z.object({ number: pullNumber });
const issueComment = z.object({
  issue: z.object({ number: pullNumber, pull_request: z.object({}).nullish() }),
  comment: z.object({ body: z.string() }),
});
const mergeGroup = z.object({
  merge_group: z.object({ head_sha: z.hash('sha1'), head_ref: z.string(), base_ref: z.string() }),
});

/**
 * Gitea and Forgejo send GitHub's headers too. Nothing is decoded before its signature is known to be good.
 * Without a secret, none is.
 */
export function readWebhook(request: WebhookRequest, secret: string | undefined): Promise<Webhook> {
  return Promise.resolve(secret && isSigned(request, secret) ? decode(request) : { outcome: 'unauthorized' });
}

function isSigned({ headers, body }: WebhookRequest, secret: string): boolean {
  const offered = /^sha256=([\da-f]{64})$/i.exec(headers.get('x-hub-signature-256') ?? '')?.[1];
  if (!offered) return false;
  return timingSafeEqual(Buffer.from(offered, 'hex'), createHmac('sha256', secret).update(body).digest());
}

function decode(request: WebhookRequest): Webhook {
  const name = request.headers.get('x-github-event');
  if (!name) return { outcome: 'malformed', reason: 'The X-GitHub-Event header is missing.' };

  const payload = payloadOf(request);
  if (typeof payload !== 'object' || payload === null) {
    return {
      outcome: 'malformed',
      reason: 'The body is neither a JSON object nor a form with one in "payload".',
    };
  }
  try {
    return { outcome: 'accepted', event: eventOf(name, payload) ?? { type: 'other', name } };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    const fields = error.issues.map(({ path }) => path.join('.')).join(', ');
    return { outcome: 'malformed', reason: `The ${name} event has no usable ${fields}.` };
  }
}

function eventOf(name: string, payload: object): WebhookEvent | undefined {
  const action = 'action' in payload && typeof payload.action === 'string' ? payload.action : '';

  if (name === 'push') return { type: 'push', ref: push.parse(payload).ref };
  if (name === 'pull_request' && pullActions.includes(action)) {
    return { type: 'pull', number: pullRequest.parse(payload).number };
  }
  if (name === 'issue_comment' && action === 'created') {
    const { issue, comment } = issueComment.parse(payload);
    if (issue.pull_request && command.test(comment.body)) return { type: 'pull', number: issue.number };
  }
  if (name === 'merge_group' && action === 'checks_requested') {
    const group = mergeGroup.parse(payload).merge_group;
    return { type: 'merge-group', commit: group.head_sha, ref: group.head_ref, baseRef: group.base_ref };
  }
  return undefined;
}

function payloadOf({ headers, body }: WebhookRequest): unknown {
  const text = new TextDecoder().decode(body);
  const isForm = /^application\/x-www-form-urlencoded/i.test(headers.get('content-type') ?? '');
  try {
    return JSON.parse(isForm ? (new URLSearchParams(text).get('payload') ?? '') : text);
  } catch {
    return undefined;
  }
}
