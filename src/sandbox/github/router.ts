import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { apiError, type Reply, type Route } from './http.ts';
import { fullName } from './repository.ts';

export interface Routes {
  /** Below the clone URL. */
  readonly git: readonly Route[];
  /** Below `/api/v3/repos/{owner}/{repo}`. */
  readonly api: readonly Route[];
}

export const apiPath = '/api/v3';

const gitPrefix = new RegExp(`^/${fullName}(\\.git)?(?=/)`, 'i');
const apiPrefix = new RegExp(`^${apiPath}/repos/${fullName}(?=/|$)`, 'i');

/** Checks the caller's token, as for a private repository, and hands the request to its route. */
export async function route(
  routes: Routes,
  request: IncomingMessage,
  url: URL,
  token?: string,
): Promise<Reply> {
  const offered = tokenOf(request);
  const isAllowed = token === undefined || offered === token;

  if (url.pathname.startsWith(`${apiPath}/`)) {
    // To a caller with no token, a private repository does not exist.
    if (!isAllowed) return offered ? apiError(401, 'Bad credentials') : apiError(404, 'Not Found');
    return (await dispatch(routes.api, apiPrefix, request, url)) ?? apiError(404, 'Not Found');
  }

  if (!isAllowed) {
    const headers = { 'www-authenticate': 'Basic realm="GitHub"' };
    return { status: 401, headers, body: 'Invalid username or token.\n' };
  }
  return (
    (await dispatch(routes.git, gitPrefix, request, url)) ?? { status: 404, body: 'Repository not found.\n' }
  );
}

async function dispatch(routes: readonly Route[], prefix: RegExp, request: IncomingMessage, url: URL) {
  if (!prefix.test(url.pathname)) return undefined;
  const path = decodeURIComponent(url.pathname.replace(prefix, ''));
  const found = routes.find((each) => each.method === request.method && each.path.test(path));
  const params = found?.path.exec(path)?.groups ?? {};
  return found?.handle({ url, headers: request.headers, params, body: await buffer(request) });
}

function tokenOf({ headers }: IncomingMessage): string | undefined {
  const [scheme = '', value] = headers.authorization?.split(' ') ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const userAndPassword = Buffer.from(value ?? '', 'base64').toString();
  return userAndPassword.slice(userAndPassword.indexOf(':') + 1);
}
