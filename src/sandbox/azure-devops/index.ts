import type { CommentEvent } from '../git-host/comments.ts';
import { startCore } from '../git-host/core.ts';
import { isRetargeted, type PullEvent } from '../git-host/pulls.ts';
import type { Recipe } from '../git-host/types.ts';
import { createAccess } from './access.ts';
import { locationRoutes } from './discovery.ts';
import { gitConfig, gitRoutes } from './git.ts';
import { createHooks } from './hooks.ts';
import { apiError } from './http.ts';
import { createIterations } from './iterations.ts';
import { objectRoutes } from './objects.ts';
import { createPullJson, pullRoutes, sourceRefOf, statusOf } from './pull-api.ts';
import { createRouter } from './router.ts';
import { createShapes, idOf, projectId, repositoryId, repositoryName, uniqueNameOf } from './shapes.ts';
import { createStatuses } from './statuses.ts';
import { commentJson, threadRoutes } from './thread-api.ts';
import { createThreads } from './threads.ts';
import type { AzureDevOps, AzureDevOpsOptions, SignIn } from './types.ts';

const layout = {
  path: `sandbox/${repositoryName}`,
  pullRefs: { prefix: 'refs/pull', forkHead: 'source', merge: 'merge' },
  gitConfig,
};

/** Starts a stand-in for Azure DevOps, with the one repository Shop Platform/infra, on 127.0.0.1. */
export async function startAzureDevOps(options: AzureDevOpsOptions): Promise<AzureDevOps> {
  const { collection = 'sandbox', mergeLagMs = 5000 } = options;
  const core = await startCore(options, layout);
  const { pulls, people } = core;
  const shapes = createShapes(`${core.origin}/${collection}`, people.visibility);
  const faults: { signIn?: SignIn; delayedSeconds: number } = { delayedSeconds: 0 };

  const access = createAccess(people, options);
  const hooks = createHooks(core, shapes);
  const iterations = createIterations(pulls, mergeLagMs);
  const pullJson = createPullJson(shapes, iterations);
  const statuses = createStatuses(core, shapes, iterations);
  const threads = createThreads(core.comments);
  const routes = {
    git: gitRoutes(core),
    collection: [...locationRoutes(shapes, options.collection !== undefined), hooks.route, access.route],
    repository: [
      ...objectRoutes(core.repository, shapes),
      ...pullRoutes(core, shapes, iterations, options.token === undefined),
      ...statuses.routes,
      ...threadRoutes(core, shapes, threads),
    ],
  };

  function onPull(event: PullEvent): void {
    const { action, pull } = event;
    // No event tells of a new title or description.
    if (action === 'edited' && !isRetargeted(event)) return;
    const status = ['StatusUpdate', `The pull request is now ${statusOf(pull)}.`] as const;
    const notes = {
      opened: ['PolicyStatusUpdate', 'Policy status has been updated'],
      synchronize: ['RefUpdate', `The reference ${sourceRefOf(pull)} was updated.`],
      edited: ['TargetChanged', `The target branch is now ${pull.base}.`],
      closed: status,
      reopened: status,
    } as const;
    const [kind, text] = notes[action];
    threads.note(pull.number, kind, text);
    const change = action === 'opened' ? 'created' : 'updated';
    hooks.send(`git.pullrequest.${change}`, `Pull request ${pull.number} was ${change}.`, pullJson(pull));
  }

  function onComment(event: CommentEvent): void {
    const { thread, entry } = threads.follow(event);
    hooks.send('ms.vss-code.git-pullrequest-comment-event', `A comment was ${event.action}.`, {
      comment: commentJson(shapes, thread, entry),
      pullRequest: pullJson(pulls.get(thread.pull)),
    });
  }

  const recipe = (method: string, url: string, body: object): Recipe => ({
    method,
    url: `${url}?api-version=7.1`,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

  return {
    ...core.serve({
      answer: createRouter(collection, routes, access, () => ({ ...core.faults, ...faults })),
      error: apiError,
      onPush: hooks.sendPush,
      onPull,
      onComment,
    }),
    repoUrl: shapes.repoUrl,
    apiUrl: shapes.apiUrl,
    projectId,
    repositoryId,
    idOf,
    howTo: {
      comment: (number, content) =>
        recipe('POST', `${shapes.pullApi(number)}/threads`, { comments: [{ content, commentType: 'text' }] }),
      merge: (number) => recipe('PATCH', shapes.pullApi(number), { status: 'completed' }),
      note: `On Azure DevOps only those in policy.approvers can approve. Add ${uniqueNameOf('maintainer')} there in trueup.yaml, and push it to main first.`,
    },

    statuses: statuses.of,
    onStatus: statuses.listen,
    requiredStatus: statuses.required,
    reply: (commentId, author, body) => core.answered(() => threads.reply(commentId, author, body).id),
    likeComment: (id) => threads.like(id),
    threads: (number) => structuredClone(threads.of(number)),
    finishMerges: iterations.finishMerges,

    limitToken: access.limitToken,
    setSignIn: (status) => void (faults.signIn = status),
    setDelayed: (seconds) => void (faults.delayedSeconds = seconds),
  };
}
