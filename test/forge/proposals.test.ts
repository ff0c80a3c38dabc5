import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectToForge } from '../../src/app/forge.ts';
import { readSettings } from '../../src/app/settings.ts';
import { standIns } from '../../src/cli/sandbox/hosts.ts';
import { connectForge } from '../../src/forge/index.ts';
import { createSource } from '../../src/git/index.ts';
import { git, privateGitHub, scratchDirectory, serve, token } from '../sandbox/github/support.ts';
import { privateAzureDevOps } from './azure-devops-support.ts';
import { privateGitLab } from './gitlab-support.ts';
import { beforeEachPush, commitOf } from './proposals-contract.ts';

const TEXT = { title: 'Keep a change', body: 'Why' };

const starts = {
  github: privateGitHub,
  gitlab: async () => (await privateGitLab()).host,
  'azure-devops': privateAzureDevOps,
};

async function connected(type = 'github', options = {}) {
  const host = await starts[type]();
  const parent = await host.commit({ 'net/hub.yaml': 'a', 'db/main.yaml': 'b' });
  const connection = connectForge({ type, repoUrl: host.repoUrl, branch: 'main', token, ...options });
  const prepare = (files = { 'net/hub.yaml': 'changed' }) =>
    connection.proposals.prepare(commitOf(parent, files));
  const push = async (expected?) => (await prepare()).push('hub', expected);
  const refs = () => git(host.gitDirectory, 'for-each-ref', '--format=%(refname)', 'refs/heads');
  return { host, parent, prepare, push, refs, ...connection };
}

describe('only branches of its own are written', () => {
  test('a name that could leave the prefix is refused before any request', async () => {
    const { host, proposals, parent, prepare } = await connected();
    const { push } = await prepare();
    const asked = host.requests.length;

    for (const name of ['', '../main', 'a/b', 'Main', 'a.lock', '-a', 'a b', 'a\n', 'a\0', 'a'.repeat(71)]) {
      const calls = [
        push(name),
        proposals.removeBranch(name, parent),
        proposals.open(name, TEXT),
        proposals.tip(name),
        proposals.find(name),
      ];
      await Promise.all(calls.map((call) => expect(call).rejects.toThrow('is no name')));
    }
    await expect(push('hub', 'main')).rejects.toThrow('is not a commit id');
    expect(host.requests).toHaveLength(asked);
  });

  test.each(['trueup-drift/hub', 'Trueup-Drift/Hub'])(
    'a deployment on the branch %s writes nothing',
    async (branch) => {
      const { host, proposals, push } = await connected('github', { branch });
      const tip = await host.commit({ a: 'a' }, { branch });

      const refusal = { outcome: 'refused', reason: expect.stringContaining('TRUEUP_BRANCH') };
      expect([await push(tip), await proposals.removeBranch('hub', tip)]).toEqual([refusal, refusal]);
      expect(await git(host.gitDirectory, 'rev-parse', branch)).toBe(tip);
    },
  );

  test('a deployment may be named after its branch, and its path may mirror the hosted repository', async () => {
    const host = await privateGitHub();
    const parent = await host.commit({ a: 'a' }, { branch: 'prod' });
    const mirror = join(await scratchDirectory(), 'sandbox/infra');
    await git(host.gitDirectory, 'clone', '--branch=prod', '.', mirror);
    const { proposals } = connectToForge(
      readSettings({
        TRUEUP_NAME: 'Prod',
        TRUEUP_BRANCH: 'prod',
        TRUEUP_REPO: mirror,
        TRUEUP_FORGE: 'github',
        TRUEUP_FORGE_API: host.apiUrl,
        TRUEUP_FORGE_TOKEN: token,
        AzureWebJobsStorage: 'UseDevelopmentStorage=true',
        AZURE_SUBSCRIPTION_ID: '00000000-0000-0000-0000-000000000000',
      }),
    );

    const { id, push } = await proposals.prepare(commitOf(parent, { a: 'b' }));
    await push('hub', undefined);

    expect(host.pull((await proposals.open('hub', TEXT)).number)).toMatchObject({
      branch: 'prod-drift/hub',
      base: 'prod',
      head: id,
    });
  });

  test.each(['', '/a', 'a/', 'a//b', '../a', 'a/./b', '.GIT/config', 'a\0b', 'net', 'net/hub.yaml/a'])(
    'no commit is made with a file at %j',
    async (path) => {
      const { prepare } = await connected();
      await expect(prepare({ [path]: 'a' })).rejects.toThrow(/is no path|is not a (plain file|folder)/);
    },
  );
});

test('any files give the tree that git makes of them', async () => {
  const { host, prepare, parent } = await connected();
  const part = fc.constantFrom('a', 'a-', 'a0', 'a.b', 'é', '😀', '\uffee', 'net');
  const path = fc
    .tuple(fc.array(part, { maxLength: 2 }), part)
    .map(([folders, name]) => [...folders, `${name}.y`].join('/'));
  const samples = fc.sample(
    fc.dictionary(path, fc.uint8Array({ size: 'large' }), { minKeys: 5, noNullPrototype: true }),
    { seed: 1, numRuns: 6 },
  );

  for (const [index, files] of samples.entries()) {
    const { id, push } = await prepare(files);
    expect(await push(`try-${index}`, undefined)).toEqual({ outcome: 'delivered' });
    const theirs = await host.commit(files, { branch: `git-${index}` });
    const [ours, expected] = (
      await git(host.gitDirectory, 'rev-parse', `${id}^{tree}`, `${theirs}^{tree}`)
    ).split('\n');
    expect([ours, await git(host.gitDirectory, 'rev-parse', `${id}^`)]).toEqual([expected, parent]);
  }
});

