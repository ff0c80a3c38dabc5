import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { getBearerHandler, WebApi } from 'azure-devops-node-api';
import { GitObjectType } from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { git, gitAs, scratchDirectory, token } from '../sandbox/github/support.ts';
import { basic, identityToken, passed, posting, project, start, unknown } from './azure-devops-connection.ts';

describe('getting in', () => {
  it.each([undefined, 'tfs/DefaultCollection'])(
    'is found by the real client under %s',
    async (collection) => {
      const { host, client } = await start({ collection });
      expect(new URL(host.repoUrl).pathname).toBe(`/${collection ?? 'sandbox'}/Shop%20Platform/_git/infra`);
      expect(await client.getRepository('infra', project)).toMatchObject({
        id: host.repositoryId,
        remoteUrl: host.repoUrl,
        defaultBranch: 'refs/heads/main',
        project: { id: host.projectId, name: project, visibility: 0 },
      });
    },
  );

  it('takes names in any case, and GUIDs', async () => {
    const { host, client, api, send, failure } = await start();
    host.setVisibility('public');
    expect((await client.getRepository(host.repositoryId)).project.visibility).toBe(2);
    expect((await client.getRepository('INFRA', host.projectId)).name).toBe('infra');
    expect((await send(`${api.toUpperCase().replace('HTTP', 'http')}/PULLREQUESTS`)).status).toBe(200);
    expect(await failure(api.replace('/Shop%20Platform', ''))).toBe('400 ArgumentException');
    expect(await failure(api.replace('Shop', 'Other'))).toBe('404 ProjectDoesNotExistWithNameException');
    expect(await failure(`${api}.git`)).toBe('404 GitRepositoryNotFoundException');
    host.setPermission('trueup-bot', 'none');
    expect(await failure(api)).toBe('404 GitRepositoryNotFoundException');
  });

  it('tells the token, the managed identity and a person apart', async () => {
    const { host, connection, send } = await start();
    const identity = await new WebApi(host.apiUrl, getBearerHandler(identityToken)).connect();
    const person = await send(`${host.apiUrl}/_apis/connectionData`, { headers: basic('outsider') });
    expect((await connection.connect()).authenticatedUser.id).toBe(host.idOf('trueup-bot'));
    expect(identity.authenticatedUser.id).toBe(host.idOf('trueup-identity'));
    expect((await person.json()).authenticatedUser.properties.Account.$value).toBe(
      'outsider@example.invalid',
    );
  });

  it('shows a sign-in page for a bad credential, unless asked for a 401', async () => {
    const { api, send } = await start();
    expect((await send('', { headers: {} })).status).toBe(302);
    for (const headers of [{}, basic('', 'wrong'), { authorization: `Bearer ${token}` }]) {
      const page = await fetch(api, { headers });
      expect([page.status, await page.text()]).toEqual([203, expect.stringContaining('Sign In')]);
      const plain = await send('', { headers: { ...headers, 'x-tfs-fedauthredirect': 'Suppress' } });
      expect([plain.status, (await plain.json()).message]).toEqual([401, expect.stringMatching(/^TF400813/)]);
    }
  });

  it('can answer a good credential with the sign-in page too', async () => {
    const { host, send } = await start();
    const headers = { ...basic(''), 'x-tfs-fedauthredirect': 'Suppress' };
    for (const status of [200, 203, 302]) {
      host.setSignIn(status);
      const reply = await send('/refs', { headers });
      expect([reply.status, reply.headers.get('content-type')]).toEqual([status, 'text/html; charset=utf-8']);
    }
    host.setSignIn(undefined);
    expect((await (await send('/refs')).json()).count).toBe(1);
  });

  it('holds a token to its scopes', async () => {
    const { host, client, open } = await start();
    const number = await open('change');
    const status = () => client.createPullRequestStatus(passed, 'infra', number, project);
    const thread = () => client.createThread({ comments: [{ content: 'x' }] }, 'infra', number, project);
    host.limitToken(['vso.code', 'vso.code_status']);
    await status();
    await expect(thread()).rejects.toMatchObject({ statusCode: 401 });
    host.limitToken(['vso.threads_full']);
    await thread();
    await expect(status()).rejects.toMatchObject({ statusCode: 401 });
    await expect(client.getRepository('infra', project)).rejects.toMatchObject({ statusCode: 401 });
  });

  it('demands a version of a write, and a preview of connectionData', async () => {
    const { host, first, send, failure } = await start();
    const statuses = `/commits/${first}/statuses`;
    const connectionData = `${host.apiUrl}/_apis/connectionData?api-version=7.1`;
    expect(await failure(statuses, posting(passed))).toBe('400 VssVersionNotSpecifiedException');
    expect(await failure('?api-version=9.0')).toBe('400 VssVersionOutOfRangeException');
    expect(await failure(connectionData)).toBe('400 VssInvalidPreviewVersionException');
    expect((await send(`${connectionData}-preview`)).status).toBe(200);
    const asText = posting(passed, { 'content-type': 'text/plain' });
    expect((await send(`${statuses}?api-version=7.1`, asText)).status).toBe(415);
    const created = await send(`${statuses}?api-version=7.1`, posting(passed));
    expect([created.status, (await created.json()).state]).toEqual([201, 'succeeded']);
  });

  it('warns on a 200 before it blocks with a 429', async () => {
    const { host, send } = await start();
    host.setDelayed(7);
    const delayed = await send('');
    expect([delayed.status, delayed.headers.get('retry-after')]).toEqual([200, '7']);
    host.setRateLimited(60);
    const blocked = await send('');
    expect([blocked.status, (await blocked.json()).message]).toEqual([
      429,
      expect.stringMatching(/^TF400733/),
    ]);
    expect(Number(blocked.headers.get('retry-after'))).toBeGreaterThan(30);
  });
});

