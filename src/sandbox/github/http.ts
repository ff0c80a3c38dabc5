import type { IncomingHttpHeaders } from 'node:http';

export interface Call {
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  /** The named groups of the route's path, decoded. */
  readonly params: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Matched against what follows the repository's own path. */
  readonly path: RegExp;
  handle(call: Call): Reply | Promise<Reply>;
}

export interface FieldError {
  readonly resource: string;
  readonly code: 'custom';
  readonly field?: string;
  readonly message: string;
}

export function json(status: number, value: unknown, headers?: Reply['headers']): Reply {
  const type = { 'content-type': 'application/json; charset=utf-8' };
  return { status, headers: { ...type, ...headers }, body: JSON.stringify(value) };
}

export function apiError(status: number, message: string, errors?: readonly FieldError[]): Reply {
  const documentation = 'https://docs.github.com/rest';
  return json(status, { message, errors, documentation_url: documentation, status: String(status) });
}

export function jsonBody({ body }: Call): unknown {
  try {
    return JSON.parse(String(body));
  } catch {
    return undefined;
  }
}

/** The page that `page` and `per_page` ask for, and the header that links to the next. */
export function paginate<T>(items: readonly T[], url: URL): { page: T[]; headers: Reply['headers'] } {
  const parameter = (name: string, fallback: number) => {
    const value = Number(url.searchParams.get(name));
    return Number.isInteger(value) && value > 0 ? value : fallback;
  };
  const size = Math.min(parameter('per_page', 30), 100);
  const number = parameter('page', 1);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  return {
    page: items.slice((number - 1) * size, number * size),
    headers: number * size < items.length ? { link: `<${next.href}>; rel="next"` } : {},
  };
}
