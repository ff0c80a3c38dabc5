import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectForge } from '../../src/forge/index.ts';
import { createSource } from '../../src/git/index.ts';
import { forgeContract } from '../forge/contract.ts';
import { commitOf } from '../forge/proposals-contract.ts';
import { textsOf, under } from '../git/support.ts';
import { git, scratchDirectory } from '../sandbox/github/support.ts';
import { startGitea } from './gitea-runner.ts';

let gitea, options, forge;

beforeAll(async () => {
  gitea = await startGitea();
  options = { type: 'gitea', repoUrl: gitea.repoUrl, token: gitea.token };
  forge = connectForge(options).forge;
});
afterAll(() => gitea?.close());

forgeContract(() => ({ host: gitea, options }));

/** A clone of main, and git as that person would run it there. */
async function cloneAs(login) {
  const directory = await scratchDirectory();
  const header = `http.extraHeader=Authorization: token ${gitea.tokenOf(login)}`;
  const run = (...args) => git(directory, '-c', 'http.extraHeader=', '-c', header, ...args);
  await run('clone', gitea.repoUrl, '.');
  return run;
}

test('a pull request that a reader pushed to refs/for/main counts as a fork', async () => {
  const run = await cloneAs('outsider');
  await run('commit', '--allow-empty', '-m', 'No fork needed');
  const head = await run('rev-parse', 'HEAD');

  await run('push', 'origin', 'HEAD:refs/for/main/sideways');

  const listed = (await forge.openPulls('main')).find((pull) => pull.head === head);
  expect(listed).toMatchObject({ author: { name: 'outsider' }, isFork: true });
  expect(await forge.pull(listed.number)).toEqual(listed);
});

test('the merge base of a branch with more commits than a page holds is found', async () => {
  const start = await gitea.commit({ before: 'long' });
  const run = await cloneAs('maintainer');
  for (let count = 0; count < 60; count++) await run('commit', '--allow-empty', '-m', `Step ${count}`);
  await run('push', 'origin', 'HEAD:long');
  const pull = await forge.pull(await gitea.openPull({ branch: 'long' }));

  expect(await forge.mergeBase(pull, await gitea.commit({ after: 'long' }))).toBe(start);
});

test('a bot that is no administrator is told why it cannot check an approver', async () => {
  await gitea.setPermission('bot', 'write');
  onTestFinished(() => gitea.setPermission('bot', 'admin'));

  await expect(forge.canWrite({ id: 'maintainer' })).rejects.toThrow('an administrator of this repository');
});

test('a link to a line leads to the file', async () => {
  const file = 'net/größe (1).yaml';
  const link = forge.lineUrl(await gitea.commit({ [file]: 'kind: Subnet' }), file, 1);

  // Pages take no token, but the raw file is served from the same path.
  const headers = { authorization: `token ${gitea.token}` };
  const response = await fetch(link.replace('/src/commit/', '/raw/commit/'), { headers });

  expect(await response.text()).toBe('kind: Subnet');
});

test.each([
  ['private', false],
  ['limited', true],
])('an open repository of a %s organization counts as public: %s', async (visibility, expected) => {
  const owner = `${visibility}-team`;
  await gitea.api('owner', 'POST', '/orgs', { username: owner, visibility });
  await gitea.api('owner', 'POST', `/orgs/${owner}/repos`, { name: 'infra', private: false });
  await gitea.api('owner', 'PUT', `/repos/${owner}/infra/collaborators/bot`, { permission: 'admin' });
  const repoUrl = gitea.repoUrl.replace('/owner/', `/${owner}/`);

  expect(await connectForge({ ...options, repoUrl }).forge.isPublic()).toBe(expected);
});

