import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { filesOf, group, idOf, nsg, ref, ruleProperties, vnet } from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';
import { createWorld } from '../support/world.ts';
import { DELETABLE, deletesIn, gateway, worldWith } from './support.ts';

const MAIN = 'refs/heads/main';
const WALL = 'NetworkSecurityGroup/wall';
const DELETED = ['DELETE networkSecurityGroups/wall'];
const orphan = nsg('wall', {}, { lifecycle: { deletion: 'orphan' } });
const heldFor = (cause) => ({ phase: 'held', reason: expect.stringMatching(cause) });

describe('of several commits in one push, the last version of a manifest counts', () => {
  async function pushAll(first, ...commits) {
    const world = await worldWith([first]);
    for (const manifests of commits) world.commit([group(), ...manifests]);
    return world.resync();
  }

  it.each([
    ['the next commit', [[orphan], []]],
    ['a later commit', [[orphan], [orphan, vnet('net')], [vnet('net')], []]],
    ['the next commit, after it was removed and restored', [[], [orphan], []]],
  ])('deletion: orphan keeps what is removed by %s', async (_which, commits) => {
    expect(await pushAll(nsg('wall'), ...commits)).toMatchObject({
      state: 'success',
      writes: [],
      unsynced: { [WALL]: 'orphaned' },
    });
  });

  it('deletion: orphan in a commit with an error elsewhere still stops the delete', async () => {
    const { writes, of } = await pushAll(nsg('wall'), [orphan, vnet('net', { noSuchField: true })], []);
    expect(writes).toEqual([]);
    expect(['orphaned', 'held']).toContain(of[WALL].phase);
  });

  it.each([
    ['was taken back', [[orphan], [nsg('wall', {}, DELETABLE)], []]],
    ['was never set', [[nsg('wall', { tags: { team: 'red' } })], []]],
  ])('it is deleted if deletion: orphan %s', async (_how, commits) => {
    expect(await pushAll(nsg('wall'), ...commits)).toMatchObject({ state: 'success', writes: DELETED });
  });
});

describe('a pull request', () => {
  it('that sets deletion: orphan and then removes the manifest needs approval, as a squash loses the first', async () => {
    const { open } = await pullWorld([nsg('wall')]);
    const pull = await (await open([orphan])).push([]);
    expect(pull.status().description).toMatch(/^Waiting for 1 approval/);
    expect(pull.text()).toContain('orphan');
  });

  it('that removes what the base says to orphan needs none', async () => {
    const { open } = await pullWorld([orphan]);
    const pull = await open([]);
    expect(pull.status().state).toBe('success');
    expect((await pull.merge()).writes).toEqual([]);
  });

  it('that edits a manifest and then removes it needs none', async () => {
    const { open } = await pullWorld([nsg('wall')]);
    const pull = await (await open([nsg('wall', { tags: { team: 'red' } })])).push([]);
    expect(pull.status().state).toBe('success');
    expect((await pull.merge()).writes).toEqual(DELETED);
  });
});

