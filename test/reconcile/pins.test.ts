import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { checkRepository } from '../../src/app/doctor/repository.ts';
import { MissingObjectError } from '../../src/reconcile/ports/source.ts';
import { group, nsg } from '../support/manifests.ts';
import { base, baseSettings, DEFAULTS, MAIN, prod, setUp, web, WEB, yaml } from '../support/pins.ts';

const NOWHERE = 'f'.repeat(40);
const WITHOUT_BASE = { 'prod/trueup.yaml': stringify(DEFAULTS) };

describe('a sync', () => {
  test('leaves an edit to the base until the pin moves', async () => {
    const { push, host } = await setUp();
    expect((await push(base(web(undefined, { v: '2' })))).writes).toEqual([]);
    const moved = await push(prod(host.tip(MAIN)));
    expect([moved.state, moved.writes]).toEqual(['success', [expect.stringMatching(/Groups\/web$/)]]);
  });

  test('is blocked by a pin that is not there, deletes nothing, and goes on once the commit is', async () => {
    const { world, host, push, edited, hasWeb } = await setUp();
    const late = host.commit('refs/heads/side', edited(base(web(), nsg('new'))));
    const { fetch } = host.source;
    host.source.fetch = (name) => fetch(name === late ? NOWHERE : name);
    const blocked = await push(prod(late));
    expect(blocked).toMatchObject({
      state: 'failure',
      writes: [],
      diagnostics: [{ code: 'unreachable-pin', file: 'prod/trueup.yaml', line: 4 }],
    });
    expect(hasWeb()).toBe(true);
    expect(JSON.stringify((await checkRepository(world.context)).checks[1])).toContain('prod/trueup.yaml:4');
    await world.ticks(2);
    expect(world.statusesOf(host.tip(MAIN)).filter((state) => state === 'failure')).toHaveLength(1);

    host.source.fetch = fetch;
    expect(await world.tick()).toMatchObject({ state: 'success', writes: [expect.stringMatching(/\/new$/)] });
    expect(world.statusesOf(host.tip(MAIN)).at(-1)).toBe('success');
    expect((await checkRepository(world.context)).resources).toHaveLength(7);
  });

  test('does not hold a passing failure of the host against the commit', async () => {
    const { host, push, commit } = await setUp();
    const next = commit(base(web(), nsg('new')));
    const { fetch } = host.source;
    let failures = 2;
    host.source.fetch = (name) =>
      name === next && failures-- > 0 ? Promise.reject(new Error('502')) : fetch(name);
    expect(await push(prod(next))).toMatchObject({
      state: 'success',
      writes: [expect.stringMatching(/\/new$/)],
    });
    expect(failures).toBeLessThan(0);
  });

  test('links to the line of a pinned file at its commit', async () => {
    const { push, commit, host } = await setUp();
    const broken = commit(base({ ...web(), nonsense: 1 }));
    const [error] = (await push(prod(broken))).diagnostics;
    expect(error.url).toContain(`/blob/${broken.slice(0, 7)}/base/a.yaml#L`);
    expect(host.statuses.at(-1).description).toContain(`base/a.yaml:${error.line} at ${broken.slice(0, 7)} `);
  });

  test('holds a policy that the base loosens, and points at the base', async () => {
    const { push, commit } = await setUp();
    const loose = commit(baseSettings({ policy: { maxDeletes: 99 } }));
    await push(prod(loose, { policy: { drift: 'report' } }));
    const { resources } = await push({ 'README.md': 'Later' });
    const held = resources.filter(({ phase }) => phase === 'held');
    expect(held).toMatchObject([{ reason: expect.stringContaining('policy.maxDeletes') }]);
    expect(held[0].source.url).toContain(`/blob/${loose.slice(0, 7)}/base/trueup.yaml#L4`);
  });
});