test('a reaction is no edit of a comment, but Gitea does not tell a later attachment from one', async () => {
  const number = await gitea.openPull({ branch: 'reactions', files: { reactions: 'a' } });
  const ids = [];
  for (let count = 0; count < 2; count++) ids.push(await gitea.comment(number, 'maintainer', '/trueup plan'));
  const [liked, attached] = ids.map((id) => `/repos/owner/infra/issues/comments/${id}`);
  // Gitea tells the time in whole seconds.
  await sleep(1100);

  await gitea.api('owner', 'POST', `${liked}/reactions`, { content: '+1' });
  const body = new FormData();
  body.set('attachment', new Blob(['text']), 'note.txt');
  const headers = { authorization: `token ${gitea.tokenOf('maintainer')}` };
  await fetch(`${gitea.apiUrl}${attached}/assets`, { method: 'POST', body, headers });
  await gitea.pushToPull(number, { reactions: 'b' });

  expect(await Promise.all((await forge.comments(number)).map(forge.isEdited))).toEqual([false, true]);
});

async function newRepository(name, settings) {
  const path = `/repos/owner/${name}`;
  await gitea.api('owner', 'POST', '/user/repos', { name, private: true, ...settings });
  await gitea.api('owner', 'PUT', `${path}/collaborators/bot`, { permission: 'admin' });
  const { forge } = connectForge({ ...options, repoUrl: gitea.repoUrl.replace('/infra', `/${name}`) });
  return { forge, change: (body) => gitea.api('owner', 'PATCH', path, body) };
}

test('a repository that is empty, or takes no pull requests, has none open', async () => {
  const empty = await newRepository('empty');
  const mirror = await newRepository('mirror', { auto_init: true });
  await mirror.change({ has_pull_requests: false });

  expect([await empty.forge.openPulls('main'), await mirror.forge.openPulls('main')]).toEqual([[], []]);
  const unseen = connectForge({ ...options, repoUrl: gitea.repoUrl.replace('/infra', '/unseen') });
  await expect(unseen.forge.openPulls('main')).rejects.toThrow('TRUEUP_FORGE_TOKEN');
});

test('a renamed repository names the setting to change', async () => {
  const { forge, change } = await newRepository('old-name', { auto_init: true });
  await change({ name: 'new-name' });

  await expect(forge.openPulls('main')).rejects.toThrow(/renamed.*TRUEUP_REPO/);
});

test('a comment waits while the repository is archived', async () => {
  const number = await gitea.openPull({ branch: 'archive', files: { archive: 'a' } });
  const archive = (archived) => gitea.api('owner', 'PATCH', '/repos/owner/infra', { archived });
  await archive(true);
  onTestFinished(() => archive(false));

  const reason = expect.stringContaining('archived');
  expect(await forge.writeComment(number, 'Plan')).toMatchObject({ outcome: 'deferred', reason });
});

test('only the files that are read are downloaded, of the tip and of history, from a URL without .git', async () => {
  const older = await gitea.commit({ 'partial/a': 'older', 'assets/large': randomBytes(300_000) });
  const commit = await gitea.commit({ 'partial/a': 'newer' }, { message: 'Change a\n\nAnd why.' });
  const source = createSource({
    repo: gitea.repoUrl.replace(/\.git$/, ''),
    cacheDirectory: await scratchDirectory(),
    token: async () => gitea.token,
    limits: { downloadBytes: 100_000 },
  });

  const tip = await source.fetch('refs/heads/main');
  const before = await (await source.history(commit, 4)).revision(older);

  expect(tip).toMatchObject({ commit, subject: 'Change a', author: 'maintainer' });
  expect(await textsOf(tip, under(tip, 'partial'))).toEqual({ 'partial/a': 'newer' });
  expect(await textsOf(before, under(before, 'partial'))).toEqual({ 'partial/a': 'older' });
  await expect(tip.read(under(tip, 'assets'))).rejects.toThrow('the download is larger than');
});

test('a user or a token that may not push is told so by doctor, and by the push', async () => {
  const parent = await gitea.commit({ rights: 'a' });
  const tokens = [gitea.tokenOf('outsider'), await gitea.newToken('bot', 'read:repository,read:user')];

  for (const token of tokens) {
    const { proposals, setup } = connectForge({ ...options, branch: 'main', token });
    const { push } = await proposals.prepare(commitOf(parent, { rights: 'b' }));

    const fix = expect.stringContaining('the scope write:repository, and its user write access');
    expect(await push('rights', undefined)).toEqual({
      outcome: 'deferred',
      reason: fix,
      retryAfterSeconds: 300,
    });
    expect(await setup.missingProposalRights()).toEqual([{ to: 'push', fix }]);
  }
});
