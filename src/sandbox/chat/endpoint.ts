import type { Reply, Request } from '../git-host/http.ts';
import { startServer } from '../git-host/server.ts';

/** A message as its readers see it. */
export interface Shown {
  readonly text: readonly string[];
  readonly links: readonly { readonly label: string; readonly url: string }[];
  /** What the service would take for more than text: a mention, a link or a function. */
  readonly active: readonly string[];
}

export interface ChatOptions {
  /** In milliseconds. */
  readonly now?: () => number;
  readonly onMessage?: (message: Shown) => void;
}

export const BARE_LINK = /\b(?:https?:\/\/|www\.)\S+/g;

/** One webhook on loopback. `take` answers a request, and says what the channel then shows, if anything. */
export async function startEndpoint(
  path: string,
  take: (request: Request) => Reply & { readonly shown?: Shown },
  { onMessage }: ChatOptions,
) {
  const server = await startServer(0);
  const messages: Shown[] = [];
  let release: (() => void) | undefined;
  const closing = new Promise<void>((resolve) => (release = resolve));
  const endpoint = {
    url: server.origin + path,
    messages,
    requests: server.requests,
    /** May answer in the service's place, or leave the request unanswered. */
    fault: undefined as ((request: Request) => Reply | 'hang' | undefined) | undefined,
    close: () => (release?.(), server.close()),
  };
  server.serve({
    error: (status, body) => ({ status, body }),
    async answer(request) {
      const fault = endpoint.fault?.(request);
      if (fault === 'hang') return closing.then(() => ({ status: 503 }));
      if (fault) return fault;
      const { shown, ...reply } = take(request);
      if (shown) messages.push(shown);
      if (shown) onMessage?.(shown);
      return reply;
    },
  });
  return endpoint;
}

export function jsonIn({ body }: Request): unknown {
  try {
    return JSON.parse(String(body));
  } catch {
    return undefined;
  }
}
