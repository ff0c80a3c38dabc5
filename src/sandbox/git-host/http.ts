import type { IncomingHttpHeaders } from 'node:http';

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Call<Caller = unknown> extends Request {
  readonly caller: Caller;
  /** The named groups of the route's path, decoded. */
  readonly params: Readonly<Record<string, string | undefined>>;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

export interface Route<Caller = unknown> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Matched against what follows the prefix, before it is decoded. */
  readonly path: RegExp;
  /** The whole query that it is for, if it is not for any. */
  readonly search?: string;
  /** What it changes, for a host whose tokens have permissions. A push changes `contents`. */
  readonly writes?: string;
  readonly handle: (call: Call<Caller>) => Reply | Promise<Reply>;
}

/** Thrown to answer with an error: `reply`, or else one in the host's usual shape. People's acts throw it too. */
export class Refusal extends Error {
  readonly status: number;
  readonly reply: Reply | undefined;

  constructor(status: number, message: string, reply?: Reply) {
    super(message);
    this.status = status;
    this.reply = reply;
  }
}

export function json(status: number, value: unknown, headers?: Reply['headers']): Reply {
  const type = { 'content-type': 'application/json; charset=utf-8' };
  return { status, headers: { ...type, ...headers }, body: JSON.stringify(value) };
}

export const withHeaders = (reply: Reply, headers: Reply['headers']): Reply => ({
  ...reply,
  headers: { ...reply.headers, ...headers },
});

export function jsonBody({ body }: Request): unknown {
  try {
    return JSON.parse(String(body) || '{}');
  } catch {
    throw new Refusal(400, 'Problems parsing JSON');
  }
}

/** Only Basic authentication has a login. */
export function credentialOf({ authorization }: IncomingHttpHeaders): { login?: string; secret?: string } {
  const [scheme = '', value] = authorization?.split(' ') ?? [];
  if (scheme.toLowerCase() !== 'basic') return { secret: value };
  const [, login, secret] = /^(.*?):(.*)$/.exec(Buffer.from(value ?? '', 'base64').toString()) ?? [];
  return login ? { login, secret } : { secret };
}

/**
 * Makes the function that hands a request to its route, and resolves to nothing if there is none.
 * `assertAllowed` throws a `Refusal` to keep a caller from a route.
 */
export function dispatcher<Caller, HostRoute extends Route<Caller> = Route<Caller>>(
  error: (status: number, message: string) => Reply,
  assertAllowed?: (caller: Caller, route: HostRoute) => void,
) {
  return async (routes: readonly HostRoute[], prefix: RegExp, request: Request, caller: Caller) => {
    if (!prefix.test(request.url.pathname)) return undefined;
    const path = request.url.pathname.replace(prefix, '');
    const found = routes.find(
      (each) =>
        each.method === request.method &&
        each.path.test(path) &&
        (!each.search || each.search === request.url.search),
    );
    if (!found) return undefined;
    const groups = Object.entries<string | undefined>(found.path.exec(path)?.groups ?? {});
    const params = Object.fromEntries(groups.map(([name, text]) => [name, text && decodeURIComponent(text)]));
    try {
      assertAllowed?.(caller, found);
      return await found.handle({ ...request, caller, params });
    } catch (thrown) {
      if (thrown instanceof Refusal) return thrown.reply ?? error(thrown.status, thrown.message);
      throw thrown;
    }
  };
}

/** A query parameter that counts something. */
export function countIn(url: URL, name: string, fallback: number): number {
  const value = Number(url.searchParams.get(name));
  return Number.isInteger(value) && value > 0 ? value : fallback;
}
