import { z } from 'zod';
import { messageOf, redact } from '../core/error.ts';
import type { Credential } from './credential.ts';
import { CallFailure, failureOf, type Wording } from './failure.ts';
import { rateLimit } from './rate-limit.ts';

/** How one host's REST API differs from another's. */
export interface Api extends Wording {
  /** The headers of every request, which carry the token if there is one. */
  readonly headers: (token: string | undefined) => Record<string, string | undefined>;
  readonly prepare?: (send: typeof fetch) => typeof fetch;
  readonly parse?: (json: string) => unknown;
}

type Parameters = Readonly<Record<string, unknown>>;

export interface ClientOptions {
  readonly api: Api;
  readonly apiUrl: string;
  /** The parameters of every route that names them, such as the repository. */
  readonly names?: Parameters;
  readonly credential: Credential;
  /** For each request, to its last byte. Twenty seconds unless given. */
  readonly timeoutMs?: number;
  /** For two clients that draw on one allowance. */
  readonly limit?: ReturnType<typeof rateLimit>;
}

/**
 * A route is such as `GET /repos/{repo}/pulls`. The parameters that it does not name go in the query of a GET, and
 * otherwise in the body. Every failure is a CallFailure.
 */
export interface Client {
  call<T>(route: string, parameters: Parameters, reply: z.ZodType<T>): Promise<T>;
  /** Every page, from a host that numbers them, or those up to the one with an item that `isEnough`. */
  list<T>(
    route: string,
    parameters: Parameters,
    item: z.ZodType<T>,
    isEnough?: (item: T) => boolean,
  ): Promise<T[]>;
  download(route: string, mediaType: string, body?: Body): Promise<Buffer>;
}

interface Body {
  readonly type: string;
  readonly bytes: Buffer | string;
}

export const asJson = (value: unknown): Body => ({ type: 'application/json', bytes: JSON.stringify(value) });

/** The least that proves a write arrived. */
export const written = z.object({ id: z.number() });

/** For reads that go one to a thing. */
export const CALLS_AT_ONCE = 4;

const MOST_BYTES = 128 * 1024 * 1024;
const NAMED = /\{(\w+)\}/g;

/** It never waits or retries, and follows no redirect: that would turn a POST into a GET, which passes for a write. */
export function createClient(options: ClientOptions): Client {
  const { api, apiUrl, names, credential, timeoutMs = 20_000, limit = rateLimit(api.name) } = options;
  const fetchOnce: typeof fetch = (url, init) =>
    fetch(url, { ...init, redirect: 'manual', signal: AbortSignal.timeout(timeoutMs) });
  const send = api.prepare?.(fetchOnce) ?? fetchOnce;

  async function exchange({ method, path, body }: Request, accept = 'application/json') {
    limit.assertPassed();
    const token = await credential.token();
    const own = api.headers(token);
    const secrets = [token, own.authorization?.split(' ').at(-1)];
    const headers = Object.entries({
      'user-agent': 'trueup',
      accept,
      'content-type': body?.type,
      ...own,
    }).filter((header): header is [string, string] => header[1] !== undefined);
    const answer = await send(apiUrl.replace(/\/+$/, '') + path, { method, headers, body: body?.bytes })
      .then(readAnswer)
      .catch((error: unknown) => {
        if (error instanceof CallFailure) throw error;
        const cause = error instanceof Error ? (error.cause ?? error) : error;
        const message = `${api.name} did not answer: ${redact(messageOf(cause), secrets)}`;
        throw new CallFailure(message, { kind: 'unavailable' });
      });

    const failure = failureOf(answer, api, secrets);
    if (!failure) limit.heed(answer.headers);
    if (failure?.kind === 'rate-limited') limit.waitFor(failure.retryAfterSeconds);
    if (failure?.status === 401) credential.rejected?.();
    if (failure) throw failure;
    return answer;
  }

  async function read<T>(route: string, parameters: Parameters, reply: z.ZodType<T>) {
    const { status, headers, bytes } = await exchange(requestFor(route, names, parameters));
    try {
      const text = new TextDecoder().decode(bytes);
      const data = reply.parse(status === 204 || text === '' ? undefined : (api.parse ?? JSON.parse)(text));
      return { data, hasNext: !!headers.get('x-next-page') || /rel="next"/.test(headers.get('link') ?? '') };
    } catch {
      const message = `The answer to ${route} is not ${api.name}'s. Check TRUEUP_FORGE and TRUEUP_FORGE_API.`;
      throw new CallFailure(message, { kind: 'unavailable' });
    }
  }

  return {
    call: async (route, parameters, reply) => (await read(route, parameters, reply)).data,
    async list<T>(
      route: string,
      parameters: Parameters,
      item: z.ZodType<T>,
      isEnough?: (item: T) => boolean,
    ) {
      const items: T[] = [];
      // Pages are counted, not followed: behind a proxy the link names another origin, which gets no token.
      for (let page = 1; ; page++) {
        const { data, hasNext } = await read(route, { ...parameters, page }, z.array(item));
        items.push(...data);
        if (!hasNext || data.length === 0 || (isEnough && data.some(isEnough))) return items;
      }
    },
    download: async (route, mediaType, body) =>
      (await exchange({ ...requestFor(route, names, {}), body }, mediaType)).bytes,
  };
}

type Request = ReturnType<typeof requestFor>;

function requestFor(route: string, names: Parameters | undefined, parameters: Parameters) {
  const [method = '', template = ''] = route.split(' ');
  const values = { ...names, ...parameters };
  const path = template.replace(NAMED, (_, name: string) => encodeURIComponent(String(values[name])));
  const rest = Object.entries(parameters).filter(
    ([name, value]) => value !== undefined && !template.includes(`{${name}}`),
  );
  if (rest.length === 0) return { method, path };
  if (method !== 'GET') return { method, path, body: asJson(Object.fromEntries(rest)) };
  const query = rest.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return { method, path: `${path}?${query.join('&')}` };
}

async function readAnswer({ status, headers, body }: Response) {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MOST_BYTES)
      throw new CallFailure('The answer is larger than 128 MiB.', { kind: 'refused', status: 413 });
    chunks.push(chunk);
  }
  return { status, headers, bytes: Buffer.concat(chunks) };
}