describe('deletes across a pin move', () => {
  test('what the base has removed is deleted', async () => {
    const { push, commit, hasWeb } = await setUp();
    commit(base(web(undefined, { v: '2' })));
    expect((await push(prod(commit(base())))).state).toBe('success');
    expect(hasWeb()).toBe(false);
  });

  test.each([
    ['the pin moves', (last) => prod(last)],
    ['the pin is taken off', () => prod()],
    ['the include is dropped', () => WITHOUT_BASE],
  ])('an orphan that was set in a commit on the way counts when %s', async (_, move) => {
    const { push, commit, hasWeb } = await setUp();
    commit(base(web('orphan')));
    commit(base());
    const { of } = await push(move(commit({ 'README.md': 'Later' })));
    expect([of[WEB].phase, hasWeb()]).toEqual(['orphaned', true]);
  });

  test('so does one that an extended file set through a variable', async () => {
    const start = { ...base(web('${FATE}')), ...baseSettings({ variables: { FATE: 'delete' } }) };
    const { push, commit } = await setUp({ start });
    commit(baseSettings({ variables: { FATE: 'orphan' } }));
    expect((await push(prod(commit(base())))).of[WEB].phase).toBe('orphaned');
  });

  test('an orphan that was taken back on the way does not', async () => {
    const { push, commit, hasWeb } = await setUp({ start: base(web('orphan')) });
    commit(base(web('delete')));
    await push(prod(commit(base())));
    expect(hasWeb()).toBe(false);
  });

  test('a commit on the way whose errors may hide an orphan holds the delete', async () => {
    const { push, commit } = await setUp();
    const broken = commit(base(web('orphn')));
    expect((await push(prod(commit(base())))).of[WEB]).toMatchObject({
      phase: 'held',
      reason: expect.stringContaining(`${broken.slice(0, 7)} has errors`),
    });
  });

  test('dropping the include holds what its folder still has', async () => {
    const { push } = await setUp();
    const { of, writes } = await push(WITHOUT_BASE);
    expect([of[WEB].reason, writes]).toEqual([expect.stringContaining('no longer included'), []]);
  });

  test.each([true, false])(
    'going back holds what nobody removed, and only that (pinned: %s)',
    async (isPinned) => {
      const { world, push, commit, first, hasWeb } = await setUp({ start: base(), isPinned });
      const next = commit(base(web()));
      await push(prod(isPinned ? next : undefined));
      const { of, writes } = await push({
        ...prod(first),
        'prod/a.yaml': yaml(group(), nsg('one'), nsg('two')),
      });
      expect(of[WEB]).toMatchObject({
        phase: 'held',
        reason: expect.stringContaining('which is not a later one'),
      });
      expect(writes).toEqual(['DELETE networkSecurityGroups/three']);
      await world.approve(of[WEB].fingerprint);
      expect(hasWeb()).toBe(false);
    },
  );

  test.each([
    ['another file is extended', { extends: '../keep.yaml' }, undefined],
    [
      'an override is removed',
      { extends: '../keep.yaml' },
      { extends: '../keep.yaml', variables: { FATE: 'delete' } },
    ],
  ])('a broken commit may hide an orphan where %s', async (_, during, before) => {
    const keep = stringify({ extends: 'base/trueup.yaml', variables: { FATE: 'orphan' } });
    const start = { ...base(web('${FATE:=delete}')), 'keep.yaml': keep };
    const { push, commit } = await setUp({ start, isPinned: false });
    await push(prod(undefined, before));
    commit({ ...prod(undefined, during), 'base/a.yaml': `${start['base/a.yaml']}: [` });
    expect((await push(base())).of[WEB].reason).toContain('may hide its deletion policy');
  });

  test('a commit that changes only an extended file is not taken for its neighbour', async () => {
    const fate = (FATE) => ({ 'fate.yaml': stringify({ ...DEFAULTS, variables: { FATE } }) });
    const start = {
      ...base(web('${FATE}')),
      ...baseSettings({ extends: '../fate.yaml' }),
      ...fate('delete'),
    };
    const { push, commit } = await setUp({ start, isPinned: false });
    commit(fate('orphan'));
    expect((await push(base())).of[WEB].phase).toBe('orphaned');
  });
});

