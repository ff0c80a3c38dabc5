import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadFolder } from '../../src/cli/load-folder.ts';
import { loadWithBase } from '../../src/cli/load-with-base.ts';
import { nameOf } from '../../src/core/id.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { pinsFrom } from '../../src/reconcile/pins.ts';
import { traceRemovals } from '../../src/reconcile/sync/trace-removals.ts';
import { manifest, only, resourcesOf, SETTINGS, yaml } from '../manifest/support.ts';
import { git, scratchDirectory } from '../sandbox/github/support.ts';
import { httpBackend, setUp } from './support.ts';

const MAIN = 'refs/heads/main';
const table = (name, rest) => yaml(manifest('RouteTable', name, {}, rest));
const prod = (commit) => ({
  'envs/prod/trueup.yaml': `extends: ../../base/trueup.yaml\ninclude: [{ path: ../../base, commit: ${commit} }]`,
});
const namesOf = async (loading) => (await resourcesOf(loading)).map(({ id }) => nameOf(id));

/** The pin is no tip, and its settings lead on to a file that is not pinned. */
async function withPin(options) {
  const { github, open } = await setUp(options);
  const pin = await github.commit({
    'base/trueup.yaml': 'extends: ../org/.shared/settings.txt',
    'base/a.yaml': table('old'),
  });
  await github.commit({
    'base/trueup.yaml': null,
    'base/a.yaml': table('new'),
    'org/.shared/settings.txt': SETTINGS,
  });
  await github.commit(prod(pin));
  return { github, open, pin };
}

describe.each([
  ['HTTP with partial clone', {}, ({ repoUrl }) => repoUrl],
  ['HTTP without partial clone', { isPartial: false }, ({ repoUrl }) => repoUrl],
  [
    'version 0 of the protocol',
    {},
    async (github) => (await httpBackend(github.gitDirectory, { version: 0 })).repo,
  ],
  ['a local repository', {}, ({ gitDirectory }) => gitDirectory],
])('over %s', (_, options, repoOf) => {
  async function connected() {
    const { github, open, pin } = await withPin(options);
    const source = open({ repo: await repoOf(github) });
    const loading = { path: 'envs/prod', fetchCommit: pinsFrom(source) };
    return {
      github,
      pin,
      source,
      loading,
      load: async () => loadDesiredState(await source.fetch(MAIN), loading),
    };
  }

  test('a pin is read, and an id that is no commit of the repository is an error at its line', async () => {
    const { github, pin, load } = await connected();
    expect(await namesOf(load())).toEqual(['old']);
    const others = await git(github.gitDirectory, 'rev-parse', `${pin}:base`, `${pin}:base/a.yaml`);
    for (const id of ['f'.repeat(40), ...others.split('\n')]) {
      await github.commit(prod(id));
      expect(await only(load(), 'error unreachable-pin')).toMatchObject({
        file: 'envs/prod/trueup.yaml',
        line: 2,
      });
    }
  });

  test("a pin of a tag's own id is told how to get the commit", async () => {
    const { github, pin, load } = await connected();
    const tagger = ['-c', 'user.name=a', '-c', 'user.email=a@example.com'];
    await git(github.gitDirectory, ...tagger, 'tag', '-am', 'v1', 'v1', pin);
    await github.commit(prod('v1'));
    expect((await only(load(), 'error bad-pin')).message).toContain("^{commit}'");
    const tag = await git(github.gitDirectory, 'rev-parse', 'v1');
    await github.commit(prod(tag));
    expect((await only(load(), 'error unreachable-pin')).message).toContain(
      `${tag} is no commit. If it is a tag, pin the id that this prints: git rev-parse '${tag}^{commit}'`,
    );
  });

  test('an orphan in a commit that the pin jumps over is found', async () => {
    const { github, source, loading, load } = await connected();
    const base = { 'base/trueup.yaml': SETTINGS, 'base/a.yaml': table('old') };
    const start = await github.commit(base);
    await github.commit({ 'base/a.yaml': table('old', { lifecycle: { deletion: 'orphan' } }) });
    const end = await github.commit({ 'base/a.yaml': table('new') });
    const [from, { resources }] = [await github.commit(prod(start)), await load()];
    await github.commit(prod(end));
    const tip = { revision: await source.fetch(MAIN), desired: await load() };
    expect([...(await traceRemovals(source, loading, from, tip, resources)).values()]).toEqual([
      { deletion: 'orphan' },
    ]);
  });
});

describe('on disk', () => {
  async function cloned(...flags) {
    const { github, pin } = await withPin();
    const scratch = await scratchDirectory();
    await git(scratch, 'clone', ...flags, `file://${github.gitDirectory}`, 'clone');
    return { pin, scratch, clone: join(scratch, 'clone') };
  }

  test('a pin is read from the clone, also in a worktree that is the base', async () => {
    const { scratch, clone } = await cloned();
    await git(clone, 'worktree', 'add', '--detach', join(scratch, 'other'));
    await writeFile(join(clone, 'base/a.yaml'), 'apiVersion: trueup/v1');
    const { head, base, diagnostics } = await loadWithBase(
      join(clone, 'envs/prod'),
      join(scratch, 'other/envs/prod'),
    );
    expect([await namesOf(head), await namesOf(base), diagnostics]).toEqual([['old'], ['old'], []]);
    expect(head.files).toEqual(['../../base/a.yaml']);
  });

  test('a shallow clone is told a command that mends it', async () => {
    const { clone } = await cloned('--depth=1');
    const { message } = await only(loadFolder(join(clone, 'envs/prod')), 'error unreachable-pin');
    await git(clone, .../git (fetch origin \w+)/.exec(message)[1].split(' '));
    expect(await namesOf(loadFolder(join(clone, 'envs/prod')))).toEqual(['old']);
  });

  test('outside a repository, a pin is an error that says so', async () => {
    const { pin, scratch, clone } = await cloned();
    await cp(join(clone, 'base'), join(scratch, 'base'), { recursive: true });
    await cp(join(clone, 'base'), join(scratch, 'prod'), { recursive: true });
    await writeFile(join(scratch, 'prod/trueup.yaml'), `include: [{ path: ../base, commit: ${pin} }]`);
    const { message } = await only(loadFolder(join(scratch, 'prod')), 'error unreachable-pin');
    expect(message).toContain('in no Git repository');
  });
});
