import { createHmac, timingSafeEqual } from 'node:crypto';

export interface WebhookRequest {
  readonly headers: { get(name: string): string | null | undefined };
  /** Exactly as it arrived: the signature is over these bytes. */
  readonly body: Uint8Array;
}

export type WebhookEvent =
  { readonly type: 'push'; readonly ref: string } | { readonly type: 'other'; readonly name: string };

export type Webhook =
  | { readonly outcome: 'unauthorized' }
  | { readonly outcome: 'malformed'; readonly reason: string }
  | { readonly outcome: 'accepted'; readonly event: WebhookEvent };

/** Nothing is decoded before its signature is known to be good. Without a secret, none is. */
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
  if (name !== 'push') return { outcome: 'accepted', event: { type: 'other', name } };

  return 'ref' in payload && typeof payload.ref === 'string'
    ? { outcome: 'accepted', event: { type: 'push', ref: payload.ref } }
    : { outcome: 'malformed', reason: 'The push names no ref.' };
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