describe('reading the repository', () => {
  it('filters refs by prefix, peels tags and pages', async () => {
    const { host, first, client, send } = await start();
    await host.commit({}, { branch: 'main-2' });
    await git(host.gitDirectory, 'tag', '-a', '-m', 'One', 'v1', first);
    const refs = (filter, peel) => client.getRefs('infra', project, filter, false, false, false, false, peel);
    expect((await refs('heads/main')).map(({ name }) => name)).toEqual([
      'refs/heads/main',
      'refs/heads/main-2',
    ]);
    expect(await refs('refs/heads/main')).toEqual([]);
    expect((await refs('tags/v1'))[0]).not.toHaveProperty('peeledObjectId');
    const [tag] = await refs('tags/v1', true);
    expect([tag.objectId === first, tag.peeledObjectId]).toEqual([false, first]);

    const next = (await send('/refs?$top=2')).headers.get('x-ms-continuationtoken');
    const last = await send(`/refs?$top=2&continuationToken=${next}`);
    expect(await last.json()).toMatchObject({ count: 1, value: [{ name: 'refs/tags/v1' }] });
    expect(last.headers.has('x-ms-continuationtoken')).toBe(false);
  });

  it('gives commits and merge bases, by whole ids only', async () => {
    const { host, first, client, failure } = await start();
    const side = await host.commit({ 'b.yaml': 'b' }, { branch: 'side' });
    const tip = await host.commit({ 'c.yaml': 'c' }, { message: 'Add c\n\nFor a reason.' });
    expect(await client.getCommit(tip, 'infra', project)).toMatchObject({
      treeId: await git(host.gitDirectory, 'rev-parse', `${tip}^{tree}`),
      parents: [first],
      comment: 'Add c\n\nFor a reason.',
      author: { name: 'Sandbox', date: expect.any(Date) },
    });
    expect(await client.getMergeBases('infra', tip, side, project)).toEqual([{ commitId: first }]);
    expect(await failure(`/commits/${tip.slice(0, 12)}`)).toBe('400 ArgumentException');
    expect(await failure(`/commits/${unknown}`)).toBe('404 GitCommitDoesNotExistException');
    expect(await failure(`/commits/${tip}/mergebases?otherCommitId=${unknown}`)).toBe(
      '400 GitObjectDoesNotExistException',
    );
  });

  it('lists a tree, and gives its blobs singly or as a zip', async () => {
    const { host, client, failure } = await start();
    const bytes = Buffer.from([0, 10, 255, 10]);
    const files = { 'd/é b': bytes, empty: '', link: { symlink: 'a.yaml' }, module: { submodule: unknown } };
    const sha = await host.commit(files);
    const { treeId } = await client.getCommit(sha, 'infra', project);
    const { treeEntries } = await client.getTree('infra', treeId, project, undefined, true);
    expect(treeEntries.map((each) => [each.relativePath, each.mode, each.gitObjectType, each.size])).toEqual([
      ['a.yaml', '100644', GitObjectType.Blob, 1],
      ['d', '40000', GitObjectType.Tree, 32],
      ['d/é b', '100644', GitObjectType.Blob, 4],
      ['empty', '100644', GitObjectType.Blob, 0],
      ['link', '120000', GitObjectType.Blob, 6],
      ['module', '160000', GitObjectType.Commit, -1],
    ]);
    expect((await client.getTree('infra', treeId, project)).treeEntries).toHaveLength(5);
    expect(await failure(`/trees/${sha}`)).toBe('400 GitUnexpectedObjectTypeException');

    const [a, , binary, empty] = treeEntries.map(({ objectId }) => objectId);
    expect((await client.getBlob('infra', binary, project)).size).toBe(4);
    expect(await buffer(await client.getBlobContent('infra', binary, project))).toEqual(bytes);
    const zip = unzipSync(await buffer(await client.getBlobsZip([binary, empty, a, a], 'infra', project)));
    expect(Object.entries(zip).map(([name, content]) => [name, [...content]])).toEqual([
      [binary, [...bytes]],
      [empty, []],
      [a, [97]],
    ]);
    expect(await json(await client.getBlobsZip([a, unknown], 'infra', project))).toMatchObject({
      message: expect.stringMatching(/^TF401035/),
    });
    expect(await failure('/blobs?api-version=7.1', posting([a]))).toBe('400 ArgumentException');
  });
});

