import type { Core } from '../git-host/core.ts';
import { dispatcher, json, Refusal, type Reply, type Request } from '../git-host/http.ts';
import { userIdOf } from '../git-host/people.ts';
import { developer, type Access } from './access.ts';
import { apiError, type Caller, type Route } from './http.ts';
import { forkPathOf, projectId, projectJson, projectPath } from './shapes.ts';

export interface Routes {
  /** Below `/api/v4`. */
  readonly root: readonly Route[];
  /** Below `/api/v4/projects/{id}`. */
  readonly project: readonly Route[];
  readonly graphql: Route;
}

const text = (status: number, body: string, headers?: Reply['headers']): Reply => ({
  status,
  headers: { 'content-type': 'text/plain', ...headers },
  body,
});

function assertScope({ scopes }: Caller, route: Route): void {
  const wanted = route.scopes ?? (route.method === 'GET' ? ['api', 'read_api'] : ['api']);
  if (wanted.some((scope) => scopes.includes(scope))) return;
  const error_description = 'The request requires higher privileges than provided by the access token.';
  const reply = json(403, { error: 'insufficient_scope', error_description, scope: wanted.join(' ') });
  throw new Refusal(403, error_description, reply);
}

/** Answers for the API, GraphQL and Git, all below the relative URL root. */
export function createRouter(core: Core, root: string, access: Access, routes: Routes) {
  const site = core.origin + root;
  const below = (path: string) => new RegExp(`^${root}${path}`, 'i');
  const projectPrefix = below('/api/v4/projects/([^/]+)');
  const dispatch = dispatcher(apiError, assertScope);

  function project(request: Request, caller: Caller) {
    const id = decodeURIComponent(projectPrefix.exec(request.url.pathname)?.[1] ?? '').toLowerCase();
    const isOurs = [String(projectId), projectPath].includes(id) && access.canSee(caller);
    // A fork is as visible as its parent, whose members are nobody there.
    const forker = core.pulls
      .all()
      .filter(({ isFork }) => isFork && core.people.visibility() !== 'private')
      .find(({ author }) => [String(userIdOf(author)), forkPathOf(author)].includes(id))?.author;
    if (forker && request.method === 'GET' && request.url.pathname.replace(projectPrefix, '') === '') {
      const fork = projectJson(site, userIdOf(forker), forkPathOf(forker));
      return json(200, { ...fork, forked_from_project: projectJson(site) });
    }

    function assertAllowed(_: Caller, route: Route): void {
      assertScope(caller, route);
      if (!isOurs && !forker) throw new Refusal(404, 'Project Not Found');
      if (!isOurs || caller.level < (route.needs ?? 0)) throw new Refusal(403, 'Forbidden');
    }
    return dispatcher(apiError, assertAllowed)(routes.project, projectPrefix, request, caller);
  }

  async function api(request: Request): Promise<Reply> {
    const secondsLeft = Math.ceil((core.faults.rateLimitedUntil - Date.now()) / 1000);
    if (secondsLeft > 0) {
      return text(429, 'Retry later\n', { 'retry-after': String(secondsLeft), 'ratelimit-remaining': '0' });
    }
    const caller = access.identify(request.headers, 'api');
    const graphql = below('/api/graphql$');
    if (graphql.test(request.url.pathname) && typeof caller === 'string') {
      return caller === 'nobody'
        ? json(200, { data: { note: null } })
        : json(401, { errors: [{ message: 'Invalid token' }] });
    }
    // What an open project would show to anyone does not exist. All else asks for a token.
    if (
      caller === 'nobody' &&
      /\/projects\/[^/]+($|\/repository\/(?!.*statuses$))/.test(request.url.pathname)
    ) {
      return apiError(404, 'Project Not Found');
    }
    if (typeof caller === 'string') return apiError(401, 'Unauthorized');
    return (
      (await dispatch([routes.graphql], graphql, request, caller)) ??
      (await dispatch(routes.root, below('/api/v4'), request, caller)) ??
      (await project(request, caller)) ??
      json(404, { error: '404 Not Found' })
    );
  }

  async function git(request: Request): Promise<Reply> {
    const { pathname, search } = request.url;
    // Only the first request is sent on. A client must go on at the address that it was given.
    if (!pathname.includes('.git/')) {
      const location = core.origin + pathname.replace(/\/info\/refs$/, '.git$&') + search;
      return pathname.endsWith('/info/refs') ? text(301, '', { location }) : text(404, 'Not Found');
    }
    const caller = access.identify(request.headers, 'git');
    if (typeof caller === 'string') {
      return text(401, 'HTTP Basic: Access denied.', { 'www-authenticate': 'Basic realm="GitLab"' });
    }
    const notFound = text(404, 'The project could not be found, or you may not view it.');
    if (!access.canSee(caller)) return notFound;

    const isPush = (pathname + search).endsWith('git-receive-pack');
    const scopes = ['api', 'write_repository', ...(isPush ? [] : ['read_api', 'read_repository'])];
    if (!scopes.some((scope) => caller.scopes.includes(scope)) || (isPush && caller.level < developer)) {
      return text(403, `You are not allowed to ${isPush ? 'upload' : 'download'} code.`);
    }
    const prefix = below(`/${projectPath}\\.git`);
    return (await dispatcher<Caller>(apiError)(core.gitRoutes, prefix, request, caller)) ?? notFound;
  }

  return (request: Request) => {
    if (!below('/').test(request.url.pathname)) return text(404, 'Not Found');
    return below('/api/').test(request.url.pathname) ? api(request) : git(request);
  };
}
