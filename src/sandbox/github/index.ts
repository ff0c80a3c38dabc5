import { startCore } from '../git-host/core.ts';
import type { Reply, Request } from '../git-host/http.ts';
import { createListeners } from '../git-host/listeners.ts';
import { createAccess } from './access.ts';
import { createCheckRuns } from './check-runs.ts';
import { commentNode, commentRoutes, commentWebhook } from './comments.ts';
import { compareRoute } from './compare.ts';
import { faultFor } from './faults.ts';
import { graphqlRoute } from './graphql.ts';
import { createHooks } from './hooks.ts';
import { apiError } from './http.ts';
import { createMergeQueue } from './merge-queue.ts';
import { pullNode, pullRoutes, pullWebhook } from './pull-api.ts';
import { pushEvent } from './push-event.ts';
import { matchingRefsRoute } from './refs.ts';
import { gitRoutes, isForApi, route, versionOf } from './router.ts';
import { apiPath, fullName, layout, repositoryApi } from './shapes.ts';
import { createStatuses } from './statuses.ts';
import type { Exchange, GitHub, GitHubOptions } from './types.ts';

/** Starts a stand-in for GitHub, with the one repository sandbox/infra, on 127.0.0.1. */
export async function startGitHub(options: GitHubOptions): Promise<GitHub> {
  const core = await startCore(options, layout);
  const { origin, repository, pulls, comments, answered } = core;
  const repoUrl = `${origin}/${fullName}.git`;
  const faults = { isGraphqlLimited: false, isRenamed: false };
  const exchanges = createListeners<Exchange>();

  const hooks = createHooks(core);
  const { send } = hooks;
  const access = createAccess(core.people, options.token, options.app, hooks.events);
  const statuses = createStatuses(repository);
  const checkRuns = createCheckRuns(repository);
  const queue = createMergeQueue(core, send);
  const routes = {
    git: gitRoutes(core),
    root: [...access.rootRoutes, ...hooks.rootRoutes],
    repository: [
      ...access.repositoryRoutes,
      ...hooks.repositoryRoutes,
      ...statuses.routes,
      ...checkRuns.routes,
      ...commentRoutes(core),
      ...pullRoutes(core, queue.merge),
      compareRoute(repository),
      matchingRefsRoute(repository),
    ],
    graphql: graphqlRoute(() => [...comments.all().map(commentNode), ...pulls.all().map(pullNode)]),
  };

  async function answer(request: Request): Promise<Reply> {
    const { method, url, headers, body } = request;
    const caller = access.identify(headers);
    const reply =
      faultFor({ ...core.faults, ...faults }, request, caller) ?? (await route(routes, request, caller));
    if (isForApi(request)) {
      const logged = { method, path: url.pathname + url.search, status: reply.status };
      const bodies = { requestBody: String(body), replyBody: String(reply.body ?? '') };
      exchanges.tell({ ...logged, version: versionOf(request), ...bodies });
    }
    return reply;
  }

  return {
    ...core.serve({
      answer,
      error: apiError,
      onPush: async (update, pusher) =>
        send({ name: 'push', payload: await pushEvent(repository, repoUrl, update, pusher) }),
      onPull: (event) => send(pullWebhook(origin, event)),
      onComment: (event) => send(commentWebhook(origin, pulls.get(event.comment.pull), event)),
    }),
    repoUrl,
    apiUrl: origin + apiPath,
    howTo: {
      comment: (number, body) => ({
        method: 'POST',
        url: `${repositoryApi(origin)}/issues/${number}/comments`,
        body: JSON.stringify({ body }),
      }),
      merge: (number) => ({ method: 'PUT', url: `${repositoryApi(origin)}/pulls/${number}/merge` }),
    },

    pull: (number) => ({ ...pulls.get(number), queued: queue.groupOf(number) }),
    enqueue: (number) => answered(() => queue.enqueue(number)),
    dequeue: (number) => answered(() => queue.dequeue(number)),
    merge: (number, how) => answered(() => queue.merge(number, how)),
    hideComment: comments.touch,
    statuses: statuses.of,
    requiredStatus: (number, context) => statuses.latest(pulls.get(number).head, context),
    checkRuns: checkRuns.of,
    onStatus: statuses.listen,
    onExchange: exchanges.listen,

    limitToken: (permissions) => access.limitToken(permissions),
    reinstallApp: () => access.reinstallApp(),
    selectRepository: (isSelected) => access.selectRepository(isSelected),
    rename: () => void (faults.isRenamed = true),
    setGraphqlLimited: (isLimited) => void (faults.isGraphqlLimited = isLimited),
  };
}
