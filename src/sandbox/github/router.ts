import type { Core } from '../git-host/core.ts';
import { dispatcher, Refusal, withHeaders, type Reply, type Request } from '../git-host/http.ts';
import { apiError, type Caller, type Route } from './http.ts';
import { apiPath, fullName } from './shapes.ts';
import { inVersion } from './versions.ts';

export interface Routes {
  /** Below the clone URL. */
  readonly git: readonly Route[];
  /** Below `/api/v3/repos/{owner}/{repo}`. */
  readonly repository: readonly Route[];
  /** Below `/api/v3`. */
  readonly root: readonly Route[];
  /** At `/api/graphql`, as on an Enterprise Server. */
  readonly graphql: Route;
}

const dispatch = dispatcher(apiError, assertAllowed);

const gitPrefix = new RegExp(`^/${fullName}(\\.git)?(?=/)`, 'i');
const repositoryPrefix = new RegExp(`^${apiPath}/repos/${fullName}(?=/|$)`, 'i');
const rootPrefix = new RegExp(`^${apiPath}`);
const graphqlPath = /^\/api\/graphql$/;

export const isForGraphql = ({ url }: Request) => graphqlPath.test(url.pathname);
export const versionOf = ({ headers }: Pick<Request, 'headers'>) =>
  headers['x-github-api-version']?.toString();
export const isForApi = ({ url }: Request) => url.pathname.startsWith(`${apiPath}/`);

/** Whoever may not push is told so in plain text. */
export const gitRoutes = ({ gitRoutes: routes, people }: Core): Route[] =>
  routes.map(({ writes, ...route }) => ({
    ...route,
    handle(call) {
      const { type, login, permissions = { contents: 'write' } } = call.caller;
      const mayPush = permissions.contents === 'write' && (type === 'installation' || people.canWrite(login));
      if (!writes || mayPush) return route.handle(call);
      const body = `Permission to ${fullName}.git denied to ${login}.\n`;
      return { status: 403, headers: { 'content-type': 'text/plain' }, body };
    },
  }));

/** Turns strangers away, as a private repository does, and hands the request to its route. */
export async function route(routes: Routes, request: Request, caller: Caller | undefined): Promise<Reply> {
  const { url, headers } = request;

  if (isForApi(request)) {
    // To a caller with no token, a private repository does not exist.
    if (!caller) return headers.authorization ? apiError(401, 'Bad credentials') : apiError(404, 'Not Found');
    return inVersion(
      versionOf(request),
      async () =>
        (await dispatch(routes.repository, repositoryPrefix, request, caller)) ??
        (await dispatch(routes.root, rootPrefix, request, caller)) ??
        apiError(404, 'Not Found'),
    );
  }

  if (isForGraphql(request)) {
    const reply = caller && (await dispatch([routes.graphql], graphqlPath, request, caller));
    return reply ?? apiError(401, 'Bad credentials');
  }

  if (!caller) {
    const challenge = { 'www-authenticate': 'Basic realm="GitHub"' };
    return { status: 401, headers: challenge, body: 'Invalid username or token.\n' };
  }
  const notFound = { status: 404, body: 'Repository not found.\n' };
  // GitHub takes a request for Git's by the `.git` in its URL, or else by its user agent.
  if (!url.pathname.includes('.git/') && !headers['user-agent']?.startsWith('git/')) return notFound;
  return (await dispatch(routes.git, gitPrefix, request, caller)) ?? notFound;
}

function assertAllowed(caller: Caller, { only, writes }: Route): void {
  if ((only === 'app') !== (caller.type === 'app')) throw new Refusal(401, 'Bad credentials');
  if (caller.type === 'user' && only === 'installation') {
    throw new Refusal(403, 'You must authenticate via a GitHub App.');
  }
  if (caller.type === 'user' && writes && caller.permissions && caller.permissions[writes] !== 'write') {
    throw new Refusal(403, 'Resource not accessible by personal access token');
  }
  if (
    caller.type === 'installation' &&
    (only === 'user' || (writes && caller.permissions[writes] !== 'write'))
  ) {
    const message = 'Resource not accessible by integration';
    const accepted = writes ? { 'x-accepted-github-permissions': `${writes}=write` } : undefined;
    throw new Refusal(403, message, withHeaders(apiError(403, message), accepted));
  }
}
