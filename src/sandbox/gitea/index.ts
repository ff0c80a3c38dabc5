import { startCore } from '../git-host/core.ts';
import { dispatcher, type Reply, type Request } from '../git-host/http.ts';
import { tokenLogin } from '../git-host/people.ts';
import type { GitHost, GitHostOptions } from '../git-host/types.ts';
import { createAccess } from '../github/access.ts';
import { commentRoutes } from '../github/comments.ts';
import type { Caller } from '../github/http.ts';
import { gitRoutes } from '../github/router.ts';
import { apiPath as gitHubApiPath, fullName, layout } from '../github/shapes.ts';
import { createStatuses } from '../github/statuses.ts';
import { apiError, ownRoutes } from './api.ts';
import { createHooks } from './hooks.ts';

const apiPath = '/api/v1';
const dispatch = dispatcher<Caller>(apiError);

/** Starts a stand-in for Gitea, with the one repository sandbox/infra, on 127.0.0.1. Much of it is GitHub's. */
export async function startGitea(options: GitHostOptions): Promise<GitHost> {
  const core = await startCore(options, layout);
  const { origin, pulls, people } = core;
  const repoUrl = `${origin}/${fullName}.git`;
  const apiUrl = origin + apiPath;
  // Nobody less may ask who can write.
  people.setPermission(tokenLogin, 'admin');

  const access = createAccess(people, options.token, undefined, () => []);
  const statuses = createStatuses(core.repository);
  const hooks = createHooks(core, repoUrl);
  // The first that matches answers.
  const routes = [
    ...ownRoutes(core),
    ...hooks.routes,
    ...[...access.repositoryRoutes, ...commentRoutes(core)].filter(({ only }) => only !== 'app'),
    ...statuses.routes.filter(({ method }) => method === 'POST'),
  ];
  const rootRoutes = access.rootRoutes.filter(({ only }) => only !== 'app');

  async function api(request: Request, caller: Caller | undefined): Promise<Reply> {
    // Gitea has no rate limit, but a proxy before it may.
    if (Date.now() < core.faults.rateLimitedUntil) return { status: 429, body: 'Too Many Requests\n' };
    if (!caller && request.headers.authorization) return apiError(401, 'invalid username, password or token');
    const reply =
      caller &&
      ((await dispatch(routes, new RegExp(`^${apiPath}/repos/${fullName}`, 'i'), request, caller)) ??
        (await dispatch(rootRoutes, new RegExp(`^${apiPath}`), request, caller)));
    if (typeof reply?.body !== 'string') return reply ?? apiError(404, 'not found');
    return { ...reply, body: reply.body.replaceAll(origin + gitHubApiPath, apiUrl) };
  }

  async function answer(request: Request): Promise<Reply> {
    const caller = access.identify(request.headers);
    if (request.url.pathname.startsWith(`${apiPath}/`)) return api(request, caller);
    if (!caller) return { status: 401, headers: { 'www-authenticate': 'Basic realm="Gitea"' } };
    const reply = await dispatch(gitRoutes(core), new RegExp(`^/${fullName}(\\.git)?`, 'i'), request, caller);
    return reply ?? { status: 404, body: 'Not found.\n' };
  }

  const recipe = (path: string, body: object) => ({
    method: 'POST',
    url: `${apiUrl}/repos/${fullName}/${path}`,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

  return {
    ...core.serve({ answer, error: apiError, ...hooks.listeners }),
    repoUrl,
    apiUrl,
    howTo: {
      comment: (number, body) => recipe(`issues/${number}/comments`, { body }),
      merge: (number) => recipe(`pulls/${number}/merge`, { Do: 'merge' }),
    },
    statuses: statuses.of,
    onStatus: statuses.listen,
    requiredStatus: (number, context) => statuses.latest(pulls.get(number).head, context),
  };
}