describe('a manifest that nobody removed', () => {
  /** The deployment reads `prod`. The firewall has a file of its own, unless `file` is absent. */
  const repository = (file, settings) => ({
    ...Object.fromEntries(
      Object.entries(filesOf([group()], settings)).map(([name, text]) => [`prod/${name}`, text]),
    ),
    'shared/README.md': 'For every environment.',
    ...(file && { [file]: stringify(nsg('wall')) }),
  });
  const shared = { include: ['../shared'] };

  async function worldOf(files) {
    const world = createWorld();
    world.context.deployment.path = 'prod';
    await world.converge(files);
    return world;
  }

  describe.each([
    ['a new exclude glob matches it', /exclude/, 'prod/latest-wall.yaml', {}, { exclude: ['*test*'] }],
    ['its folder is excluded', /exclude/, 'prod/old/wall.yaml', {}, { exclude: ['old'] }],
    [
      'it is excluded in an included folder',
      /exclude/,
      'shared/wall.yaml',
      shared,
      { ...shared, exclude: ['wall.*'] },
    ],
    ['its include is dropped', /include/, 'shared/wall.yaml', shared, {}],
  ])('when %s', (_when, cause, file, before, after) => {
    it('is deleted only with approval, and the reason names the cause', async () => {
      const world = await worldOf(repository(file, before));
      const { writes, of } = await world.push(repository(file, after));
      expect([...writes, ...(await world.ticks(2))]).toEqual([]);
      expect(of[WALL]).toMatchObject(heldFor(cause));
      expect(await world.approve(of[WALL].fingerprint)).toMatchObject({ state: 'success', writes: DELETED });
    });

    it('stays held through a later commit, and is synced again when the setting is put back', async () => {
      const world = await worldOf(repository(file, before));
      await world.push(repository(file, after));
      const { of } = await world.push({
        ...repository(file, after),
        'prod/net.yaml': stringify(vnet('net')),
      });
      expect(of[WALL]).toMatchObject(heldFor(cause));
      expect((await world.converge(repository(file, before))).writes).toEqual(['DELETE virtualNetworks/net']);
    });

    it('is named with its cause in the plan of the pull request, where it can be approved', async () => {
      const world = await worldOf(repository(file, before));
      const { host } = world;
      const number = host.open(repository(file, after));
      await world.tick();
      const [comment] = host.ourComments(number);
      expect(/needs approval.*/.exec(comment)?.[0]).toEqual(expect.stringMatching(cause));

      host.comment(number, 'maintainer', /\/trueup approve \w+/.exec(comment)[0]);
      await world.tick();
      host.merge(number);
      expect(await world.tick()).toMatchObject({ state: 'success', writes: DELETED });
    });
  });

  it.each([
    ['a new exclude glob that does not match it', 'prod/wall.yaml', {}, { exclude: ['**/fixtures/**'] }],
    ['the include that it came through', 'shared/wall.yaml', shared, {}],
  ])('is not one whose file is deleted along with %s', async (_what, file, before, after) => {
    const world = await worldOf(repository(file, before));
    expect((await world.converge(repository(undefined, after))).writes).toEqual(DELETED);
  });
});

