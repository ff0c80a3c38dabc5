import type * as git from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { z } from 'zod';
import type { Core } from '../git-host/core.ts';
import { ask, contains, mergeBaseOf } from '../git-host/history.ts';
import { json, type Reply } from '../git-host/http.ts';
import type { Pull } from '../git-host/pulls.ts';
import { bodyOf, enumOf, list, query, refusal, validated, type Call, type Route } from './http.ts';
import { pullIn, pullPath, type Iteration, type Iterations } from './iterations.ts';
import { guidOf, idOf, repositoryId, timestamp, type Shapes, type Wire } from './shapes.ts';

const forkId = guidOf('fork');
const pullStatus = enumOf('notSet', 'active', 'abandoned', 'completed', 'all');
const text = z
  .object({
    title: z.string().min(1).max(400),
    description: z
      .string()
      .max(4000, 'A description for a pull request must not be longer than 4000 characters.'),
  })
  .partial();
const branchRef = z
  .string()
  .startsWith('refs/heads/')
  .transform((ref) => ref.slice('refs/heads/'.length));
const creation = text
  .required({ title: true })
  .extend({ sourceRefName: branchRef, targetRefName: branchRef });
const update = text.extend({
  status: pullStatus.optional(),
  targetRefName: branchRef.optional(),
  lastMergeSourceCommit: z.object({ commitId: z.string() }).optional(),
  completionOptions: z
    .object({
      mergeStrategy: enumOf('notSet', 'noFastForward', 'squash').optional(),
      squashMerge: z.boolean().optional(),
    })
    .optional(),
});

export const statusOf = ({ closedAt, mergeCommit }: Pull) =>
  mergeCommit ? 'completed' : closedAt === undefined ? 'active' : 'abandoned';

export const sourceRefOf = ({ isFork, number, branch }: Pull) =>
  isFork ? `refs/pull/${number}/source` : `refs/heads/${branch}`;

export type PullJson = (pull: Pull) => Wire<git.GitPullRequest>;

/** All that is said of a pull request without asking git. */
export function createPullJson(shapes: Shapes, iterations: Iterations): PullJson {
  return (pull) => {
    const { number, branch, closedAt, mergeCommit } = pull;
    const tried = iterations.lastMerged(number);
    const isQueued = !mergeCommit && tried !== iterations.latest(number);
    const fork = { id: forkId, name: 'infra.fork', url: shapes.repositoryApi.replace(repositoryId, forkId) };
    return {
      repository: shapes.repository(),
      pullRequestId: number,
      codeReviewId: number,
      status: statusOf(pull),
      createdBy: shapes.identity(pull.author),
      creationDate: timestamp(pull.createdAt),
      closedDate: closedAt === undefined ? undefined : timestamp(closedAt),
      closedBy: pull.closedBy === undefined ? undefined : shapes.identity(pull.closedBy),
      title: pull.title,
      description: pull.body || undefined,
      sourceRefName: sourceRefOf(pull),
      targetRefName: `refs/heads/${pull.base}`,
      forkSource: pull.isFork ? { name: `refs/heads/${branch}`, repository: fork } : undefined,
      mergeStatus: isQueued ? 'queued' : 'succeeded',
      isDraft: false,
      mergeId: guidOf(`merge ${number}`),
      lastMergeSourceCommit: shapes.commitRef((isQueued ? tried : pull).head),
      lastMergeTargetCommit: shapes.commitRef((isQueued ? tried : pull).baseSha),
      lastMergeCommit: mergeCommit ? shapes.commitRef(mergeCommit) : undefined,
      completionOptions: pull.method && {
        mergeStrategy: pull.method === 'squash' ? 'squash' : 'noFastForward',
      },
      reviewers: [],
      url: shapes.pullApi(number),
      supportsIterations: true,
    };
  };
}