test('after a sync a commit takes no download, and on Azure DevOps one request a folder on its path', async () => {
  for (const [type, requests] of [
    ['github', 0],
    ['azure-devops', 2],
  ]) {
    const { host, git: access, parent, prepare } = await connected(type);
    await createSource({ ...access, repo: host.repoUrl }).fetch(parent);
    const before = host.requests.length;

    await prepare();

    expect(host.requests.slice(before)).toHaveLength(requests);
  }
});

test("a person's commit that lands during the push stays", async () => {
  const { host, proposals, prepare } = await connected();
  const [first, second] = [await prepare(), await prepare({ a: 'second' })];
  const theirs = await host.commit({ b: 'theirs' }, { branch: 'theirs' });
  await first.push('hub', undefined);
  const move = (to) => `env -u GIT_QUARANTINE_PATH git update-ref refs/heads/trueup-drift/hub ${to}`;

  await beforeEachPush(host, move(theirs));
  expect([await second.push('hub', first.id), await proposals.tip('hub')]).toEqual([
    { outcome: 'moved' },
    theirs,
  ]);

  await beforeEachPush(host, move(first.id));
  expect([await proposals.removeBranch('hub', theirs), await proposals.tip('hub')]).toEqual([
    { outcome: 'moved' },
    first.id,
  ]);
});

test.each([
  [
    'github',
    (host) => host.limitToken({ contents: 'read', pull_requests: 'write' }),
    'Contents: Read and write',
  ],
  ['github', (host) => host.setPermission('trueup-bot', 'read'), 'write access'],
  ['gitlab', (host) => host.limitToken(['read_api']), 'the scope api'],
  ['gitlab', (host) => host.setPermission('trueup-bot', 'read'), 'Maintainer'],
  ['azure-devops', (host) => host.limitToken(['vso.code', 'vso.code_status']), 'Code (Read & write)'],
  ['azure-devops', (host) => host.setPermission('trueup-bot', 'read'), '"Create branch"'],
])('on %s, a credential that may not push is told what to add (%#)', async (type, limit, advice) => {
  const { host, setup, push, refs } = await connected(type);
  limit(host);

  const reason = expect.stringContaining(advice);
  expect(await push()).toEqual({ outcome: 'deferred', reason, retryAfterSeconds: 300 });
  expect([await setup.missingProposalRights(), await refs()]).toEqual([
    [{ to: 'push', fix: reason }],
    'refs/heads/main',
  ]);
});

test.each([
  ["TF401027: You need the Git 'CreateBranch' permission.", { outcome: 'deferred', retryAfterSeconds: 300 }],
  ['Internal Server Error', { outcome: 'deferred' }],
  ['Commits must have verified signatures.', { outcome: 'refused' }],
])('a push that is declined with "%s" is %o', async (words, expected) => {
  const { host, push } = await connected('azure-devops');
  await beforeEachPush(host, `echo "${words}"; exit 1`);

  expect(await push()).toMatchObject({ ...expected, reason: expect.stringContaining(words) });
});

test('a host that is down defers a push, and a rate limit defers the pull request', async () => {
  const { host, proposals, prepare } = await connected();
  const { push } = await prepare();
  host.setDown(true);
  expect(await push('hub', undefined)).toMatchObject({
    outcome: 'deferred',
    reason: expect.stringContaining('503'),
  });

  host.setDown(false);
  host.setRateLimited(600);

  expect(await push('hub', undefined)).toEqual({ outcome: 'delivered' });
  expect(await proposals.open('hub', TEXT)).toMatchObject({ outcome: 'deferred', isRateLimited: true });
});

test('a description runs no quick action on GitLab', async () => {
  const { host, proposals, push } = await connected('gitlab');
  await push();

  const { number } = await proposals.open('hub', { ...TEXT, body: '/close' });
  await proposals.edit(number, { ...TEXT, body: 'Why\r\n\r\n/close now\r\n/subscriptions/1' });

  expect([host.quickActions, host.pull(number).body]).toEqual([
    [],
    'Why\n\n\u200b/close now\n/subscriptions/1',
  ]);
});

test('a description names no work item on Azure DevOps, and fits however much that adds', async () => {
  const { host, proposals, push } = await connected('azure-devops');
  await push();

  const { number } = await proposals.open('hub', {
    ...TEXT,
    body: '#1'.repeat(proposals.descriptionSize / 2),
  });

  expect(host.pull(number).body).toBe(`${'#\u200b1'.repeat(1333)}…`);
});

test.each(Object.keys(standIns))(
  "the sandbox's %s leaves it to trueup to open its pull request",
  async (type) => {
    const host = await (await standIns[type]())({ directory: await scratchDirectory(), autoPull: true });
    onTestFinished(() => host.close());
    const { proposals, setup } = connectForge({ type, repoUrl: host.repoUrl, branch: 'main', token });
    const { push } = await proposals.prepare(commitOf(await host.commit({ a: 'a' }), { a: 'b' }));

    await push('hub', undefined);

    expect(host.pull((await proposals.open('hub', TEXT)).number)).toMatchObject({
      ...TEXT,
      author: 'trueup-bot',
    });
    expect(await setup.missingProposalRights()).toEqual([]);
  },
);

test("a proposal's push and its pull request arrive as webhooks, in the bot's name", async () => {
  const { host, proposals, push } = await connected();
  const heard = [];
  const url = await serve(async (request, response) => {
    const { action = 'push', sender } = await json(request);
    heard.push(`${action} by ${sender.login}`);
    response.end();
  });
  host.setWebhook({ url, secret: 'secret' });

  await push();
  await host.merge((await proposals.open('hub', TEXT)).number, { by: 'sandbox' });

  expect(heard).toEqual([
    'push by trueup-bot',
    'opened by trueup-bot',
    'push by sandbox',
    'closed by sandbox',
  ]);
});