describe('a force-push', () => {
  async function worldWithTwoCommits(older, newer) {
    const world = await worldWith(older);
    const commit = world.host.tip(MAIN);
    await world.converge([group(), ...newer]);
    return { world, goBack: () => world.host.reset(MAIN, commit) };
  }

  it.each([
    ['to an older commit', () => {}],
    ['to another line of commits', (world) => world.commit([group({ team: 'red' })])],
  ])('%s deletes what it loses only with approval, and the reason names it', async (_where, goOn) => {
    const { world, goBack } = await worldWithTwoCommits([], [nsg('wall')]);
    goBack();
    goOn(world);
    await world.ticks(2);
    const { of } = await world.status();
    expect(of[WALL]).toMatchObject(heldFor(/force/));
    expect(await world.approve(of[WALL].fingerprint)).toMatchObject({ state: 'success', writes: DELETED });
  });

  it('is not made good by an ordinary commit on top, but by the return of the manifest', async () => {
    const { world, goBack } = await worldWithTwoCommits([], [nsg('wall')]);
    goBack();
    await world.resync();
    expect((await world.push([group(), vnet('net')])).of[WALL]).toMatchObject(heldFor(/force/));
    expect((await world.converge([group(), vnet('net'), nsg('wall')])).writes).toEqual([]);
  });

  it('applies what else it changes, and holds up no later removal', async () => {
    const tagged = (team) => nsg('wall', { tags: { team } });
    const { world, goBack } = await worldWithTwoCommits([tagged('red')], [tagged('blue')]);
    goBack();
    expect((await world.resync()).state).toBe('success');
    expect(world.azure.get(idOf('NetworkSecurityGroup', 'wall')).tags.team).toBe('red');
    expect((await world.converge([group()])).writes).toEqual(DELETED);
  });

  describe('that would replace a resource', () => {
    const GATEWAY = 'NatGateway/out';
    const REPLACED = ['DELETE natGateways/out'];
    async function heldWorld() {
      const { world, goBack } = await worldWithTwoCommits([gateway('out', '1')], [gateway('out', '2')]);
      goBack();
      const { writes, of } = await world.resync();
      expect([...writes, ...(await world.ticks(2))]).toEqual([]);
      expect(of[GATEWAY]).toMatchObject(heldFor(/force/));
      return { world, fingerprint: of[GATEWAY].fingerprint };
    }

    it('does so only with approval, and holds up no later replacement', async () => {
      const { world, fingerprint } = await heldWorld();
      const { state, writes } = await world.approve(fingerprint);
      expect([state, deletesIn(writes)]).toEqual(['success', REPLACED]);
      expect(deletesIn((await world.converge([group(), gateway('out', '3')])).writes)).toEqual(REPLACED);
    });

    it('is not made good by an edit of something else, but by the return of the value', async () => {
      const { world } = await heldWorld();
      const { of } = await world.push([group(), gateway('out', '1', { team: 'red' })]);
      expect(of[GATEWAY]).toMatchObject(heldFor(/force/));
      expect((await world.converge([group(), gateway('out', '2')])).writes).toEqual([]);
    });

    it('holds up no edit that is made in place', async () => {
      const tagged = (team) => [gateway('out', '1', { team })];
      const { world, goBack } = await worldWithTwoCommits(tagged('red'), tagged('blue'));
      goBack();
      expect((await world.resync()).state).toBe('success');
      expect(deletesIn((await world.converge([group(), gateway('out', '2')])).writes)).toEqual(REPLACED);
    });
  });

  it('is not a revert, which deletes without approval', async () => {
    const { world } = await worldWithTwoCommits([], [nsg('wall')]);
    expect((await world.converge([group()])).writes).toEqual(DELETED);
  });
});

it('a manifest that only observes in its last version is let go of, also within one push', async () => {
  const world = await worldWith([nsg('wall')]);
  world.commit([group(), nsg('wall', {}, { lifecycle: { observe: true } })]);
  expect(await world.push([group()])).toMatchObject({ state: 'success', writes: [] });
});

describe('a force-push is also held', () => {
  async function backTo(world, commit, label) {
    world.host.reset(MAIN, commit);
    const { writes, of } = await world.resync();
    expect([deletesIn(writes), of[label]]).toMatchObject([[], heldFor(/force/)]);
  }

  it('when only part of what it lost is pushed again', async () => {
    const world = await worldWith([]);
    const empty = world.host.tip(MAIN);
    const { commit } = await world.converge([group(), gateway('out', '1')]);
    await world.converge([group(), gateway('out', '2')]);
    await backTo(world, empty, 'NatGateway/out');
    await backTo(world, commit, 'NatGateway/out');
  });

  it('when it replaces a resource through a live value', async () => {
    const zone = { ...ref(WALL), field: 'tags.zone' };
    const manifests = (value) => [nsg('wall', { tags: { zone: value } }), gateway('out', zone)];
    const world = await worldWith(manifests('1'));
    const old = world.host.tip(MAIN);
    await world.converge([group(), ...manifests('2')]);
    await backTo(world, old, 'NatGateway/out');
  });

  it('when it makes a parent exclusive again, also with an ordinary commit on top', async () => {
    const exclusive = nsg('wall', {}, { lifecycle: { exclusive: true } });
    const world = await worldWith([exclusive]);
    const old = world.host.tip(MAIN);
    await world.converge([group(), nsg('wall')]);
    world.azure.put(idOf('SecurityRule', 'wall/theirs'), { properties: ruleProperties(200) });
    await backTo(world, old, 'SecurityRule/wall/theirs');
    expect(deletesIn((await world.push([group(), exclusive, vnet('net')])).writes)).toEqual([]);
  });
});
