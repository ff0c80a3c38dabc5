import { z } from 'zod';
import type { Core } from '../git-host/core.ts';
import { json, Refusal, type Reply } from '../git-host/http.ts';
import type { MergeOptions, Pull, PullEvent } from '../git-host/pulls.ts';
import type { GraphNode } from './graphql.ts';
import { apiError, bodyOf, paginate, type Call, type Route } from './http.ts';
import {
  all,
  fullName,
  owner,
  identity,
  links,
  repositoryApi,
  repositoryJson,
  timestamp,
  userJson,
} from './shapes.ts';
import type { WebhookEvent } from './webhooks.ts';

const text = z.object({ title: z.string().min(1).max(256), body: z.string().max(65_536) }).partial();
const newPull = text.extend({ head: z.string(), base: z.string() });
const update = text.extend({ state: z.enum(['open', 'closed']).optional() });
const mergeRequest = z.object({ merge_method: z.enum(['merge', 'squash']).optional() });

const invalid = (message: string) =>
  new Refusal(
    422,
    message,
    apiError(422, 'Validation Failed', [{ resource: 'PullRequest', code: 'custom', message }]),
  );

export function pullRoutes(
  { pulls, people, change }: Core,
  merge: (number: number, how?: MergeOptions) => Promise<string>,
): Route[] {
  function list({ url }: Call): Reply {
    const state = url.searchParams.get('state') ?? 'open';
    const base = url.searchParams.get('base');
    // One that names no owner is ignored.
    const head = /.+:.+/.exec(url.searchParams.get('head') ?? '')?.[0];
    const wanted = pulls
      .all()
      .filter((pull) => [stateOf(pull), 'all'].includes(state) && (!base || pull.base === base))
      .filter((pull) => !head || pullJson(url.origin, pull).head.label === head);
    const { page, headers } = paginate(wanted.reverse(), url);
    return json(
      200,
      page.map((pull) => pullJson(url.origin, pull)),
      headers,
    );
  }

  function get({ url, params }: Call): Reply {
    return json(200, pullJson(url.origin, pulls.get(Number(params.number))));
  }

  async function post(call: Call): Promise<Reply> {
    const { head: branch, ...rest } = bodyOf(call, 'PullRequest', newPull);
    const number = await change(() => {
      if (pulls.openFrom(branch, rest.base))
        throw invalid(`A pull request already exists for ${owner}:${branch}.`);
      return pulls.create({ ...rest, branch, author: call.caller.login });
    });
    return json(201, pullJson(call.url.origin, pulls.get(number)));
  }

  async function patch(call: Call): Promise<Reply> {
    const { state, ...text } = bodyOf(call, 'PullRequest', update);
    const { type, login } = call.caller;
    await change(() => {
      const pull = pulls.get(Number(call.params.number));
      if (type === 'user' && login !== pull.author && !people.canWrite(login))
        throw new Refusal(403, 'Forbidden');
      pulls.edit(pull.number, text);
      if (state === 'closed' && stateOf(pull) === 'open') pulls.close(pull.number, login);
      if (state === 'open' && stateOf(pull) === 'closed') pulls.reopen(pull.number);
    });
    return get(call);
  }

  async function put(call: Call): Promise<Reply> {
    if (!people.canWrite(call.caller.login)) return apiError(403, 'Must have push access to merge.');
    const { merge_method: method } = bodyOf(call, 'PullRequest', mergeRequest);
    const sha = await merge(Number(call.params.number), { method, by: call.caller.login });
    return json(200, { sha, merged: true, message: 'Pull Request successfully merged' });
  }

  return [
    { method: 'GET', path: /^\/pulls$/, handle: list },
    { method: 'POST', path: /^\/pulls$/, writes: 'pull_requests', handle: post },
    { method: 'GET', path: /^\/pulls\/(?<number>\d+)$/, handle: get },
    { method: 'PATCH', path: /^\/pulls\/(?<number>\d+)$/, writes: 'pull_requests', handle: patch },
    { method: 'PUT', path: /^\/pulls\/(?<number>\d+)\/merge$/, writes: 'contents', handle: put },
  ];
}

export function pullWebhook(origin: string, { action, pull }: PullEvent): WebhookEvent {
  const common = {
    action,
    repository: repositoryJson(origin),
    sender: userJson(origin, pull.closedBy ?? pull.author),
  };
  return {
    name: 'pull_request',
    payload: { ...common, number: pull.number, pull_request: pullJson(origin, pull) },
  };
}

export const pullNode = ({ number, mergeCommit }: Pull): GraphNode => ({
  type: 'PullRequest',
  id: number,
  fields: { 'mergeCommit { oid }': mergeCommit ? { oid: mergeCommit } : null },
});

export const stateOf = (pull: Pull) => (pull.closedAt === undefined ? 'open' : 'closed');

export function pullJson(origin: string, pull: Pull) {
  const { number, author, mergeCommit } = pull;
  const url = `${repositoryApi(origin)}/pulls/${number}`;
  const closedAt = pull.closedAt === undefined ? null : timestamp(pull.closedAt);
  const side = (login: string, ref: string, sha: string) => ({
    label: `${login}:${ref}`,
    ref,
    sha,
    user: userJson(origin, login),
    repo: repositoryJson(origin, login),
  });
  return {
    ...identity('PullRequest', number),
    number,
    title: pull.title,
    body: pull.body || null,
    state: stateOf(pull),
    user: userJson(origin, author),
    author_association: pull.isFork ? 'NONE' : 'COLLABORATOR',
    base: side(owner, pull.base, pull.baseSha),
    head: side(pull.isFork ? author : owner, pull.branch, pull.head),
    created_at: timestamp(pull.createdAt),
    updated_at: closedAt ?? timestamp(pull.createdAt),
    closed_at: closedAt,
    merged: mergeCommit !== undefined,
    merged_at: mergeCommit ? closedAt : null,
    merged_by: mergeCommit && pull.closedBy ? userJson(origin, pull.closedBy) : null,
    merge_commit_sha: mergeCommit ?? null,
    mergeable_state: 'unknown',
    labels: [],
    url,
    html_url: `${origin}/${fullName}/pull/${number}`,
    ...links(url, 'comments commits diff issue patch review_comment review_comments statuses'),
    _links: all('comments commits html issue review_comment review_comments self statuses', { href: url }),
    ...all('assignee auto_merge mergeable milestone', null),
    ...all('draft locked maintainer_can_modify', false),
    ...all('additions changed_files comments commits deletions review_comments', 0),
  };
}