describe('a pull request', () => {
  test('that moves the pin plans what the commit brings, links to it, and is applied as planned', async () => {
    const { open, commit, push } = await setUp();
    const next = commit(base(web(undefined, { v: 'promoted' })));
    await push(base(web(undefined, { v: 'later' }), nsg('later')));
    const pull = await open(prod(next));
    expect(pull.status().state).toBe('success');
    expect(pull.text()).toContain('promoted');
    expect(pull.text()).toContain(`/blob/${next.slice(0, 7)}/base/a.yaml#L`);
    expect(pull.text()).not.toContain('later');
    expect((await pull.merge()).writes).toEqual([expect.stringMatching(/\/web$/)]);
  });

  test('shows the orphan that its pin jumps over', async () => {
    const { open, commit, push, host, hasWeb } = await setUp();
    commit(base(web('orphan')));
    await push(base());
    const pull = await open(prod(host.tip(MAIN)));
    expect(pull.status()).toMatchObject({
      state: 'success',
      description: expect.stringContaining('1 to leave behind'),
    });
    expect([(await pull.merge()).state, hasWeb()]).toEqual(['success', true]);
  });

  test('that rolls the pin back is approved once, before the merge', async () => {
    const { open, commit, push, first, hasWeb } = await setUp({ start: base() });
    await push(prod(commit(base(web()))));
    const pull = await open(prod(first));
    expect(pull.text()).toContain('which is not a later one');
    await pull.say('maintainer', `/trueup approve ${pull.fingerprint()}`);
    expect([(await pull.merge()).state, hasWeb()]).toEqual(['success', false]);
  });

  test.each([
    ['a manifest', base(web(undefined, { v: '2' }))],
    ['the extended file', baseSettings({ defaults: { ...DEFAULTS.defaults, tags: { v: '2' } } })],
  ])('that edits %s of the base is planned only where the base is not pinned', async (_, files) => {
    const [pinned, following] = [await setUp(), await setUp({ isPinned: false })];
    expect((await pinned.open(files)).text()).toBe('');
    expect((await following.open(files)).text()).toContain('web');
  });

  test('whose edit to the pinned base conflicts is still none of our business', async () => {
    const { host, edited, push, heard } = await setUp();
    const number = host.open(edited(base(web(undefined, { v: 'ours' }))));
    await push(base(web(undefined, { v: 'theirs' })));
    const pull = await heard(number);
    expect([pull.status().state, pull.text()]).toEqual(['success', '']);
  });

  test('that loosens the policy in a file which only the pinned base extends needs approval', async () => {
    const start = { ...base(), ...baseSettings({ extends: '../org.yaml' }), 'org.yaml': 'policy: {}' };
    const pull = await (await setUp({ start })).open({ 'org.yaml': '# Ours\npolicy: { maxDeletes: 99 }' });
    expect(pull.status().state).toBe('failure');
    expect(pull.text()).toContain('policy.maxDeletes');
    expect(pull.text()).toContain('/org.yaml#L2');
  });

  test('is planned with a file that only its merge leads to', async () => {
    const { host, edited, push, heard } = await setUp({
      start: { ...base(), 'org.yaml': '{}' },
      isPinned: false,
    });
    const number = host.open(
      edited({ 'org.yaml': 'extends: tags.yaml', 'tags.yaml': 'defaults: { tags: { v: deep } }' }),
    );
    await push(baseSettings({ extends: '../org.yaml' }));
    expect((await heard(number)).text()).toContain('deep');
  });

  test('is told of what the base newly says and we do not inherit', async () => {
    const pull = await (await setUp({ isPinned: false })).open(baseSettings({ exclude: ['a.yaml'] }));
    expect(pull.text()).toContain('is not inherited');
  });

  test.each([false, true])('may not pin a commit that is not on the branch (fork: %s)', async (isFork) => {
    const { host, edited, pull: pullOf, heard, open } = await setUp();
    const number = host.open(edited(base(web(), nsg('new'))), { isFork });
    const own = host.headOf(number);
    host.commit(host.pull(number).headRef, edited(prod(own)));
    const [{ fetch }, fetched] = [host.source, []];
    host.source.fetch = (name) => (fetched.push(name), fetch(name));
    await heard(number);
    for (const pull of [pullOf(number), await open(prod(NOWHERE), { isFork })]) {
      expect(pull.status().state).toBe('failure');
      expect(pull.status().description).toMatch(/prod\/trueup.yaml:4 .* not in the history of main/);
    }
    expect(fetched).not.toContain(own);
    expect(fetched).not.toContain(NOWHERE);
  });

  test.each([
    [new Error('502'), '502'],
    [new MissingObjectError('not our ref'), 'prod/trueup.yaml:4'],
  ])('keeps no verdict from a time when the host answered %s', async (error, words) => {
    const { world, host, open, push } = await setUp();
    await push(base(web(), nsg('new')));
    const [next, { fetch }] = [host.tip(MAIN), host.source];
    host.source.fetch = (name) => (name === next ? Promise.reject(error) : fetch(name));
    const pull = await open(prod(next));
    expect(pull.status().description).toContain(words);
    host.source.fetch = fetch;
    await world.tick();
    expect(pull.status()).toMatchObject({
      state: 'success',
      description: expect.stringContaining('1 to create'),
    });
  });

  test('in a merge queue is planned at its pin', async () => {
    const { world, host, edited, push } = await setUp();
    await push(base(web(), nsg('new')));
    const ref = 'refs/heads/gh-readonly-queue/main/pr-1-abc';
    host.reset(ref, host.tip(MAIN));
    const commit = host.commit(ref, edited(prod(host.tip(MAIN))));
    await world.context.queue.send({ type: 'preview-merge-group', commit, ref });
    await world.run();
    expect(host.statuses.at(-1)).toMatchObject({
      commit,
      state: 'success',
      description: expect.stringContaining('1 to create'),
    });
  });
});