describe('Git over HTTP', () => {
  it('is cloned from and pushed to by the real git', async () => {
    const { host } = await start({ autoPull: true });
    const work = await scratchDirectory();
    await git(work, 'clone', '--depth=1', host.repoUrl, '.');
    await writeFile(join(work, 'a.yaml'), 'changed');
    await git(work, 'commit', '--all', '--message=Change a');
    await gitAs('maintainer', work, 'push', 'origin', 'HEAD:refs/heads/change');
    expect(host.pull(1).head).toBe(await git(work, 'rev-parse', 'HEAD'));
    expect((await git(work, 'ls-remote')).match(/refs\/pull\/.*/g)).toEqual(['refs/pull/1/merge']);

    await expect(git(work, 'ls-remote', `${host.repoUrl}.git`)).rejects.toThrow('not found');
    host.setPermission('trueup-bot', 'read');
    await expect(git(work, 'push', 'origin', 'HEAD:main')).rejects.toThrow('403');
  });

  it('speaks version 0, hands out only tips, and demands multi_ack', async () => {
    const { host, first, send } = await start();
    const tip = await host.commit({ 'a.yaml': 'again' });
    const work = await scratchDirectory();
    await git(work, 'init');
    await expect(git(work, 'fetch', host.repoUrl, first)).rejects.toThrow('400');
    await git(work, 'fetch', host.repoUrl, tip);

    const refs = `${host.repoUrl}/info/refs?service=git-upload-pack`;
    const offer = await (await send(refs, { headers: { ...basic(''), 'git-protocol': 'version=2' } })).text();
    expect(offer).toContain('allow-tip-sha1-in-want');
    expect(offer).not.toMatch(/version 2|deepen-|allow-reachable/);
    expect((await send(refs, { headers: { 'user-agent': 'git/2.39.5' } })).status).toBe(401);

    const body = `0032want ${tip}\n00000009done\n`;
    const reply = await send(`${host.repoUrl}/git-upload-pack`, { method: 'POST', body });
    expect([reply.status, await reply.text()]).toEqual([400, expect.stringMatching(/^TF401041.*multi-ack/)]);
  });
});
