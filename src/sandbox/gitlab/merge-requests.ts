import type { MergeRequestSchema } from '@gitbeaker/rest';
import { z } from 'zod';
import type { Core } from '../git-host/core.ts';
import { mergeBaseOf } from '../git-host/history.ts';
import { json, Refusal, type Reply } from '../git-host/http.ts';
import type { Pull } from '../git-host/pulls.ts';
import { developer, maintainer } from './access.ts';
import { pageOf, parametersOf, refusal, type Call, type Route } from './http.ts';
import { fullPipelineJson, isFor, pipelineJson, statusOf, type Pipelines } from './pipelines.ts';
import { extractQuickActions } from './quick-actions.ts';
import { globalIdOf, isProtected, projectId, projectPath, sourceProjectOf } from './shapes.ts';
import { timestamp, userJson, type Some } from './shapes.ts';

const filters = z.object({
  state: z.enum(['opened', 'closed', 'locked', 'merged', 'all']).default('all'),
  target_branch: z.string().optional(),
  source_branch: z.string().optional(),
  sort: z.enum(['asc', 'desc']).default('desc'),
});
const text = z
  .object({ title: z.string().min(1).max(255), description: z.string().max(1_048_576) })
  .partial();
const creation = text
  .required({ title: true })
  .extend({ source_branch: z.string(), target_branch: z.string() });
const update = text.extend({ state_event: z.enum(['close', 'reopen']).optional() });
const acceptance = z.object({
  sha: z.string().optional(),
  squash: z.union([z.boolean(), z.stringbool()]).optional(),
});

export const canMerge = (level: number, { base }: Pull) =>
  level >= (isProtected(base) ? maintainer : developer);

export function mergeRequestRoutes(
  { repository, pulls, change }: Core,
  site: string,
  pipelines: Pipelines,
  needsPipeline: () => boolean,
  runActions: (actions: readonly string[], by: { pull: number; login: string }) => Promise<void>,
): Route[] {
  function list(call: Call): Reply {
    const { state, target_branch: base, source_branch: branch, sort } = parametersOf(call, filters);
    const wanted = pulls
      .all()
      .filter((pull) => pull.base === (base ?? pull.base) && pull.branch === (branch ?? pull.branch))
      .map((pull) => mergeRequestJson(site, pull))
      .filter((each) => state === 'all' || each.state === state);
    return pageOf(sort === 'asc' ? wanted : wanted.reverse(), call.url);
  }

  /** Only a single merge request tells its pipeline and its merge base. */
  async function get({ params }: Call): Promise<Reply> {
    const pull = pulls.get(Number(params.iid));
    const head = pipelines.headOf(pull.number);
    const mergeBase = (await mergeBaseOf(repository, pull.baseSha, pull.head)) ?? null;
    return json(200, {
      ...mergeRequestJson(site, pull),
      head_pipeline: head ? fullPipelineJson(site, head) : null,
      diff_refs: { base_sha: mergeBase, start_sha: pull.baseSha, head_sha: pull.head },
    });
  }

  async function create(call: Call): Promise<Reply> {
    const {
      source_branch: branch,
      target_branch: base,
      title,
      description = '',
    } = parametersOf(call, creation);
    const { text: body, actions } = extractQuickActions(description);
    const { login } = call.caller;
    const pull = await change(() => {
      const twin = pulls.openFrom(branch, base)?.number;
      if (twin)
        throw refusal(409, [`Another open merge request already exists for this source branch: !${twin}`]);
      return pulls.create({ branch, base, title, body, author: login });
    });
    await runActions(actions, { pull, login });
    return json(201, mergeRequestJson(site, pulls.get(pull)));
  }

  /** An event that does not fit the state is passed over. */
  async function edit(call: Call): Promise<Reply> {
    const { title, description, state_event: event } = parametersOf(call, update);
    const { number, body, closedAt, mergeCommit } = pulls.get(Number(call.params.iid));
    const { text, actions } = extractQuickActions(description ?? body);
    const { login } = call.caller;
    await change(() => {
      pulls.edit(number, { title, body: text });
      if (event === 'close' && !closedAt) pulls.close(number, login);
      if (event === 'reopen' && closedAt && !mergeCommit) pulls.reopen(number);
    });
    await runActions(actions, { pull: number, login });
    return get(call);
  }

  const listPipelines = ({ params, url }: Call) =>
    pageOf(
      pipelines.ofPull(pulls.get(Number(params.iid))).map((each) => pipelineJson(site, each)),
      url,
    );

  async function merge(call: Call): Promise<Reply> {
    const pull = pulls.get(Number(call.params.iid));
    const { sha = pull.head, squash } = parametersOf(call, acceptance);
    if (!canMerge(call.caller.level, pull)) throw new Refusal(401, 'Unauthorized');
    if (sha !== pull.head) throw refusal(409, `SHA does not match HEAD of source branch: ${pull.head}`);
    const head = pipelines.headOf(pull.number);
    if (needsPipeline() && !(head && isFor(head, pull) && statusOf(head) === 'success'))
      throw new Refusal(405, 'Method Not Allowed');
    await change(() =>
      pulls.merge(pull.number, { method: squash ? 'squash' : 'merge', by: call.caller.login }),
    );
    return get(call);
  }

  return [
    { method: 'GET', path: /^\/merge_requests$/, handle: list },
    { method: 'GET', path: /^\/merge_requests\/(?<iid>\d+)$/, handle: get },
    { method: 'POST', path: /^\/merge_requests$/, needs: developer, handle: create },
    { method: 'PUT', path: /^\/merge_requests\/(?<iid>\d+)$/, needs: developer, handle: edit },
    { method: 'GET', path: /^\/merge_requests\/(?<iid>\d+)\/pipelines$/, handle: listPipelines },
    { method: 'PUT', path: /^\/merge_requests\/(?<iid>\d+)\/merge$/, handle: merge },
  ];
}

export function mergeRequestJson(site: string, pull: Pull) {
  const { number, mergeCommit = null, closedAt, head } = pull;
  const squash = pull.method === 'squash';
  const endedAt = closedAt === undefined ? null : timestamp(closedAt);
  return {
    id: globalIdOf(number),
    iid: number,
    project_id: projectId,
    title: pull.title,
    description: pull.body || null,
    state: mergeCommit ? 'merged' : endedAt ? 'closed' : 'opened',
    draft: false,
    author: userJson(site, pull.author),
    merge_user: mergeCommit && pull.closedBy ? userJson(site, pull.closedBy) : null,
    source_branch: pull.branch,
    target_branch: pull.base,
    source_project_id: sourceProjectOf(pull),
    target_project_id: projectId,
    sha: head,
    squash,
    // A fast-forward makes no merge commit. Here a squash lands as one, as in a project that is set to.
    merge_commit_sha: squash || mergeCommit === head ? null : mergeCommit,
    squash_commit_sha: squash ? mergeCommit : null,
    created_at: timestamp(pull.createdAt),
    updated_at: endedAt ?? timestamp(pull.createdAt),
    merged_at: mergeCommit ? endedAt : null,
    closed_at: mergeCommit ? null : endedAt,
    web_url: `${site}/${projectPath}/-/merge_requests/${number}`,
  } satisfies Some<MergeRequestSchema>;
}
