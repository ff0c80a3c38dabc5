import { hash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { idOf, manifest, nsg, ruleProperties } from '../support/manifests.ts';
import { base, baseSettings, DEFAULTS, MAIN, prod, setUp, web, WEB, yaml } from '../support/pins.ts';
import { treeOf } from '../support/tree.ts';

const ours = (kind, rest) => ({ apiVersion: 'trueup/v1', kind, ...rest });
const patch = (target, rest) => ours('Patch', { target, ...rest });
const moduleOf = (resources, inputs) =>
  ours('Module', { metadata: { name: 'm' }, spec: { inputs, resources } });
const instance = (inputs) => ours('ModuleInstance', { spec: { module: 'm', inputs } });
const teams = (...names) => baseSettings({ variables: { teams: names } });
const forTeams = (suffix) => ({ ...nsg('${{ each.value }}' + suffix), forEach: '${{ vars.teams }}' });
const ORPHAN = { lifecycle: { deletion: 'orphan' } };
const UNPARSABLE = 'x: [\n';

describe('an item that leaves a list in an extended file', () => {
  const start = { ...base(forTeams('')), ...teams('x', 'web') };
  const KUSTOMIZED = {
    'prod/kustomization.yaml': 'resources: [a.yaml, ../base]',
    'base/kustomization.yaml': 'resources: [a.yaml]',
  };

  test.each([
    [true, false],
    [false, false],
    [false, true],
  ])('is deleted (pinned: %s, with Kustomize: %s)', async (isPinned, kustomize) => {
    const { push, commit } = await setUp({ start, isPinned });
    if (kustomize) await push({ ...KUSTOMIZED, ...prod(undefined, { kustomize }) });
    const { writes } = await push(isPinned ? prod(commit(teams('x'))) : teams('x'));
    expect(writes).toEqual(['DELETE networkSecurityGroups/web']);
  });

  test('is held if the file is only no longer extended', async () => {
    const listed = {
      'teams.yaml': 'variables: { teams: [x, web] }',
      ...baseSettings({ extends: '../teams.yaml' }),
    };
    const { push } = await setUp({ start: { ...start, ...listed }, isPinned: false });
    expect((await push(teams('x'))).of[WEB].reason).toContain('teams.yaml is no longer extended');
  });
});

describe('a plan says what the sync will do, though the branch has moved on,', () => {
  test.each([
    ['orphan', 'delete', '1 to delete'],
    ['delete', 'orphan', '1 to leave behind'],
  ])('when it drops a pin at which it says %s, and the branch has said %s', async (pinned, later, words) => {
    const { open, push, heard, hasWeb } = await setUp({ start: base(web(pinned)) });
    const pull = await open(prod());
    await push(base(web(later)));
    await push(base());
    await heard(pull.number);
    expect(pull.status().description).toBe(`Ready to merge: ${words}`);
    expect([(await push(prod())).state, hasWeb()]).toEqual(['success', later === 'orphan']);
  });

  test('or asks, where that depends on whether its commits are squashed', async () => {
    const { open, push, edited } = await setUp({ start: base(web('orphan')) });
    const [pull, second] = [await open(prod()), edited({ ...prod(), 'README.md': 'More' })];
    await push(base(web('delete')));
    await push(base());
    expect((await pull.push(second)).text()).toContain('a squash merge would lose');
  });

  test.each([1, 2])('when its %i commits trim what the branch has since made more of', async (commits) => {
    const start = { ...base(forTeams('-a'), forTeams('-b')), ...teams('x') };
    const { open, push, heard, edited } = await setUp({ start, isPinned: false });
    const trimmed = base(forTeams('-a'));
    const pull = await open(commits === 1 ? trimmed : { 'README.md': 'First' });
    if (commits === 2) await pull.push(edited(trimmed));
    await push(teams('x', 'y'));
    await heard(pull.number);
    expect(pull.status().description).toBe('Ready to merge: 2 to delete');
    expect((await push(trimmed)).writes).toHaveLength(2);
  });
});

describe('a promotion that also changes the settings', () => {
  const renamed = (...documents) => ({
    'base/a.yaml': '',
    'base/trueup.yaml': '',
    'platform/trueup.yaml': stringify(DEFAULTS),
    'platform/a.yaml': yaml(nsg('kept'), ...documents),
  });
  const toRenamed = (commit) =>
    prod(commit, { extends: '../platform/trueup.yaml', include: [{ path: '../platform', commit }] });
  const inModule = (deletion) => ({ 'modules/m.yaml': yaml(moduleOf([web(deletion)])), ...base(instance()) });
  const withModules = (commit) =>
    prod(commit, { include: ['../base', '../modules'].map((path) => ({ path, commit })) });
  const needy = nsg('new', { tags: { owner: '${OWNER}' } }, { lifecycle: { drift: 'report' } });
  const withOwner = (commit) => prod(commit, { variables: { OWNER: 'me' } });

  /** The last pull request's status, and what its merge makes of web. */
  async function promoted(commits, settingsAt, own = {}) {
    const { open, push, commit, host, hasWeb } = await setUp();
    await push(own);
    commits.forEach(commit);
    await push({ 'README.md': 'Later' });
    const dropped = Object.fromEntries(Object.keys(own).map((file) => [file, '']));
    const pull = await open({ ...settingsAt(host.tip(MAIN)), ...dropped });
    const { description } = pull.status();
    const { of } = await pull.merge();
    return { description, fate: hasWeb() ? of[WEB].phase : 'deleted', reason: of[WEB]?.reason };
  }

  describe.each([
    ['orphan', 'orphaned', '1 to leave behind'],
    ['delete', 'deleted', '1 to delete'],
  ])('follows a %s that it jumps over', (deletion, fate, words) => {
    test.each([
      ['a renamed folder', [renamed(web()), renamed(web(deletion)), renamed()], toRenamed],
      ['a new folder', [inModule(), inModule(deletion), base()], withModules],
      ['a commit that needs a new variable', [base(web(deletion), needy), base(needy)], withOwner],
    ])('in %s', async (_, commits, settingsAt) => {
      const description = expect.stringMatching(`^Ready to merge: .*${words}`);
      expect(await promoted(commits, settingsAt)).toMatchObject({ description, fate });
    });
  });

  test.each([
    [
      'neither settings can read a commit',
      [
        { ...inModule(), 'modules/m.yaml': inModule('orphan')['modules/m.yaml'] + UNPARSABLE },
        { ...inModule(), ...base() },
      ],
      withModules,
      'has errors that may hide',
    ],
    [
      'only the new ones can, and they switch it off',
      [base({ ...web('orphan'), when: '${{ vars.on }}' })],
      (commit) => prod(commit, { variables: { on: false } }),
      'needs the new settings',
    ],
    [
      'only the new ones can, and they exclude it',
      [{ ...renamed(), 'platform/web.yaml': yaml(web('orphan')) }, { 'platform/web.yaml': '' }],
      (commit) => ({ 'prod/trueup.yaml': `${toRenamed(commit)['prod/trueup.yaml']}exclude: [web.yaml]\n` }),
      'needs the new settings',
    ],
  ])('holds the delete if %s', async (_, commits, settingsAt, words) => {
    expect(await promoted(commits, settingsAt)).toMatchObject({
      fate: 'held',
      reason: expect.stringContaining(words),
    });
  });

  test('keeps the orphan of a patch that goes with its target', async () => {
    const own = { 'prod/p.yaml': yaml(patch(WEB, ORPHAN)) };
    expect((await promoted([inModule(), base()], withModules, own)).fate).toBe('orphaned');
  });

  test('keeps the delete of such a patch too', async () => {
    const { push, commit } = await setUp({ start: base(web('orphan')) });
    await push({ 'prod/p.yaml': yaml(patch(WEB, { lifecycle: { deletion: 'delete' } })) });
    commit(base(web('orphan', { v: '2' })));
    const { writes } = await push({ ...prod(commit(base())), 'prod/p.yaml': '' });
    expect(writes).toEqual(['DELETE networkSecurityGroups/web']);
  });
});

describe('a pin that moves back needs approval', () => {
  test('to replace, unlike one that moves on', async () => {
    const at = (location) =>
      base(manifest('NetworkSecurityGroup', 'web', { location }, { lifecycle: { replace: true } }));
    const { push, open, commit, first } = await setUp({ start: at('uksouth') });
    expect((await push(prod(commit(at('ukwest'))))).writes).toHaveLength(2);
    const pull = await open(prod(first));
    expect(pull.status().description).toBe('Waiting for 1 approval: 1 to replace');
    const { of, writes } = await pull.merge();
    expect([of[WEB].reason, writes]).toEqual([expect.stringContaining('not a later one'), []]);
  });

  test('to delete the children of a parent that becomes exclusive', async () => {
    const parent = (exclusive) => base(nsg('web', {}, { lifecycle: { exclusive } }));
    const { world, push, commit, first } = await setUp({ start: parent(true) });
    await push(prod(commit(parent(false))));
    await world.azure.put(`${idOf('NetworkSecurityGroup', 'web')}/securityRules/hand`, {
      properties: ruleProperties(200),
    });
    const { resources, writes } = await push(prod(first));
    expect(writes).toEqual([]);
    expect(resources.filter(({ phase }) => phase === 'held')).toMatchObject([
      { reason: expect.stringContaining('not a later one') },
    ]);
  });
});

describe('a file that is renamed out of sight is an error, though it held only', () => {
  const tagging = (target, tags) => patch(target, { spec: { tags } });
  const start = base(
    web(),
    moduleOf([tagging(WEB, { '${{ inputs.key }}': 'x' })], { key: { type: 'string' } }),
  );

  test.each([
    ['one of two patches', tagging(WEB, { a: '1' }), tagging('NetworkSecurityGroup/kept', { b: '1' })],
    ['one of two patches of one target', tagging(WEB, { a: '1' }), tagging(WEB, { b: '1' })],
    ['one of two instances without a name', instance({ key: 'a' }), instance({ key: 'b' })],
  ])('%s', async (_, lost, other) => {
    const { push } = await setUp({ start });
    expect((await push({ 'prod/p.yaml': yaml(lost), 'prod/q.yaml': yaml(other) })).state).toBe('success');
    expect(await push({ 'prod/p.yaml': '', 'prod/p.yam': yaml(lost) })).toMatchObject({
      writes: [],
      diagnostics: [{ code: 'unreadable', file: 'prod/p.yam' }],
    });
  });

  test('but nothing seems lost from an inventory that lists all patches as one', async () => {
    const files = {
      'trueup.yaml': stringify(DEFAULTS),
      'a.yaml': yaml(web(), tagging(WEB, { a: '1' }), tagging(WEB, { b: '1' })),
      'draft.yam': yaml(nsg('draft')),
    };
    const declared = ['Patch/', WEB].map((label) => hash('sha256', label, 'base64').slice(0, 8)).join(' ');
    const previous = { previousFiles: ['a.yaml'], previousValues: { inventory: { declared, unread: '' } } };
    expect((await loadDesiredState(treeOf(files), { path: '.', ...previous })).diagnostics).toEqual([]);
  });
});

describe('a broken commit that never mentions deletion', () => {
  const inputs = { keep: { type: 'boolean', default: false } };

  test.each([
    ['an expression', true, [web("${{ inputs.keep ? 'orphan' : 'delete' }}")]],
    ['a patch with a condition', true, [web(), patch(WEB, { when: '${{ inputs.keep }}', ...ORPHAN })]],
    ['a patch in a loop', true, [web(), patch(WEB, { forEach: '${{ inputs.keep ? [1] : [] }}', ...ORPHAN })]],
    ['plain text', false, [nsg('web', {}, { lifecycle: { deletion: 'delete', drift: '${D:=report}' } })]],
  ])('where that comes from %s, holds the delete: %s', async (_, isHeld, resources) => {
    const start = { ...base(moduleOf(resources, inputs)), 'base/i.yaml': yaml(instance()) };
    const { push, hasWeb } = await setUp({ start, isPinned: false });
    await push({ 'base/i.yaml': yaml(instance({ keep: true })) + UNPARSABLE });
    const { of } = await push({ 'base/i.yaml': '' });
    expect([of[WEB]?.phase, hasWeb()]).toEqual([isHeld ? 'held' : undefined, isHeld]);
  });

  test('leaves an orphan that a variable gave, also if the settings are gone', async () => {
    const start = { ...base(web('${FATE}')), ...baseSettings({ variables: { FATE: 'orphan' } }) };
    const { push } = await setUp({ start, isPinned: false });
    await push({ 'base/trueup.yaml': '' });
    expect((await push({ ...base(), ...baseSettings() })).of[WEB].phase).toBe('orphaned');
  });
});
