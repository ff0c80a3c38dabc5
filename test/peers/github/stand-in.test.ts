import { json } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { checkedGitHub } from './checked.ts';
import { git, gitAs, scratchDirectory, serve, token } from '../../sandbox/github/support.ts';

const topic = { branch: 'topic', files: { b: 'b' } };
const revision = (github, name) => git(github.gitDirectory, 'rev-parse', name);
const parentsOf = async (github, sha) => (await revision(github, `${sha}^@`)).split('\n');

async function hearWebhooks(github) {
  const heard = [];
  const url = await serve(async (request, response) => {
    heard.push({ name: request.headers['x-github-event'], ...(await json(request)) });
    response.end();
  });
  github.setWebhook({ url, secret: 'webhook-secret' });
  return heard;
}

async function curl(github, login, method, path, body) {
  const response = await fetch(`${github.apiUrl}/repos/sandbox/infra/${path}`, {
    method,
    headers: login ? { authorization: `Basic ${btoa(`${login}:${token}`)}` } : {},
    body: body && JSON.stringify(body),
  });
  return { status: response.status, body: await response.json() };
}

test("a fork's main moves only the pull request's ref, and is announced as no push", async () => {
  const github = await checkedGitHub();
  const main = await revision(github, 'main');
  const heard = await hearWebhooks(github);
  const number = await github.openPull({ branch: 'main', fork: true });

  const head = await github.pushToPull(number, { b: 'b' });

  expect(await git(github.gitDirectory, 'show-ref')).toBe(
    `${main} refs/heads/main\n${head} refs/pull/1/head`,
  );
  expect(heard).toMatchObject([{ action: 'opened' }, { action: 'synchronize' }]);
});

test.each([
  ['merge', 2],
  ['squash', 1],
])('a %s joins the changes of both sides, with %i parents', async (method, parents) => {
  const github = await checkedGitHub();
  const number = await github.openPull(topic);
  const base = await github.commit({ c: 'c' });
  const heard = await hearWebhooks(github);

  const sha = await github.merge(number, { method });

  expect(await git(github.gitDirectory, 'ls-tree', '--name-only', 'main')).toBe('README.md\nb\nc');
  expect(await parentsOf(github, sha)).toEqual([base, github.pull(number).head].slice(0, parents));
  expect(heard).toMatchObject([
    { name: 'push', ref: 'refs/heads/main', after: sha },
    { name: 'pull_request', action: 'closed', pull_request: { merged: true, merge_commit_sha: sha } },
  ]);
});

test('a conflict is not merged', async () => {
  const github = await checkedGitHub();
  const number = await github.openPull(topic);
  const base = await github.commit({ b: 'other' });

  await expect(github.merge(number)).rejects.toThrow('not mergeable');

  expect(await revision(github, 'main')).toBe(base);
});

test('a merge queue asks for checks on the commit that it then lands', async () => {
  const github = await checkedGitHub();
  const number = await github.openPull(topic);
  const heard = await hearWebhooks(github);

  const sha = await github.enqueue(number);

  const { action, merge_group: group } = heard.find(({ name }) => name === 'merge_group');
  expect([action, group.head_sha, group.base_ref]).toEqual(['checks_requested', sha, 'refs/heads/main']);
  expect(await revision(github, group.head_ref)).toBe(sha);
  expect(await github.merge(number, { method: 'squash' })).toBe(sha);
});

test('a reopened pull request catches up with its branch', async () => {
  const github = await checkedGitHub();
  const number = await github.openPull(topic);
  await github.closePull(number);
  const head = await github.commit({ c: 'c' }, { branch: 'topic' });
  expect(await revision(github, 'refs/pull/1/head')).not.toBe(head);

  await github.reopenPull(number);

  expect(await revision(github, 'refs/pull/1/head')).toBe(head);
});

test('under autoPull a pushed branch is one pull request, merged once it is pushed to main', async () => {
  const github = await checkedGitHub({ autoPull: true });
  const clone = await scratchDirectory();
  await git(clone, 'clone', github.repoUrl, '.');
  for (const message of ['One', 'Two']) {
    await git(clone, 'commit', '--allow-empty', '-m', message);
    await gitAs('maintainer', clone, 'push', 'origin', 'HEAD:topic');
  }
  const head = await git(clone, 'rev-parse', 'HEAD');
  expect(await revision(github, 'refs/pull/1/head')).toBe(head);

  await git(clone, 'push', 'origin', 'HEAD:main');

  const { body } = await curl(github, 'maintainer', 'GET', 'pulls?state=all');
  expect(body).toMatchObject([{ number: 1, user: { login: 'maintainer' }, merge_commit_sha: head }]);
});

test('deleting its branch closes a pull request', async () => {
  const github = await checkedGitHub();
  await github.openPull(topic);

  await git(github.gitDirectory, 'push', github.repoUrl, ':topic');

  const { body } = await curl(github, 'maintainer', 'GET', 'pulls/1');
  expect(body).toMatchObject({ state: 'closed', merged: false });
});

test('people comment and merge with curl, under their own logins and permissions', async () => {
  const github = await checkedGitHub();
  await github.openPull(topic);
  const listener = vi.fn();
  github.onComment(listener);

  await curl(github, 'outsider', 'POST', 'issues/1/comments', { body: 'Please' });

  expect(listener.mock.calls).toMatchObject([[{ pull: 1, author: 'outsider', body: 'Please' }]]);
  expect((await curl(github, 'outsider', 'PUT', 'pulls/1/merge')).status).toBe(403);
  expect(await curl(github, 'maintainer', 'PUT', 'pulls/1/merge', { merge_method: 'squash' })).toMatchObject({
    status: 200,
    body: { merged: true, sha: await revision(github, 'main') },
  });
});

test("where no token is demanded, a request without one is the maintainer's", async () => {
  const github = await checkedGitHub({ token: undefined });
  await github.openPull(topic);

  await curl(github, undefined, 'POST', 'issues/1/comments', { body: '/trueup plan' });

  expect(github.comments(1)).toMatchObject([{ author: 'maintainer' }]);
});

test("statuses are read back in GitHub's own shapes", async () => {
  const github = await checkedGitHub();
  await curl(github, 'maintainer', 'POST', `statuses/${await revision(github, 'main')}`, {
    state: 'success',
  });

  expect((await curl(github, 'maintainer', 'GET', 'commits/main/statuses')).body).toHaveLength(1);
  expect((await curl(github, 'maintainer', 'GET', 'commits/main/status')).body.state).toBe('success');
});
