import { createHash, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { markedIn } from '../core/marker.ts';
import { commitId } from './shapes.ts';

export interface WebhookRequest {
  readonly headers: { get(name: string): string | null | undefined };
  /** Exactly as it arrived: a signature is over these bytes. */
  readonly body: Uint8Array;
}

/** Who moved a ref, by the host's word. */
export interface Push {
  readonly ref: string;
  /** Absent for a new ref. */
  readonly before?: string;
  readonly after: string;
  readonly by: string;
}

export type WebhookEvent =
  /** `pushes` has those of the refs whose pusher the host names. */
  | { readonly type: 'push'; readonly refs: readonly string[]; readonly pushes?: readonly Push[] }
  /** Something happened that can change a pull request's plan, or end it. */
  | { readonly type: 'pull'; readonly number: number }
  /** The same, and the host says at most which branch it comes from. */
  | { readonly type: 'some-pull'; readonly from?: string }
  /** A merge queue wants `commit` checked. Both refs are full ones. */
  | { readonly type: 'merge-group'; readonly commit: string; readonly ref: string; readonly baseRef: string }
  | { readonly type: 'other'; readonly name: string };

export type Webhook =
  /** `proof` is absent if the request does not even look like the host's. */
  | { readonly outcome: 'unauthorized'; readonly proof?: 'missing' | 'wrong' }
  | { readonly outcome: 'malformed'; readonly reason: string }
  | { readonly outcome: 'accepted'; readonly event: WebhookEvent };

/** How one host's webhooks are read. */
export interface WebhookFormat {
  readonly isFromHost: (request: WebhookRequest) => boolean;
  /** What the request offers as proof that its sender has the secret. */
  readonly offered: (request: WebhookRequest) => readonly string[];
  /** What proves it. The secret itself, unless given. */
  readonly expected?: (request: WebhookRequest, secret: string) => readonly string[];
  /** The JSON in a body. All of it, unless given. */
  readonly jsonIn?: (text: string, request: WebhookRequest) => string;
  readonly nameOf: (payload: Readonly<Record<string, unknown>>, request: WebhookRequest) => unknown;
  /** Nothing for an event that changes no plan. A payload that does not fit throws Zod's error. */
  readonly eventOf: (name: string, payload: Readonly<Record<string, unknown>>) => WebhookEvent | undefined;
}

export const pullNumber = z.int().positive();

const pushed = z.object({
  ref: z.string(),
  before: commitId,
  after: commitId,
  by: z.string().min(1).max(200),
});
const NO_COMMIT = /^0+$/;

/** The pusher is only for the history, so a payload that names none still starts a sync. */
export function pushEvent(
  updates: readonly { readonly ref: string; readonly before?: unknown; readonly after?: unknown }[],
  by: unknown,
): WebhookEvent {
  const pushes = updates
    .flatMap((update) => pushed.safeParse({ ...update, by }).data ?? [])
    .filter(({ after }) => !NO_COMMIT.test(after))
    .map((push) => ({ ...push, before: NO_COMMIT.test(push.before) ? undefined : push.before }));
  return {
    type: 'push',
    refs: updates.map(({ ref }) => ref),
    pushes: pushes.length > 0 ? pushes : undefined,
  };
}

/** An edit or a deletion may take a command back. To look again after our own edit could start a loop. */
export const mayChangeCommands = (comment: string, isNew: boolean): boolean =>
  markedIn(comment) === undefined && (!isNew || /^[ \t]*\/trueup\b/m.test(comment));

/** Digests are compared, so that the time tells nothing of the secret, not even its length. */
export function isSameSecret(offered: string, secret: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(offered), hash(secret));
}

/** Nothing is decoded before its proof is known to be good. Without a secret, none is. */
export function readAs(format: WebhookFormat, request: WebhookRequest, secret: string | undefined): Webhook {
  const offered = format.offered(request).filter(Boolean);
  const expected = secret ? (format.expected?.(request, secret) ?? [secret]) : [];
  if (offered.some((each) => expected.some((proof) => isSameSecret(each, proof))))
    return decode(format, request);
  if (!format.isFromHost(request)) return { outcome: 'unauthorized' };
  return { outcome: 'unauthorized', proof: offered.length > 0 ? 'wrong' : 'missing' };
}

function decode(format: WebhookFormat, request: WebhookRequest): Webhook {
  const payload = payloadOf(format, request);
  if (!payload) return { outcome: 'malformed', reason: 'The body holds no JSON object.' };
  const name = format.nameOf(payload, request);
  if (typeof name !== 'string' || name === '') return { outcome: 'malformed', reason: 'It names no event.' };
  try {
    return { outcome: 'accepted', event: format.eventOf(name, payload) ?? { type: 'other', name } };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    const fields = error.issues.map(({ path }) => path.join('.')).join(', ');
    return { outcome: 'malformed', reason: `The ${name} event has no usable ${fields}.` };
  }
}

function payloadOf({ jsonIn }: WebhookFormat, request: WebhookRequest) {
  const text = new TextDecoder().decode(request.body);
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(jsonIn?.(text, request) ?? text));
  } catch {
    return undefined;
  }
}
