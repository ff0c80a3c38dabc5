import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile, chmod } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { downloadsKept } from '../../src/git/commit-cache.ts';
import { createSource } from '../../src/git/index.ts';
import { git, scratchDirectory, serve, token } from '../sandbox/github/support.ts';
import { cacheFolder, drivers, filesUnder, setUp, textsOf } from './support.ts';

const main = 'refs/heads/main';
const secrets = new RegExp(`${token}|${btoa(`x-access-token:${token}`)}`);

afterEach(() => vi.unstubAllEnvs());

describe.each(drivers)('%s', (_, create) => {
  test('the tip is found without downloading anything', async () => {
    const { github, source, cacheDirectory } = await setUp(create);
    const commit = await github.commit({ a: 'a' });
    await github.commit({ a: 'b' }, { branch: 'main-next' });
    await github.commit({ a: 'c' }, { branch: `copy/${main}` });

    expect(await source.tip(main)).toBe(commit);
    expect(await readdir(cacheDirectory)).toEqual([]);
  });

  test('contents come byte for byte, in the order asked for', async () => {
    const { github, source } = await setUp(create);
    const binary = Uint8Array.from({ length: 300_000 }, (_, index) => (index * index) % 256);
    const commit = await github.commit({ 'a/binary': binary, 'a.empty': '', text: 'one\r\ntwo\n' });

    const revision = await source.fetch(main);
    const [empty, data, text] = revision.entries;
    const contents = await revision.read([text, data, empty, text]);

    expect(revision.commit).toBe(commit);
    expect(text.digest).toBe(await git(github.gitDirectory, 'rev-parse', 'main:text'));
    const hex = (content) => Buffer.from(content).toString('hex');
    expect(contents.map(hex)).toEqual(['one\r\ntwo\n', binary, '', 'one\r\ntwo\n'].map(hex));
    expect(await revision.read([])).toEqual([]);
  });

  test('a tree either gives sizes, or stops reading once it has enough', async () => {
    const { github, source } = await setUp(create);
    await github.commit({ a: 'aaaa', b: 'bbbb', c: 'aaaa', d: 'dddd' });

    const { entries, read } = await source.fetch(main);
    const texts = (await read(entries, 5)).map((content) => Buffer.from(content).toString());

    expect(texts.join(' ')).toBe(entries[0].size === 4 ? 'aaaa bbbb aaaa dddd' : 'aaaa bbbb aaaa');
  });

  test('odd file names arrive as they are', async () => {
    const { github, source } = await setUp(create);
    const names = [
      '-rf',
      ' a b ',
      'größe/網.yaml',
      'tab\there',
      'line\nbreak',
      '"quoted"',
      'back\\slash',
      'a:*',
    ];
    const files = Object.fromEntries(names.map((name) => [name, name]));
    await github.commit(files);

    expect(await textsOf(await source.fetch(main))).toEqual(files);
  });

  test('symlinks and submodules are reported as such, and never followed', async () => {
    const { github, source } = await setUp(create);
    await github.commit({
      file: 'x',
      link: { symlink: '../outside' },
      module: { submodule: 'a'.repeat(40) },
    });

    const revision = await source.fetch(main);

    expect(revision.entries.map(({ type }) => type)).toEqual(['file', 'symlink', 'submodule']);
    expect(await textsOf(revision)).toEqual({ file: 'x', link: '../outside', module: '' });
  });

  test('a commit is fetched by its id, a pull request ref or a tag', async () => {
    const { github, source } = await setUp(create);
    const [old, proposed, tagged] = [
      await github.commit({ a: 'old' }),
      await github.commit({ a: 'proposed' }),
      await github.commit({ a: 'tagged' }),
    ];
    await git(github.gitDirectory, 'update-ref', 'refs/pull/7/head', proposed);
    await git(github.gitDirectory, 'tag', '--annotate', '--message=One', 'v1', tagged);
    await github.commit({ a: 'newest' });

    expect(await textsOf(await source.fetch(old))).toEqual({ a: 'old' });
    expect(await textsOf(await source.fetch('refs/pull/7/head'))).toEqual({ a: 'proposed' });
    expect((await source.fetch('refs/tags/v1')).commit).toBe(tagged);
  });

  test('history is left behind', async () => {
    const { github, source, cacheDirectory } = await setUp(create);
    const parent = await github.commit({ a: '1' });
    const commit = await github.commit({ a: '2' });

    await source.fetch(main);

    const copy = join(await cacheFolder(cacheDirectory), commit);
    expect(await git(copy, 'cat-file', '-t', commit)).toBe('commit');
    await expect(git(copy, 'cat-file', '-t', parent)).rejects.toThrow();
  });

  test('a force-push is followed, and the revision it replaced stays readable', async () => {
    const { github, source } = await setUp(create);
    await github.commit({ a: 'before' });
    const before = await source.fetch(main);

    await github.commit({ a: 'after' }, { amend: true });

    expect(await textsOf(await source.fetch(main))).toEqual({ a: 'after' });
    expect(await textsOf(before)).toEqual({ a: 'before' });
  });

  test('a cached commit is read while the server is down, and the tip is never guessed', async () => {
    const { github, source, open } = await setUp(create);
    const commit = await github.commit({ a: 'a' });
    await source.fetch(main);

    github.setDown(true);

    expect(await textsOf(await open().fetch(commit))).toEqual({ a: 'a' });
    await expect(source.fetch(main)).rejects.toThrow('the server answered 503');
  });

  test.each([
    ['emptied', (file) => writeFile(file, '')],
    [
      'cut in half',
      async (file) => writeFile(file, (await readFile(file)).subarray(0, (await stat(file)).size / 2)),
    ],
    ['deleted', (file) => rm(file)],
  ])('a cache whose objects are %s is replaced, also between fetch and read', async (_, damage) => {
    const { github, source, cacheDirectory } = await setUp(create);
    const files = { 'a/b': 'b', c: 'c' };
    await github.commit(files);
    async function damageObjects() {
      for (const file of (await filesUnder(cacheDirectory)).filter((path) => path.endsWith('.pack'))) {
        await chmod(file, 0o600);
        await damage(file);
      }
    }
    await source.fetch(main);

    await damageObjects();
    const revision = await source.fetch(main);
    await damageObjects();

    expect(await textsOf(revision)).toEqual(files);
  });

  test('the cache keeps a few commits and no abandoned download, and an evicted one comes back', async () => {
    const { github, source, cacheDirectory } = await setUp(create);
    const first = await source.fetch(await github.commit({ a: 'first' }));
    const folder = await cacheFolder(cacheDirectory);
    await mkdir(join(folder, 'partial-crashed'));
    await utimes(join(folder, 'partial-crashed'), 0, 0);

    const later = [];
    for (let count = 0; count < downloadsKept; count++) {
      later.push((await source.fetch(await github.commit({ a: String(count) }))).commit);
    }

    expect((await readdir(folder)).sort()).toEqual(later.sort());
    expect(await textsOf(first)).toEqual({ a: 'first' });
  });

  test('concurrent calls all succeed, also from sources that share a cache', async () => {
    const { github, source, open } = await setUp(create);
    const commits = [await github.commit({ a: '0' }), await github.commit({ a: '1' })];

    const reads = [source, source, open(), open()].flatMap((each) =>
      commits.map(async (commit) => (await textsOf(await each.fetch(commit))).a),
    );

    expect((await Promise.all(reads)).join('')).toBe('01010101');
  });

  test('a missing branch, commit or repository is named', async () => {
    const { github, source, open } = await setUp(create);
    await expect(source.fetch(main)).rejects.toThrow('has no branch main. Push it, or set TRUEUP_BRANCH');

    await github.commit({ a: 'a' });
    await expect(source.tip('refs/pull/9/head')).rejects.toThrow('has no ref refs/pull/9/head');
    await expect(source.fetch('a'.repeat(40))).rejects.toThrow(`Could not read commit ${'a'.repeat(40)}`);
    const elsewhere = open({ repo: github.repoUrl.replace('infra', 'other') });
    await expect(elsewhere.tip(main)).rejects.toThrow('no such repository. Check TRUEUP_REPO');
  });

  test('a refused or missing token gets the way out, whatever the user has configured for git', async () => {
    const { github, open } = await setUp(create);
    await github.commit({ a: 'a' });
    const home = await scratchDirectory();
    const helper = `!f() { echo username=x; echo password=${token}; }; f`;
    await writeFile(join(home, '.gitconfig'), `[credential]\nhelper = "${helper}"\n`);
    await writeFile(join(home, '.netrc'), `machine 127.0.0.1 login x password ${token}\n`);
    vi.stubEnv('HOME', home);

    await expect(open({ token: async () => 'wrong' }).tip(main)).rejects.toThrow(
      /refused.*TRUEUP_FORGE_TOKEN/,
    );
    await expect(open({ token: undefined }).tip(main)).rejects.toThrow(/needs a token.*TRUEUP_FORGE_TOKEN/);
  });

  test('the token is in no URL and on no disk', async () => {
    const { github, source, cacheDirectory } = await setUp(create);
    await github.commit({ a: 'a' });

    await source.fetch(main);

    const files = await Promise.all(
      (await filesUnder(cacheDirectory)).map((file) => readFile(file, 'latin1')),
    );
    expect(files).not.toEqual([]);
    expect(files.join() + JSON.stringify(github.requests)).not.toMatch(secrets);
  });

  test.each([200, 500])('the token is in no error, even if the server repeats it in a %i', async (status) => {
    const { open } = await setUp(create);
    const origin = await serve(({ headers }, response) =>
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${headers.authorization} ${token}`),
    );

    const error = await open({ repo: `${origin}/a/b` })
      .tip(main)
      .catch((thrown) => thrown);

    expect(error).toBeInstanceOf(Error);
    expect(inspect(error, { depth: null })).not.toMatch(secrets);
  });

  test('a redirect is not followed, so the token goes nowhere else', async () => {
    const { github, open } = await setUp(create);
    const location = `${github.repoUrl}/info/refs?service=git-upload-pack`;
    const origin = await serve((_, response) => response.writeHead(301, { location }).end());

    await expect(open({ repo: `${origin}/a/b` }).tip(main)).rejects.toThrow('redirects elsewhere');
    expect(github.requests).toEqual([]);
  });

  test('a download that breaks off is an error, and leaves nothing in the way of the next', async () => {
    const { github, open } = await setUp(create);
    const content = randomBytes(100_000).toString('hex');
    await github.commit({ a: content });
    let isBreaking = true;
    const origin = await serve(async (request, response) => {
      const { method, headers, url } = request;
      const sent = method === 'POST' ? await buffer(request) : undefined;
      const answer = await fetch(new URL(url, github.repoUrl), { method, headers, body: sent });
      const body = Buffer.from(await answer.arrayBuffer());
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
      if (isBreaking && body.length > 50_000)
        response.write(body.subarray(0, 50_000), () => response.destroy());
      else response.end(body);
    });
    const source = open({ repo: `${origin}/sandbox/infra.git` });

    await expect(source.fetch(main)).rejects.toThrow('Could not read commit');
    isBreaking = false;

    expect(await textsOf(await source.fetch(main))).toEqual({ a: content });
  });

  test('a server that never answers times out', async () => {
    const { open } = await setUp(create);
    const source = open({ repo: `${await serve(() => {})}/a/b`, timeoutMs: 300 });

    await expect(source.tip(main)).rejects.toThrow('no answer within 0.3 s');
    await expect(source.fetch('a'.repeat(40))).rejects.toThrow('no answer within 0.3 s');
  });

  test('what is not a full ref never reaches Git', async () => {
    const { github, source } = await setUp(create);

    for (const ref of [
      'main',
      '--help',
      'refs/heads/*',
      'refs/heads/a:b',
      'refs/../HEAD',
      `${main}\nx`,
      'abc123',
    ]) {
      await expect(source.fetch(ref)).rejects.toThrow('is not a full Git ref');
    }
    expect(github.requests).toEqual([]);
  });

  test('a local repository is read as committed: bare, cloned, or a linked work tree', async () => {
    const { github, open } = await setUp(create);
    const commit = await github.commit({ 'folder/a': 'committed' });
    const [clone, linked] = [await scratchDirectory(), await scratchDirectory()];
    await git(clone, 'clone', github.repoUrl, '.');
    await git(clone, 'gc');
    await git(clone, 'worktree', 'add', '--detach', linked);
    await writeFile(join(clone, 'folder/a'), 'not committed');

    for (const repo of [github.gitDirectory, clone, linked]) {
      const source = open({ repo });
      expect(await source.tip(main)).toBe(commit);
      expect(await textsOf(await source.fetch(main))).toEqual({ 'folder/a': 'committed' });
      await expect(source.tip('refs/heads/other')).rejects.toThrow('has no branch other');
    }
    await expect(open({ repo: join(clone, 'folder') }).tip(main)).rejects.toThrow('is not a Git repository');
  });

  test('a tree that can be read only in part is an error, never a shorter list', async () => {
    const { github, open } = await setUp(create);
    await github.commit({ a: 'a', 'folder/b': 'b' });
    const tree = await git(github.gitDirectory, 'rev-parse', 'main:folder');
    await rm(join(github.gitDirectory, 'objects', tree.slice(0, 2), tree.slice(2)));

    await expect(open({ repo: github.gitDirectory }).fetch(main)).rejects.toThrow('Could not read commit');
  });
});

describe('createSource', () => {
  test('uses the git on the PATH, and keeps the token out of its arguments', async () => {
    const { github, source } = await setUp(createSource);
    await github.commit({ a: 'a' });
    const spy = join(await scratchDirectory(), 'git');
    const script = `#!/bin/sh\necho "$@" >> '${spy}.log'\nPATH='${process.env.PATH}' exec git "$@"\n`;
    await writeFile(spy, script, { mode: 0o755 });
    vi.stubEnv('PATH', dirname(spy));

    await source.fetch(main);

    const commands = await readFile(`${spy}.log`, 'utf8');
    expect(commands).toContain('fetch --depth=1');
    expect(commands).not.toMatch(secrets);
  });

  test('works where there is no git', async () => {
    const { github, open } = await setUp(createSource);
    await github.commit({ a: 'a' });
    vi.stubEnv('PATH', await scratchDirectory());

    expect(await textsOf(await open({ repo: github.gitDirectory }).fetch(main))).toEqual({ a: 'a' });
  });
});
