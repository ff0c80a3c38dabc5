import { expect, it } from 'vitest';
import { manifest, SETTINGS, yaml } from '../manifest/support.ts';
import { pullWorld } from '../support/pulls.ts';
import { createWorld } from '../support/world.ts';

const table = (name, tags) => manifest('RouteTable', name, { tags });
const FILES = {
  'trueup.yaml': `${SETTINGS}kustomize: true`,
  'kustomization.yaml': yaml({ resources: ['base'], patches: [{ path: 'patch.yaml' }] }),
  'patch.yaml': yaml(table('a', { tier: 'one' })),
  'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]',
  'base/a.yaml': yaml(manifest('ResourceGroup', 'shop'), table('a'), table('c')),
  'base/b.yaml': yaml(table('b')),
};
const UNLISTED = { ...FILES, 'base/kustomization.yaml': 'resources: [a.yaml]' };
const { 'base/b.yaml': _, ...REMOVED } = UNLISTED;

async function converged() {
  const world = createWorld();
  await world.converge(FILES);
  return world;
}

it.each([
  ['its file and its line are removed', REMOVED, 'b'],
  [
    'it leaves a file that stays listed',
    { ...FILES, 'base/a.yaml': yaml(manifest('ResourceGroup', 'shop'), table('a')) },
    'c',
  ],
  [
    'a patch deletes it',
    { ...FILES, 'patch.yaml': `${FILES['patch.yaml']}---\n${yaml({ ...table('b'), $patch: 'delete' })}` },
    'b',
  ],
])('a resource is deleted when %s', async (_how, files, name) => {
  expect((await (await converged()).push(files)).writes).toEqual([`DELETE routeTables/${name}`]);
});

it('a resource whose file stays but is no longer listed is deleted only with approval', async () => {
  const world = await converged();
  const { writes, of } = await world.push(UNLISTED);
  expect(writes).toEqual([]);
  expect(of['RouteTable/b'].reason).toContain('base/b.yaml is still there, but no kustomization lists it');
  expect((await world.approve(of['RouteTable/b'].fingerprint)).writes).toEqual(['DELETE routeTables/b']);
});

const TEAMS = {
  'trueup.yaml': FILES['trueup.yaml'],
  'kustomization.yaml': 'resources: [group.yaml, a, b]',
  'group.yaml': yaml(manifest('ResourceGroup', 'shop')),
  'a/kustomization.yaml': 'resources: [../base]\nnamePrefix: a-',
  'b/kustomization.yaml': 'resources: [../base]\nnamePrefix: b-',
  'base/kustomization.yaml': 'resources: [t.yaml]',
  'base/t.yaml': yaml(table('t')),
};
const WITHOUT_B = { 'kustomization.yaml': 'resources: [group.yaml, a]' };

it.each([
  [WITHOUT_B, 'b/kustomization.yaml is still there, but no kustomization lists it'],
  [{ 'b/kustomization.yaml': 'resources: []' }, 'no longer read through b/kustomization.yaml'],
  [{ 'trueup.yaml': `${FILES['trueup.yaml']}\nexclude: [b]` }, '"b" in trueup.yaml now matches b/'],
])('one use of a base that is used twice goes only with approval after %j', async (change, reason) => {
  const world = createWorld();
  await world.converge(TEAMS);
  const { writes, of } = await world.push({ ...TEAMS, ...change });
  expect(writes).toEqual([]);
  expect(of['RouteTable/b-t'].reason).toContain(reason);
});

it('one use of a base goes without approval when its overlay is removed', async () => {
  const world = createWorld();
  await world.converge(TEAMS);
  const { 'b/kustomization.yaml': _overlay, ...rest } = TEAMS;
  expect((await world.push({ ...rest, ...WITHOUT_B })).writes).toEqual(['DELETE routeTables/b-t']);
});

it('a base that only an excluded overlay lists goes only with approval', async () => {
  const world = createWorld();
  await world.converge({ ...TEAMS, ...WITHOUT_B });
  const settings = `${FILES['trueup.yaml']}\nexclude: [a]`;
  const { writes, of } = await world.push({ ...TEAMS, ...WITHOUT_B, 'trueup.yaml': settings });
  expect(writes).toEqual([]);
  expect(of['RouteTable/a-t'].reason).toContain('exclude pattern "a"');
});

it('a patch that says orphan, first listed by a build that failed, still holds the delete', async () => {
  const world = createWorld();
  const keep = { 'keep.yaml': yaml({ ...table('b'), lifecycle: { deletion: 'orphan' } }) };
  await world.converge({ ...FILES, ...keep });
  const listing = yaml({ resources: ['base'], patches: [{ path: 'keep.yaml' }] });
  await world.push({ ...FILES, ...keep, 'kustomization.yaml': listing, 'base/a.yaml': '[' });
  const { writes, of } = await world.push({ ...REMOVED, ...keep });
  expect(writes).toEqual([]);
  expect(of['RouteTable/b'].reason).toContain('may hide its deletion policy');
});

it('a pull request says so beforehand', async () => {
  const pull = await (await pullWorld(FILES)).open(UNLISTED);
  expect(pull.text()).toMatch(/no kustomization lists it.*trueup approve/s);
});

it('a build that fails deletes nothing', async () => {
  const world = await converged();
  const failing = { ...REMOVED, 'base/kustomization.yaml': FILES['base/kustomization.yaml'] };
  expect(await world.push(failing)).toMatchObject({ writes: [], diagnostics: [{ code: 'missing-path' }] });
});

it('a patch that said orphan in a build that failed still holds the delete', async () => {
  const world = await converged();
  const patch = yaml({ ...table('b'), lifecycle: { deletion: 'orphan' } });
  await world.push({ ...FILES, 'patch.yaml': patch, 'base/a.yaml': '[' });
  const { writes, of } = await world.push(REMOVED);
  expect(writes).toEqual([]);
  expect(of['RouteTable/b'].reason).toContain('may hide its deletion policy');
});

it.each([
  ['a patch', { 'patch.yaml': yaml(table('a', { tier: 'two' })) }],
  [
    'a kustomization',
    {
      'kustomization.yaml': yaml({
        resources: ['base'],
        patches: [{ patch: yaml(table('a', { tier: 'two' })) }],
      }),
    },
  ],
])(
  'a change to %s alone is planned in a pull request, and applied after the merge',
  async (_what, change) => {
    const pull = await (await pullWorld(FILES)).open({ ...FILES, ...change });
    expect(pull.text()).toMatch(/tier.*two/s);
    expect((await pull.merge()).writes).toEqual([expect.stringMatching(/^(PUT|PATCH) routeTables\/a/)]);
  },
);
