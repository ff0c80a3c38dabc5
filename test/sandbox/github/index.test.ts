import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verify } from '@octokit/webhooks-methods';
import { expect, test } from 'vitest';
import { git, privateGitHub, scratchDirectory, serve } from './support.ts';

const secret = 'webhook-secret';
const noCommit = '0'.repeat(40);
const filesAt = async (github, sha) =>
  (await git(github.gitDirectory, 'ls-tree', '-r', '--name-only', sha)).split('\n');

async function receiveWebhooks(github, contentType) {
  const received = [];
  const url = await serve(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(202).end();
  });
  github.setWebhook({ url, secret, contentType });
  return received;
}

test('a commit adds, changes and deletes files on top of the last', async () => {
  const github = await privateGitHub();
  const first = await github.commit({ 'a.yaml': 'a', 'b/c.yaml': 'c', kept: '' });

  const second = await github.commit({ 'a.yaml': null, 'b/c.yaml': 'changed' }, { message: 'Tidy' });

  expect(await filesAt(github, second)).toEqual(['b/c.yaml', 'kept']);
  expect(await git(github.gitDirectory, 'show', 'main:b/c.yaml')).toBe('changed');
  expect(await git(github.gitDirectory, 'log', '-1', '--format=%H %P %s')).toBe(`${second} ${first} Tidy`);
});

test('commits made at once all land, and a new branch starts from main', async () => {
  const github = await privateGitHub();
  await Promise.all(['a', 'b', 'c'].map((name) => github.commit({ [name]: name })));

  await github.commit({ d: 'd' }, { branch: 'topic' });

  expect(await filesAt(github, 'main')).toEqual(['a', 'b', 'c']);
  expect(await filesAt(github, 'topic')).toEqual(['a', 'b', 'c', 'd']);
});

test('a committed directory replaces the tree, links and all, but for its .git', async () => {
  const github = await privateGitHub();
  await github.commit({ old: '' });
  const directory = await scratchDirectory();
  await git(directory, 'init');
  await mkdir(join(directory, 'net'));
  await writeFile(join(directory, 'net/vnet.yaml'), 'kind: VirtualNetwork');
  await symlink('net', join(directory, 'link'));

  const sha = await github.commitDirectory(directory);

  expect(await filesAt(github, sha)).toEqual(['link', 'net/vnet.yaml']);
  expect(await git(github.gitDirectory, 'ls-tree', sha, 'link')).toMatch(/^120000/);
});

test('the real git clones and pushes, and each push is announced with a signature', async () => {
  const github = await privateGitHub();
  const before = await github.commit({ a: 'a' });
  const received = await receiveWebhooks(github);
  const clone = await scratchDirectory();
  await git(clone, 'clone', github.repoUrl, '.');
  await git(clone, 'commit', '--allow-empty', '-m', 'From a laptop');
  const after = await git(clone, 'rev-parse', 'HEAD');

  await git(clone, 'push');

  await expect.poll(() => github.deliveries, { timeout: 30_000 }).toEqual([{ event: 'push', status: 202 }]);
  const [{ headers, body }] = received;
  expect(headers['x-github-event']).toBe('push');
  expect(await verify(secret, body, headers['x-hub-signature-256'])).toBe(true);
  expect(JSON.parse(body)).toMatchObject({
    ref: 'refs/heads/main',
    before,
    after,
    forced: false,
    commits: [{ id: after, message: 'From a laptop', author: { name: 'Dev' } }],
    head_commit: { id: after },
    repository: { full_name: 'sandbox/infra', clone_url: github.repoUrl },
  });
});

test('webhooks tell a new branch, a force-push and a deletion apart', async () => {
  const github = await privateGitHub();
  await github.commit({ a: 'a' });
  const received = await receiveWebhooks(github, 'form');

  const created = await github.commit({ b: 'b' }, { branch: 'topic' });
  const amended = await github.commit({ c: 'c' }, { branch: 'topic', amend: true });
  await git(github.gitDirectory, 'push', github.repoUrl, ':topic');

  await expect.poll(() => received, { timeout: 30_000 }).toHaveLength(3);
  expect(received.map(({ body }) => JSON.parse(new URLSearchParams(body).get('payload')))).toMatchObject([
    { created: true, before: noCommit, after: created, commits: [{ id: created }] },
    { forced: true, before: created, after: amended },
    { deleted: true, after: noCommit, head_commit: null, commits: [] },
  ]);
  expect(await filesAt(github, amended)).toEqual(['a', 'b', 'c']);
});

test('a webhook that nobody answers is lost, and the commit stands', async () => {
  const github = await privateGitHub();
  github.setWebhook({ url: await serve((request) => request.destroy()), secret });

  const sha = await github.commit({ a: 'a' });

  expect(github.deliveries).toEqual([{ event: 'push' }]);
  expect(await git(github.gitDirectory, 'rev-parse', 'main')).toBe(sha);
});

test('it demands the token, answers 503 while down, and logs both', async () => {
  const github = await privateGitHub();
  const path = '/sandbox/infra.git/info/refs?service=git-upload-pack';

  await fetch(new URL(path, github.repoUrl));
  github.setDown(true);
  await fetch(new URL(path, github.repoUrl));

  expect(github.requests).toEqual([401, 503].map((status) => ({ method: 'GET', path, status })));
});
