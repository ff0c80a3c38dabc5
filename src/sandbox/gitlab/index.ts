import { startCore } from '../git-host/core.ts';
import { defaultAuthor, tokenLogin } from '../git-host/people.ts';
import type { GitHost, GitHostOptions } from '../git-host/types.ts';
import { createAccess } from './access.ts';
import { commitRoutes } from './commits.ts';
import { createEvents } from './events.ts';
import { graphqlRoute } from './graphql.ts';
import { createHooks } from './hooks.ts';
import { apiError } from './http.ts';
import { mergeRequestRoutes } from './merge-requests.ts';
import { createNotes } from './notes.ts';
import { createPipelines, type Pipeline, type PipelineOptions, type PipelineTarget } from './pipelines.ts';
import { createRouter } from './router.ts';
import { projectId, projectPath } from './shapes.ts';
import { createStatuses } from './statuses.ts';

export interface GitLabOptions extends GitHostOptions {
  /** A relative URL root, such as `/gitlab`. */
  readonly root?: string;
}

export interface GitLab extends GitHost {
  /** Starts a pipeline of GitLab's own CI, and resolves to its id. A fork's belongs to the fork's project. */
  runPipeline(target: PipelineTarget, options?: PipelineOptions): Promise<number>;
  /** Those of forks too, oldest first. */
  pipelines(): Pipeline[];
  /** Adds an emoji to a note, which moves its `updated_at` and is no edit. */
  react(id: number): void;
  /** The name of each quick action that was taken out of a note or a description, whether or not it had an effect. */
  readonly quickActions: readonly string[];
  /** Turns on "Pipelines must succeed". */
  requirePipelines(): void;
  /** The bot's token starts with `api`. */
  limitToken(scopes: readonly string[]): void;
}

const layout = {
  path: projectPath,
  pullRefs: { prefix: 'refs/merge-requests', head: 'head', forkHead: 'head' },
};

/** Starts a stand-in for GitLab, with the one project sandbox/platform/infra, on 127.0.0.1. */
export async function startGitLab({ root = '', ...options }: GitLabOptions): Promise<GitLab> {
  const core = await startCore(options, layout);
  const { comments, answered } = core;
  const site = core.origin + root;
  // Nobody less may merge into a protected branch, or post a status there.
  for (const login of [defaultAuthor, tokenLogin]) core.people.setPermission(login, 'maintain');

  const access = createAccess(core, site, options.token);
  const events = createEvents(core, site);
  const { send, routes: hookRoutes } = createHooks(core, site, events);
  const pipelines = createPipelines(core, (pipeline) => send(events.pipeline(pipeline)));
  const statuses = createStatuses(core, site, pipelines);
  const notes = createNotes(core, site, access);
  const answer = createRouter(core, root, access, {
    root: access.rootRoutes,
    project: [
      ...access.projectRoutes,
      ...commitRoutes(core, site, pipelines),
      ...statuses.routes,
      ...mergeRequestRoutes(core, site, pipelines, access.needsPipeline, notes.runActions),
      ...notes.routes,
      ...hookRoutes,
    ],
    graphql: graphqlRoute(notes, access),
  });
  const mergeRequestUrl = (number: number) => `${site}/api/v4/projects/${projectId}/merge_requests/${number}`;

  return {
    ...core.serve({
      answer,
      error: apiError,
      onPush: async (update, pusher) => send(await events.push(update, pusher)),
      onPull(event) {
        pipelines.updateHeads();
        notes.record(event);
        send(events.mergeRequest(event));
      },
      onComment(event) {
        if (event.action !== 'deleted') send(events.note(event));
      },
    }),
    repoUrl: `${site}/${projectPath}`,
    apiUrl: `${site}/api/v4`,
    howTo: {
      comment: (number, body) => ({
        method: 'POST',
        url: `${mergeRequestUrl(number)}/notes`,
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ body }),
      }),
      merge: (number) => ({ method: 'PUT', url: `${mergeRequestUrl(number)}/merge` }),
    },

    // A note of nothing but quick actions is not kept, and has no id.
    comment: (pull, login, body) => answered(async () => (await notes.write({ pull, login, body }))?.id ?? 0),
    editComment: (id, body) =>
      answered(async () => {
        const { pull, author } = comments.get(id);
        await notes.write({ pull, login: author, body, id });
      }),
    react: comments.touch,
    quickActions: notes.quickActions,

    statuses: statuses.of,
    onStatus: statuses.listen,
    requiredStatus: statuses.required,
    runPipeline: (target, how) => core.act(() => pipelines.run(target, how)),
    pipelines: pipelines.all,
    requirePipelines: access.requirePipelines,
    limitToken: access.limitToken,
  };
}