/** `isLenient` lets a person complete a pull request without naming its head. */
export function pullRoutes(core: Core, shapes: Shapes, iterations: Iterations, isLenient: boolean): Route[] {
  const { pulls, repository } = core;
  const pullJson = createPullJson(shapes, iterations);

  /** An open pull request has a `lastMergeCommit` too: the trial merge, which is on no branch. */
  async function withTrialMerges(found: readonly Pull[]) {
    const trials = await ask(repository, 'for-each-ref', '--format=%(refname) %(objectname)', 'refs/pull');
    return found.map((pull) => {
      const said = pullJson(pull);
      if (said.status !== 'active' || said.mergeStatus === 'queued') return said;
      const [, trial] = new RegExp(String.raw`/${pull.number}/merge (\w+)`).exec(trials) ?? [];
      return trial
        ? { ...said, lastMergeCommit: shapes.commitRef(trial) }
        : { ...said, mergeStatus: 'conflicts' };
    });
  }

  const one = async (call: Call) => json(200, (await withTrialMerges([pullIn(pulls, call)]))[0]);

  async function search(call: Call): Promise<Reply> {
    const criterion = (name: string) => query(call, `searchCriteria.${name}`) ?? query(call, name);
    const fits = (name: string, value: string) => (criterion(name) ?? value) === value;
    const status = validated(criterion('status') ?? 'active', pullStatus);
    const isByClosing = ['closed', '2'].includes(criterion('queryTimeRangeType')?.toLowerCase() ?? '');
    const isInTime = (time = NaN) =>
      (!criterion('minTime') || time >= Date.parse(criterion('minTime') ?? '')) &&
      (!criterion('maxTime') || time <= Date.parse(criterion('maxTime') ?? ''));
    const found = pulls
      .all()
      .filter(
        (pull) =>
          [statusOf(pull), 'all'].includes(status === 'notSet' ? 'active' : status) &&
          fits('sourceRefName', sourceRefOf(pull)) &&
          fits('targetRefName', `refs/heads/${pull.base}`) &&
          fits('creatorId', idOf(pull.author)) &&
          fits('sourceRepositoryId', pull.isFork ? forkId : repositoryId) &&
          isInTime(isByClosing ? pull.closedAt : pull.createdAt),
      )
      .toReversed();
    const page = found.slice(Number(query(call, '$skip') ?? 0));
    const value = await withTrialMerges(page.slice(0, Math.min(Number(query(call, '$top') ?? 101), 1000)));
    return list(
      value.map((pull) => ({
        ...pull,
        description: pull.description?.slice(0, 400),
        repository: shapes.repositoryRef,
      })),
    );
  }

  async function create(call: Call): Promise<Reply> {
    const { sourceRefName: branch, targetRefName: base, title, description: body } = bodyOf(call, creation);
    const number = await core.change(() => {
      const message = 'TF401179: An active pull request for the source and target branch already exists.';
      if (pulls.openFrom(branch, base)) throw refusal(409, 'GitPullRequestExistsException', message);
      return pulls.create({ branch, base, title, body, author: call.caller.login });
    });
    return json(201, pullJson(pulls.get(number)));
  }

  function apply(call: Call): unknown {
    const pull = pullIn(pulls, call);
    const {
      status,
      targetRefName,
      lastMergeSourceCommit,
      completionOptions: how,
      ...text
    } = bodyOf(call, update);
    const by = call.caller.login;
    if (status === 'active' && statusOf(pull) === 'abandoned') pulls.reopen(pull.number);
    else if (statusOf(pull) !== 'active') {
      const message = 'TF401181: The pull request cannot be edited due to its state.';
      throw refusal(400, 'GitPullRequestNotEditableException', message);
    }
    pulls.edit(pull.number, { title: text.title, body: text.description });
    if (targetRefName) return pulls.retarget(pull.number, targetRefName);
    if (status === 'abandoned') pulls.close(pull.number, by);
    if (status !== 'completed') return undefined;

    if (!lastMergeSourceCommit && !isLenient) {
      const message = 'You must specify a valid LastMergeSourceCommit to perform this operation.';
      throw refusal(400, 'InvalidArgumentValueException', message);
    }
    if (lastMergeSourceCommit && lastMergeSourceCommit.commitId !== pull.head) {
      const message = 'TF401192: The source branch has been modified since the last merge attempt.';
      throw refusal(409, 'GitPullRequestStaleException', message);
    }
    const method = how?.squashMerge || how?.mergeStrategy === 'squash' ? 'squash' : 'merge';
    return pulls.merge(pull.number, { method, by });
  }

  async function iterationJson(pull: Pull, each: Iteration): Promise<Wire<git.GitPullRequestIteration>> {
    const before = iterations.of(pull.number)[each.id - 2] ?? each;
    const common = await mergeBaseOf(repository, each.head, each.baseSha);
    const isForced = !(await contains(repository, each.head, before.head));
    return {
      id: each.id,
      author: shapes.identity(pull.author),
      createdDate: timestamp(each.createdAt),
      updatedDate: timestamp(each.createdAt),
      sourceRefCommit: { commitId: each.head },
      targetRefCommit: { commitId: each.baseSha },
      commonRefCommit: common ? { commitId: common } : undefined,
      hasMoreCommits: false,
      reason: isForced ? 'forcePush' : 'push',
      ...(before.base !== each.base && {
        reason: 'retarget',
        oldTargetRefName: `refs/heads/${before.base}`,
        newTargetRefName: `refs/heads/${each.base}`,
      }),
    };
  }

  async function history(call: Call): Promise<Reply> {
    const pull = pullIn(pulls, call);
    const { id } = call.params;
    if (id) return json(200, await iterationJson(pull, iterations.get(pull.number, Number(id))));
    return list(await Promise.all(iterations.of(pull.number).map((each) => iterationJson(pull, each))));
  }

  const patch = (call: Call) => core.change(() => apply(call)).then(() => one(call));
  return [
    { method: 'GET', path: /^\/pullRequests$/i, handle: search },
    { method: 'POST', path: /^\/pullRequests$/i, writes: 'contents', handle: create },
    { method: 'GET', path: pullPath(), handle: one },
    { method: 'PATCH', path: pullPath(), writes: 'contents', handle: patch },
    { method: 'GET', path: pullPath(String.raw`/iterations(?:/(?<id>\d+))?`), handle: history },
  ];
}
