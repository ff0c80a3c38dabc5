import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { isError } from '../../src/core/diagnostic.ts';
import { idKey, nameOf } from '../../src/core/id.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { traceRemovals } from '../../src/reconcile/sync/trace-removals.ts';
import { hosts, setUp, textsOf } from '../git/support.ts';
import { git, scratchDirectory } from '../sandbox/github/support.ts';
import { nsg, publicIp, ref, vnet } from '../support/manifests.ts';
import { createMemoryHost } from '../support/memory-host.ts';
import { treeOf } from '../support/tree.ts';

const MAIN = 'refs/heads/main';
const SIDE = 'refs/heads/side';
const DELETE = { web: { deletion: 'delete' } };
const ORPHAN = { web: { deletion: 'orphan' } };

const short = (commit) => commit.slice(0, 7);
const yaml = (...documents) => documents.map((each) => (each.kind ? stringify(each) : each)).join('---\n');
const settings = (more) => stringify({ defaults: { resourceGroup: 'rg', location: 'uksouth' }, ...more });
const web = (deletion, properties) => nsg('web', properties, deletion && { lifecycle: { deletion } });
const other = (edition) => nsg('other', { tags: { edition: String(edition) } });
const inlineSubnet = (name, third, group) => ({
  name,
  properties: {
    addressPrefix: `10.1.${third}.0/24`,
    ...(group && { networkSecurityGroup: ref(`NetworkSecurityGroup/${group}`) }),
  },
});

/** A repository with these documents in one file, and something else so that it is never empty. */
const repo = (...documents) => ({ 'trueup.yaml': settings(), 'a.yaml': yaml(nsg('kept'), ...documents) });
/** The same, with more files. */
const withFiles = (files, more) => ({ ...repo(), 'trueup.yaml': settings(more), ...files });

/** What the engine does with a new tip. The answers are by name. */
async function trace(
  source,
  from,
  tip,
  { options = { path: '.' }, before = options, through = source } = {},
) {
  const revision = await source.fetch(tip);
  const old = await loadDesiredState(await source.fetch(from), before);
  const desired = await loadDesiredState(revision, options);
  expect([...old.diagnostics, ...desired.diagnostics].filter(isError)).toEqual([]);
  const removed = old.resources.filter(({ id }) => !desired.resources.some((each) => each.id === id));
  const removals = await traceRemovals(through, options, from, { revision, desired }, removed);
  expect([...removals.keys()]).toEqual(removed.map(({ id }) => idKey(id)));
  return Object.fromEntries([...removals].map(([key, removal]) => [nameOf(key), removal]));
}

function createRepository() {
  const host = createMemoryHost(Date.now);
  const depths = [];
  const loads = [];
  // A read of a.yaml, which every tree here has, is the sign of a load.
  const watched = (revision) => ({
    ...revision,
    read(entries) {
      if (entries.some(({ path }) => path === 'a.yaml')) loads.push(revision.commit);
      return revision.read(entries);
    },
  });
  const through = {
    fetch: async (commit) => watched(await host.source.fetch(commit)),
    async history(commit, depth) {
      depths.push(depth);
      const { parents, revision } = await host.source.history(commit, depth);
      return { parents, revision: async (each) => watched(await revision(each)) };
    },
  };
  return {
    host,
    depths,
    loads,
    through,
    push: (...trees) => trees.map((files) => host.commit(MAIN, files)).at(-1),
    branch: (start, ...trees) => (
      host.reset(SIDE, start),
      trees.map((files) => host.commit(SIDE, files)).at(-1)
    ),
    merge: (side, files) => host.commit(MAIN, files, { merging: [side] }),
    since: (from, more) => trace(host.source, from, MAIN, { through, ...more }),
  };
}

