import { setTimeout as sleep } from 'node:timers/promises';
import {
  bearerTokenAuthenticationPolicy,
  createDefaultHttpClient,
  createEmptyPipeline,
  createHttpHeaders,
  createPipelineRequest,
  decompressResponsePolicy,
  isRestError,
  proxyPolicy,
  type HttpMethods,
  type PipelinePolicy,
  type PipelineResponse,
} from '@azure/core-rest-pipeline';
import { asObject, valueAt, type Json } from '../core/json/value.ts';
import type { ReadFailure } from '../core/live-result.ts';
import type { Failure } from '../reconcile/ports/arm.ts';
import { isLocal, REQUEST_TIMEOUT_MS, type Access } from './access.ts';
import { firstLineOf } from '../core/error.ts';
import { classify, unread, type Reply } from './classify.ts';
import type { Pacer } from './pace.ts';

/** No reply. `mayHaveArrived` tells a broken connection from one that was never made. */
export interface Silence {
  readonly failure: Failure;
  readonly mayHaveArrived: boolean;
}

export type Transport = (
  method: HttpMethods,
  url: string,
  content?: { readonly body?: Json; readonly headers?: Record<string, string> },
) => Promise<Reply | Silence>;

const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH']);

/** A kept connection may have closed unnoticed. One such read must not make all that it lists unreadable. */
const readAgain: PipelinePolicy = {
  name: 'readAgain',
  sendRequest: (request, next) =>
    next(request).catch((error: unknown) => {
      const wasClosed = isRestError(error) && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
      if (request.method !== 'GET' || !wasClosed) throw error;
      // The others that were kept have closed too, which takes a moment to notice.
      return sleep(100).then(() => next(request));
    }),
};

/** Raw JSON to and from ARM. The typed clients would drop fields that they do not know, and sleep between retries. */
export function createTransport(access: Access, now: () => number, pacer?: Pacer): Transport {
  const { origin } = new URL(access.endpoint);
  const httpClient = access.httpClient ?? createDefaultHttpClient();
  const pipeline = createEmptyPipeline();
  pipeline.addPolicy(readAgain);
  pipeline.addPolicy(decompressResponsePolicy());
  if (!isLocal(access)) {
    pipeline.addPolicy(proxyPolicy());
    pipeline.addPolicy(
      bearerTokenAuthenticationPolicy({ credential: access.credential, scopes: `${origin}/.default` }),
    );
  }
  const throttledUntil = new Map<string, number>();

  return async (method, url, { body, headers } = {}) => {
    // Polling and paging follow URLs from replies, and the token must not follow them elsewhere.
    if (!URL.canParse(url) || new URL(url).origin !== origin) {
      return {
        failure: { class: 'final', message: 'Azure pointed at another host.' },
        mayHaveArrived: false,
      };
    }
    const bucket = bucketOf(method, url);
    const retryAfterSeconds = Math.ceil(((throttledUntil.get(bucket) ?? 0) - now()) / 1000);
    if (retryAfterSeconds > 0) {
      const message = 'Azure is throttling requests.';
      return { failure: { class: 'throttled', message, retryAfterSeconds }, mayHaveArrived: false };
    }

    const request = createPipelineRequest({
      method,
      url,
      body: body === undefined ? undefined : JSON.stringify(body),
      headers: createHttpHeaders({ 'content-type': 'application/json', 'user-agent': 'trueup', ...headers }),
      abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      allowInsecureConnection: isLocal(access),
    });
    let reply: Reply | undefined;
    try {
      reply = replyOf(await pipeline.sendRequest(httpClient, request));
      const failure = reply.status === 429 ? classify(reply) : undefined;
      // Asking again early only prolongs throttling, whichever resource asks.
      if (failure?.class === 'throttled')
        throttledUntil.set(bucket, now() + (failure.retryAfterSeconds ?? 1) * 1000);
      return reply;
    } catch (error) {
      const wasOnTheWire = isRestError(error)
        ? !NEVER_CONNECTED.has(error.code ?? '')
        : error instanceof Error && error.name === 'AbortError';
      return {
        failure: { class: 'transient', message: `Azure could not be reached: ${firstLineOf(error)}` },
        mayHaveArrived: wasOnTheWire,
      };
    } finally {
      pacer?.count(method, new URL(url).pathname, reply);
    }
  };
}

/** Limits are counted by subscription, provider and kind of request. */
function bucketOf(method: HttpMethods, url: string): string {
  const path = new URL(url).pathname.toLowerCase();
  const [subscription, provider] = [/^\/subscriptions\/[^/]+/, /\/providers\/[^/]+/].map(
    (part) => part.exec(path)?.[0],
  );
  return [method === 'GET' || method === 'DELETE' ? method : 'write', subscription, provider].join();
}

/** The reply behind an error of an SDK's client, which may have kept the body only in parts. */
export function replyIn(error: unknown): Reply | undefined {
  if (!isRestError(error) || !error.response) return undefined;
  const { code = '', message, details } = error;
  const reply = replyOf(error.response);
  return { ...reply, body: reply.body ?? { ...asObject(valueAt(details as Json, 'error')), code, message } };
}

/** The failed read behind such an error. One without a reply may pass. */
export function unreadBy(error: unknown): ReadFailure {
  const reply = replyIn(error);
  return unread(reply ? classify(reply) : { class: 'transient', message: firstLineOf(error) });
}

const replyOf = ({ request, status, headers, bodyAsText }: PipelineResponse): Reply => ({
  url: request.url,
  status,
  header: (name) => headers.get(name),
  body: parse(bodyAsText),
});

/** A gateway in trouble answers with HTML. */
function parse(text: string | null | undefined): Json | undefined {
  try {
    return JSON.parse(text ?? '') as Json;
  } catch {
    return undefined;
  }
}
