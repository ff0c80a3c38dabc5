import { z } from 'zod';
import type { Core } from '../git-host/core.ts';
import { mergeBaseOf, readLog } from '../git-host/history.ts';
import { countIn, json, jsonBody, Refusal, type Reply } from '../git-host/http.ts';
import type { Pull } from '../git-host/pulls.ts';
import { defaultBranch } from '../git-host/repository.ts';
import { commentJson } from '../github/comments.ts';
import type { Call, Route } from '../github/http.ts';
import { pullJson as gitHubPullJson, stateOf } from '../github/pull-api.ts';
import { owner, repositoryJson, userJson } from '../github/shapes.ts';

const mergeRequest = z.object({ Do: z.enum(['merge', 'squash']) });
const text = z.object({ title: z.string(), body: z.string() }).partial();
const newPull = text.extend({ title: z.string().min(1), head: z.string(), base: z.string() });
const update = text.extend({ state: z.enum(['open', 'closed']).optional() });

export const apiError = (status: number, message: string) => json(status, { message, url: '/api/swagger' });

export function pullJson(origin: string, pull: Pull) {
  const { head, base, ...rest } = gitHubPullJson(origin, pull);
  const side = (given: typeof head) => ({ ...given, label: given.ref, repo_id: given.repo.id });
  return {
    ...rest,
    html_url: rest.html_url.replace('/pull/', '/pulls/'),
    head: side(head),
    base: side(base),
  };
}

function pageOf(items: readonly unknown[], url: URL): Reply {
  const size = Math.min(countIn(url, 'limit', 30), 50);
  const number = countIn(url, 'page', 1);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  return json(200, items.slice((number - 1) * size, number * size), {
    'x-total-count': String(items.length),
    ...(number * size < items.length && { link: `<${next.href}>; rel="next"` }),
  });
}

/** Below the repository, where Gitea differs from GitHub. */
export function ownRoutes({ origin, repository, pulls, comments, people, change }: Core): Route[] {
  async function withMergeBase(pull: Pull) {
    const { head, ...rest } = pullJson(origin, pull);
    const hasBranch = pull.isFork || (await repository.resolve(`refs/heads/${pull.branch}`));
    return {
      ...rest,
      head: hasBranch ? head : { ...head, ref: `refs/pull/${pull.number}/head` },
      merge_base: await mergeBaseOf(repository, pull.baseSha, pull.head),
    };
  }
  const pullOf = ({ params }: Call) => pulls.get(Number(params.number));

  async function listPulls({ url }: Call): Promise<Reply> {
    const state = url.searchParams.get('state') ?? 'open';
    const base = url.searchParams.get('base_branch');
    const poster = url.searchParams.get('poster');
    const wanted = pulls
      .all()
      .filter((pull) => [stateOf(pull), 'all'].includes(state) && (!base || pull.base === base))
      .filter((pull) => !poster || pull.author === poster);
    return pageOf(await Promise.all(wanted.reverse().map(withMergeBase)), url);
  }

  async function create(call: Call): Promise<Reply> {
    const { data } = newPull.safeParse(jsonBody(call));
    if (!data) return apiError(422, '[Title]: Required');
    const { head: branch, ...rest } = data;
    const number = await change(() => {
      if (pulls.openFrom(branch, rest.base))
        throw new Refusal(409, 'pull request already exists for these targets');
      return pulls.create({ ...rest, branch, author: call.caller.login });
    });
    return json(201, await withMergeBase(pulls.get(number)));
  }

  async function edit(call: Call): Promise<Reply> {
    const { state, ...text } = update.parse(jsonBody(call));
    const { login } = call.caller;
    await change(() => {
      const pull = pullOf(call);
      if (login !== pull.author && !people.canWrite(login)) throw new Refusal(403, 'Forbidden');
      if (state && pull.mergeCommit)
        throw new Refusal(412, 'cannot change state of this pull request, it was already merged');
      pulls.edit(pull.number, text);
      if (state === 'closed' && stateOf(pull) === 'open') pulls.close(pull.number, login);
      if (state === 'open' && stateOf(pull) === 'closed') pulls.reopen(pull.number);
    });
    return json(201, await withMergeBase(pullOf(call)));
  }

  async function merge(call: Call): Promise<Reply> {
    const { data } = mergeRequest.safeParse(jsonBody(call));
    if (!data) return apiError(422, '[Do]: Required');
    if (!people.canWrite(call.caller.login)) return apiError(405, 'User not allowed to merge PR');
    await change(() => pulls.merge(pullOf(call).number, { method: data.Do, by: call.caller.login }));
    return { status: 200 };
  }

  /** They come all at once, whatever page is asked for. */
  const listComments = (call: Call) =>
    json(
      200,
      comments.of(pullOf(call).number).map((comment) => commentJson(origin, comment)),
    );

  async function listCommits({ url }: Call): Promise<Reply> {
    const tip = await repository.resolve(url.searchParams.get('sha') ?? defaultBranch);
    if (!tip) return json(404, null);
    const not = url.searchParams.get('not');
    const excluded = not && (await repository.resolve(not));
    if (not && !excluded) return apiError(500, '');
    const commits = await readLog(repository, tip, ...(excluded ? ['--not', excluded] : []));
    const listed = commits.map(({ id, time, message, parents }) => ({
      sha: id,
      created: time,
      commit: { message },
      parents: parents.map((sha) => ({ sha })),
    }));
    return pageOf(listed, url);
  }

  function permission({ params: { login = '' }, caller }: Call): Reply {
    if (login !== caller.login && !people.isAdmin(caller.login)) {
      return apiError(403, 'Only admins can query all permissions');
    }
    if (!people.logins().includes(login.toLowerCase())) return apiError(404, 'user does not exist');
    const known = people.levelOf(login);
    const level =
      login === owner ? 'owner' : known === 'maintain' ? 'write' : known === 'triage' ? 'read' : known;
    return json(200, { permission: level, role_name: level, user: userJson(origin, login) });
  }

  function getRepository({ caller: { login } }: Call): Reply {
    const permissions = { admin: people.isAdmin(login), push: people.canWrite(login), pull: true };
    return json(200, { ...repositoryJson(origin), private: people.visibility() !== 'public', permissions });
  }

  const getPull = async (call: Call) => json(200, await withMergeBase(pullOf(call)));
  return [
    { method: 'GET', path: /^$/, handle: getRepository },
    { method: 'GET', path: /^\/pulls$/, handle: listPulls },
    { method: 'GET', path: /^\/pulls\/(?<number>\d+)$/, handle: getPull },
    { method: 'POST', path: /^\/pulls$/, handle: create },
    { method: 'PATCH', path: /^\/pulls\/(?<number>\d+)$/, handle: edit },
    { method: 'POST', path: /^\/pulls\/(?<number>\d+)\/merge$/, handle: merge },
    { method: 'GET', path: /^\/issues\/(?<number>\d+)\/comments$/, handle: listComments },
    { method: 'GET', path: /^\/commits$/, handle: listCommits },
    { method: 'GET', path: /^\/collaborators\/(?<login>[^/]+)\/permission$/, handle: permission },
  ];
}