/** The first tree was acted on, and the others arrive in one push. */
function afterPush(first, ...rest) {
  const { push, since } = createRepository();
  const from = push(first);
  push(...rest);
  return since(from);
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('the last version of a manifest counts', () => {
  test.each([
    [[undefined], DELETE],
    [['orphan'], ORPHAN],
    [[undefined, 'orphan'], ORPHAN],
    [['orphan', 'delete'], DELETE],
    [['orphan', undefined], DELETE],
    [['delete', 'orphan', 'delete'], DELETE],
  ])('when it said %j and was then removed', async (policies, expected) => {
    expect(await afterPush(...policies.map((policy) => repo(web(policy))), repo())).toEqual(expected);
  });

  test('also where it is the default of what holds data', async () => {
    const explicit = publicIp('web', {}, { lifecycle: { deletion: 'delete' } });
    expect(await afterPush(repo(explicit), repo(publicIp('web')), repo())).toEqual(ORPHAN);
  });

  test('also when it came back and went again', async () => {
    expect(await afterPush(repo(web()), repo(), repo(web('orphan')), repo())).toEqual(ORPHAN);
  });

  test('also when only a variable changed', async () => {
    const saying = (POLICY) => withFiles({ 'web.yaml': yaml(web('${POLICY}')) }, { variables: { POLICY } });
    expect(await afterPush(saying('delete'), saying('orphan'), repo())).toEqual(ORPHAN);
  });

  test('for each resource on its own, and for the children written inside it', async () => {
    const network = (lifecycle) => vnet('net', { subnets: [inlineSubnet('app', 0)] }, { lifecycle });
    expect(await afterPush(repo(web(), network()), repo(network({ deletion: 'orphan' })), repo())).toEqual({
      ...DELETE,
      net: { deletion: 'orphan' },
      app: { deletion: 'orphan' },
    });
  });

  test.each([
    ['a merge commit brings it along', true, ORPHAN],
    ['a squash leaves it out of the branch', false, DELETE],
  ])('when a pull request sets orphan and then removes, %s', async (_, keepCommits, expected) => {
    const { host, push, since } = createRepository();
    const from = push(repo(web()));
    const number = host.open(repo(web('orphan')));
    const head = host.commit(host.pull(number).headRef, repo());
    expect(await trace(host.source, from, head)).toEqual(ORPHAN);

    host.merge(number, { keepCommits });

    expect(await since(from)).toEqual(expected);
  });
});

describe('through a merge, where orphan wins if the sides disagree', () => {
  test.each([
    // At the fork, on main, on the branch before it removes the manifest.
    ['delete', 'delete', 'orphan', ORPHAN],
    ['orphan', 'orphan', 'delete', ORPHAN],
    ['delete', 'orphan', 'delete', ORPHAN],
    ['orphan', 'delete', 'orphan', ORPHAN],
    ['orphan', 'delete', 'delete', DELETE],
  ])('from %s, with main at %s and the removing branch at %s', async (atFork, onMain, onBranch, expected) => {
    const { push, branch, merge, since } = createRepository();
    const fork = push(repo(web(atFork)));
    const from = push(repo(web(onMain), other(1)));
    merge(branch(fork, repo(web(onBranch)), repo()), repo(other(1)));

    expect(await since(from)).toEqual(expected);
  });

  test('a branch that is merged after the removal, and set orphan, has a say', async () => {
    const { push, branch, merge, since } = createRepository();
    const fork = push(repo(web('delete')));
    const from = push(repo(web()));
    push(repo());
    merge(branch(fork, repo(web('orphan'), other(1))), repo(other(1)));

    expect(await since(from)).toEqual(ORPHAN);
  });

  test('a branch from before the resource was added has no say', async () => {
    const { push, branch, merge, since } = createRepository();
    const fork = push(repo());
    const from = push(...times(8, (n) => repo(web(), other(n))));
    push(repo(other(7)));
    merge(branch(fork, repo(nsg('third'))), repo(other(7), nsg('third')));

    expect(await since(from)).toEqual(DELETE);
  });
});

describe('a commit with errors on the way', () => {
  const text = (deletion) => yaml(web(deletion));
  const UNPARSABLE = 'notes: [\n';
  const network = (...groups) =>
    vnet('net', { subnets: groups.map((group, n) => inlineSubnet(`s${n}`, n, group)) });
  const variables = (POLICY) => ({ variables: { POLICY } });
  const upbound = (kind, name, forProvider, spec) => ({
    apiVersion: 'network.azure.upbound.io/v1beta1',
    kind,
    metadata: { name },
    spec: { forProvider, ...spec },
  });
  const table = upbound('RouteTable', 'table', { location: 'uksouth', resourceGroupName: 'rg' });
  const route = (spec) =>
    upbound(
      'Route',
      'web',
      {
        resourceGroupName: 'rg',
        routeTableNameRef: { name: 'table' },
        addressPrefix: '10.0.0.0/8',
        nextHopType: 'None',
      },
      spec,
    );

  async function through(first, broken, last = repo()) {
    const { diagnostics } = await loadDesiredState(treeOf(broken), { path: '.' });
    expect(diagnostics.filter(isError)).not.toEqual([]);
    const { push, since } = createRepository();
    const [from, commit] = [push(first), push(broken)];
    push(last);
    return { commit, removal: (await since(from)).web };
  }

  test.each([
    [
      'removes it and leaves a reference',
      repo(web(), network('web')),
      repo(network('web')),
      repo(network(undefined)),
    ],
    [
      'removes it and one of two references',
      repo(web(), network('web', 'web')),
      repo(network(undefined, 'web')),
      repo(network(undefined, undefined)),
    ],
    ['removes its parent and leaves it as it was', repo(table, route()), repo(route())],
    ['removes it and breaks its neighbour', repo(web(), other(1)), repo(yaml(other(1)) + UNPARSABLE)],
    [
      'leaves it as it was and breaks its neighbour',
      repo(web(), other(1)),
      repo(web(), yaml(other(1)) + UNPARSABLE),
    ],
    [
      'gives it a reference to nothing',
      repo(web()),
      repo(nsg('web', {}, { dependsOn: ['RouteTable/gone'] })),
    ],
    ['gives its body a bad value', repo(web()), repo(web(undefined, { flushConnection: 'perhaps' }))],
    [
      'leaves its file as it was',
      withFiles({ 'web.yaml': text() }),
      withFiles({ 'web.yaml': text(), 'b.yaml': yaml(other(1)) + UNPARSABLE }),
    ],
    [
      'removes its file',
      withFiles({ 'web.yaml': text() }),
      withFiles({ 'b.yaml': yaml(other(1)) + UNPARSABLE }),
    ],
    ['removes the settings', repo(web()), { 'a.yaml': repo(web())['a.yaml'] }],
    ['removes it and breaks the settings', repo(web()), { ...repo(), 'trueup.yaml': UNPARSABLE }],
  ])('is no obstacle if it %s', async (_, ...trees) => {
    expect((await through(...trees)).removal).toEqual({ deletion: 'delete' });
  });

  test.each([
    ['plainly sets it', repo(web()), repo(web('orphan'), network('gone'))],
    ['leaves it as it was', repo(web('orphan'), network('web')), repo(network('web'))],
  ])('gives orphan if it %s', async (_, ...trees) => {
    expect((await through(...trees)).removal).toEqual({ deletion: 'orphan' });
  });

  const named = (deletion) => yaml(nsg('${NAME}', {}, deletion && { lifecycle: { deletion } }));
  test.each([
    ['does not parse', repo(web()), repo(text('orphan') + UNPARSABLE)],
    ['takes orphan back', repo(web('orphan')), repo(web('delete'), network('gone'))],
    ['misspells the value', repo(web()), repo(web('orphn'))],
    ['misspells the key', repo(web()), repo(nsg('web', {}, { lifecycle: { deletoin: 'orphan' } }))],
    ['misspells the kind', repo(web()), repo({ ...web('orphan'), kind: 'NetworkSecurityGrop' })],
    [
      'has the policy inside the body',
      repo(web()),
      repo(web(undefined, { lifecycle: { deletion: 'orphan' } })),
    ],
    ['has the policy below a separator', repo(web()), repo(web(), 'lifecycle:\n  deletion: orphan\n')],
    ['is declared twice', repo(web()), repo(web(), web('orphan'))],
    ['has lost its parent', repo(table, route()), repo(route({ deletionPolicy: 'Orphan' }))],
    [
      'has lost its parent to a syntax error',
      repo(table, route()),
      repo(yaml(table) + UNPARSABLE, route({ deletionPolicy: 'Orphan' })),
    ],
    [
      'has lost its parent, in a list of manifests',
      withFiles({ 'b.json': JSON.stringify([other(1), table, route()]) }),
      withFiles({ 'b.json': JSON.stringify([other(1), route({ deletionPolicy: 'Orphan' })]) }),
    ],
    [
      'moved to a file that does not parse',
      withFiles({ 'web.yaml': text() }),
      withFiles({ 'b.yaml': text('orphan') + UNPARSABLE }),
    ],
    [
      'is named by a variable and does not parse',
      withFiles({ 'b.yaml': named() }, { variables: { NAME: 'web' } }),
      withFiles({ 'b.yaml': named('orphan') + UNPARSABLE }, { variables: { NAME: 'web' } }),
    ],
    [
      'takes its policy from settings that do not parse',
      withFiles({ 'b.yaml': text('${POLICY}') }, variables('delete')),
      withFiles({ 'b.yaml': text('${POLICY}'), 'trueup.yaml': settings(variables('orphan')) + UNPARSABLE }),
    ],
    [
      'became a symbolic link',
      withFiles({ 'web.yaml': text() }),
      withFiles({ 'web.yaml': { symlink: '.real/web' }, '.real/web': text('orphan') }),
    ],
  ])('needs approval if the manifest %s', async (_, ...trees) => {
    const { commit, removal } = await through(...trees);
    expect(removal).toEqual({
      approvalNeeded: `commit ${short(commit)} has errors that may hide its deletion policy`,
    });
  });

  test('is forgotten once a later version is sound', async () => {
    expect(await afterPush(repo(web()), repo(web('orphn')), repo(web('delete')), repo())).toEqual(DELETE);
  });
});

describe('what nobody removed needs approval', () => {
  const held = (approvalNeeded) => ({ web: { deletion: 'delete', approvalNeeded } });

  test.each([
    ['back to an older commit', []],
    ['to a rewritten commit', [repo(other(1))]],
  ])('after a force-push %s', async (_, rewritten) => {
    const { host, push, since } = createRepository();
    const [older, from] = [push(repo()), push(repo(web()))];
    host.reset(MAIN, older);
    const tip = push(...rewritten) ?? older;

    expect(await since(from)).toEqual(
      held(`the branch was force-pushed from ${short(from)} to ${short(tip)}`),
    );
  });

  test('after a force-push in a history too long to read, which is then not stated as a fact', async () => {
    const { host, push, since, depths } = createRepository();
    const [older, from] = [push(...times(150, (n) => repo(other(n)))), push(repo(web(), other(149)))];
    host.reset(MAIN, older);

    expect(await since(from)).toEqual(
      held(expect.stringMatching(/force-pushed from \w+ to \w+, or moved further/)),
    );
    expect(Math.max(...depths)).toBe(100);
  });

  const twoFolders = {
    ...repo(),
    'old/trueup.yaml': settings(),
    'old/a.yaml': yaml(web()),
    'new/trueup.yaml': settings(),
    'new/a.yaml': yaml(other(1)),
  };
  test.each([
    ['path', [], { before: { path: 'old' }, options: { path: 'new' } }],
    [
      'path, with a new commit',
      [{ ...twoFolders, README: '' }],
      { before: { path: 'old' }, options: { path: 'new' } },
    ],
    [
      'subscription',
      [],
      {
        before: { path: 'old' },
        options: { path: 'old', subscription: '11111111-1111-1111-1111-111111111111' },
      },
    ],
  ])("after a change of the deployment's %s", async (_, later, change) => {
    const { push, since } = createRepository();
    const from = push(twoFolders);
    push(...later);

    expect((await since(from, change)).web.approvalNeeded).toContain('path or subscription setting changed');
  });

  const whyNotRead = async (files, file, path = '.') =>
    (await loadDesiredState(treeOf(files), { path })).whyNotRead(file);

  test('when a new glob excludes its file, while what was really removed goes', async () => {
    const files = { 'legacy/web.yaml': yaml(web()) };
    const excluding = withFiles(files, { exclude: ['leg*'] });
    const why = await whyNotRead(excluding, 'legacy/web.yaml');

    expect(why).toContain('leg*');
    expect(await afterPush({ ...repo(other(1)), ...files }, excluding)).toEqual({
      ...held(why),
      other: { deletion: 'delete' },
    });
  });

  test('when the file that it had moved to is excluded', async () => {
    const moved = { 'legacy/web.yaml': yaml(web()) };
    const removals = await afterPush(
      repo(web()),
      withFiles(moved),
      withFiles(moved, { exclude: ['legacy'] }),
    );
    expect(removals).toEqual(held(expect.stringContaining('legacy')));
  });

  test('when an include is dropped', async () => {
    const { push, since } = createRepository();
    const including = (include) => ({
      'prod/trueup.yaml': settings({ include }),
      'prod/a.yaml': yaml(other(1)),
      'shared/web.yaml': yaml(web()),
    });
    const from = push(including(['../shared']));
    push(including([]));

    expect(await since(from, { options: { path: 'prod' } })).toEqual(
      held(await whyNotRead(including([]), 'shared/web.yaml', 'prod')),
    );
  });

  test('when its file moves into an excluded folder, but not when a copy was always there', async () => {
    const at = (...paths) =>
      withFiles(Object.fromEntries(paths.map((path) => [path, yaml(web())])), { exclude: ['attic'] });

    expect(await afterPush(at('web.yaml'), at('attic/web.yaml'))).toEqual(
      held(expect.stringContaining('attic')),
    );
    expect(await afterPush(at('web.yaml', 'attic/web.yaml'), at('attic/web.yaml'))).toEqual(DELETE);
  });
});

describe('the work', () => {
  test('of one commit is one load, and no history beyond the tip', async () => {
    const { push, since, depths, loads } = createRepository();
    const from = push(...times(20, (n) => repo(web(), other(n))));
    push(repo());

    await since(from);

    expect([depths, loads]).toEqual([[1], [from]]);
  });

  test('of a short branch does not grow with how far main has moved', async () => {
    const { push, branch, merge, since, depths } = createRepository();
    const fork = push(repo(web()));
    const from = push(...times(150, (n) => repo(web(), other(n))));
    merge(branch(fork, repo(web('orphan')), repo()), repo(other(149)));

    expect([await since(from), depths]).toEqual([ORPHAN, [1, 4]]);
  });

  test('leaves out commits that change no manifest, and those before the last version', async () => {
    const { push, since, loads } = createRepository();
    const from = push(repo(web()));
    const last = push(repo(web(), other(1)), repo(web('orphan')));
    push(...times(60, (n) => ({ ...repo(), README: `${n}` })));

    expect([await since(from), loads]).toEqual([ORPHAN, [last]]);
  });

  test('is bounded, and what lies beyond the bound needs approval', async () => {
    const { push, since, loads } = createRepository();
    const from = push(repo(web(), nsg('late')));
    const commits = times(50, (n) => push(repo(nsg('late'), other(n))));
    push(repo());

    expect(await since(from)).toEqual({
      late: { deletion: 'delete' },
      web: { approvalNeeded: `too many commits came after ${short(commits.at(-33))} to read them all` },
    });
    expect(loads).toHaveLength(32);
  });
});

test.each(['history', 'fetch'])('a failure of %s is thrown, and is never an answer', async (method) => {
  const { push, since, through } = createRepository();
  const from = push(repo(web()));
  push(repo());
  through[method] = () => Promise.reject(new Error('Git is down.'));

  await expect(since(from)).rejects.toThrow('Git is down.');
});

describe.each(hosts)('with real Git on %s', (_, host) => {
  async function withWeb() {
    const { github, ...rest } = await setUp(host);
    const push = (files) => github.commit(files, { replaceTree: true });
    const [older, from] = [await push(repo()), await push(repo(web()))];
    return { github, ...rest, push, older, from };
  }

  test('a pull request that sets orphan and then removes gives orphan, before and after its merge', async () => {
    const { github, source, from } = await withWeb();
    const number = await github.openPull({ branch: 'topic', files: repo(web('orphan')) });
    const head = await github.pushToPull(number, repo());
    expect(await trace(source, from, head)).toEqual(ORPHAN);

    const later = await github.commit({ 'b.yaml': yaml(other(1)) });
    expect(await trace(source, later, await github.merge(number))).toEqual(ORPHAN);
  });

  test('a push of one commit is answered from what was already fetched', async () => {
    const { github, source, push, from } = await withWeb();
    const tip = await push(repo());
    for (const commit of [from, tip]) await textsOf(await source.fetch(commit));
    github.setDown(true);

    expect(await trace(source, from, tip)).toEqual(DELETE);
  });

  test('a server that goes down before the history is read is an error', async () => {
    const { github, source, push, from } = await withWeb();
    await push(repo(web('orphan')));
    const tip = await push(repo());
    for (const commit of [from, tip]) await textsOf(await source.fetch(commit));
    github.setDown(true);

    await expect(trace(source, from, tip)).rejects.toThrow('answered 503');
  });

  test('a commit on the way that is too large to read needs approval, and does not stop the branch', async () => {
    const { open, push, from } = await withWeb();
    await push({ ...repo(web('orphan')), 'large.json': ' '.repeat(2000) });
    const tip = await push(repo());

    const removals = await trace(open({ limits: { objectBytes: 1999 } }), from, tip);

    expect(removals.web.approvalNeeded).toMatch(
      host.isPartial ? 'too large to read' : 'further than the history',
    );
  });

  test('a force-push is told without the commit that it replaced', async () => {
    const { github, source, open, older, from } = await withWeb();
    await textsOf(await source.fetch(from));
    await git(github.gitDirectory, 'update-ref', MAIN, older);
    await git(github.gitDirectory, 'gc', '--prune=now');

    const { web } = await trace(source, from, MAIN, {
      through: open({ cacheDirectory: await scratchDirectory() }),
    });

    expect(web.approvalNeeded).toBe(`the branch was force-pushed from ${short(from)} to ${short(older)}`);
  });

  test('a shallow clone answers as far as it goes, and beyond that approval is needed', async () => {
    const { github, source, open, push, from } = await withWeb();
    await push(repo(web('orphan')));
    await push(repo());
    async function inClone(depth) {
      const clone = await scratchDirectory();
      await git(clone, 'clone', `--depth=${depth}`, github.repoUrl, '.');
      return trace(source, from, MAIN, { through: open({ repo: clone }) });
    }

    expect(await inClone(2)).toEqual(ORPHAN);
    expect((await inClone(1)).web.approvalNeeded).toContain('further than the history that could be read');
  });

  test('a file that a local repository has lost needs approval, and is no error to retry for ever', async () => {
    const { github, open, push, from } = await withWeb();
    const between = await push(repo(web('orphan')));
    await push(repo());
    const id = await git(github.gitDirectory, 'rev-parse', `${between}:a.yaml`);
    await rm(join(github.gitDirectory, 'objects', id.slice(0, 2), id.slice(2)));

    expect(await trace(open({ repo: github.gitDirectory }), from, MAIN)).toEqual({
      web: { approvalNeeded: 'the repository lacks part of its history' },
    });
  });
});