describe('with Kustomize', () => {
  const PATCH = 'base/tags.patch';
  const overlay = (commit) => ({
    ...prod(commit, { kustomize: true, include: commit ? [{ path: '../base', commit }] : [] }),
    'prod/kustomization.yaml': 'resources: [a.yaml, ../base]',
  });
  const patch = (deletion, tags) => ({ [PATCH]: yaml(web(deletion, tags)) });
  const start = {
    ...base(web()),
    ...patch(),
    'base/kustomization.yaml': 'resources: [a.yaml]\npatches: [{ path: tags.patch }]',
  };

  test('an edit to a file that only the build reads is planned, unless its folder is pinned', async () => {
    const { push, open, first } = await setUp({ start });
    const edit = patch(undefined, { v: 'patched' });
    expect((await push(overlay())).state).toBe('success');
    expect((await open(edit)).text()).toContain('patched');
    expect((await push(overlay(first))).state).toBe('success');
    expect((await open(edit)).text()).toBe('');
    expect((await push(edit)).writes).toEqual([]);
  });

  test.each([true, false])(
    'an orphan that such a file set on the way counts (pinned: %s)',
    async (isPinned) => {
      const { push, commit, first } = await setUp({ start });
      await push(overlay(isPinned ? first : undefined));
      commit(patch('orphan'));
      const last = commit({ ...base(), 'base/kustomization.yaml': 'resources: [a.yaml]' });
      expect((await push(overlay(isPinned ? last : undefined))).of[WEB].phase).toBe('orphaned');
    },
  );
});
