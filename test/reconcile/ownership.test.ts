import { describe, expect, it } from 'vitest';
import { readSettings } from '../../src/app/settings.ts';
import { wire } from '../../src/app/wire.ts';
import { group, idOf, nsg, rule, ruleProperties, server, SUBSCRIPTION } from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';
import { deletesIn, isRequest, pass, worldWith } from './support.ts';

const location = 'uksouth';
const TAG = 'trueup-owner';
const RELEASED = 'trueup@example/infra';
const OWNER = `${RELEASED}#main:.`;
const WALL = 'NetworkSecurityGroup/wall';
const WALL_ID = idOf('NetworkSecurityGroup', 'wall');
const wallOf = (team) => nsg('wall', { tags: { team } });

describe('two environments of one repository, both with the default name', () => {
  function ownerOf(environment) {
    const settings = readSettings({
      TRUEUP_REPO: 'http://127.0.0.1:1/shop/infra',
      AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
      AzureWebJobsStorage: 'UseDevelopmentStorage=true',
      ...environment,
    });
    const { owner, releasedOwner } = wire(settings, {}).deployment;
    return { owner, releasedOwner };
  }

  it.each([
    ['folders', { TRUEUP_PATH: 'prod' }, { TRUEUP_PATH: 'dev' }],
    ['branches', { TRUEUP_BRANCH: 'main' }, { TRUEUP_BRANCH: 'dev' }],
    [
      'folders that differ only past the length of a tag',
      { TRUEUP_PATH: `${'deep/'.repeat(50)}prod` },
      { TRUEUP_PATH: `${'deep/'.repeat(50)}dev` },
    ],
  ])("in two %s do not delete each other's resources", async (_what, production, development) => {
    const world = createWorld();
    Object.assign(world.context.deployment, ownerOf(production));
    await world.converge([group(), nsg('wall')]);

    // The second deployment meets the same Azure with a state of its own.
    world.store.wipe();
    Object.assign(world.context.deployment, ownerOf(development));
    const { unsynced } = await world.push([nsg('wall'), nsg('dev')]);
    expect((await world.push([nsg('dev')])).writes).toEqual([]);
    expect(unsynced).toEqual({ [WALL]: 'held' });
  });
});

describe('a tag in the released spelling', () => {
  const published = server('sql', {}, { connectionSecret: 'db-connection' });

  async function upgradedWorld(manifests) {
    const world = createWorld();
    Object.assign(world.context.deployment, { owner: RELEASED, releasedOwner: RELEASED });
    await world.converge([group(), ...manifests]);
    world.context.deployment.owner = OWNER;
    return world;
  }

  it('causes no write, to Azure or to the vault', async () => {
    const world = await upgradedWorld([nsg('wall'), rule('wall/web', 100), published]);
    world.azure.requests.length = 0;
    await world.ticks(2);
    expect((await world.resync({ force: true })).state).toBe('success');
    expect(world.azure.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  });

  it('is ours where our state has the resource, and a needed write carries the new tag', async () => {
    const world = await upgradedWorld([wallOf('red')]);
    expect(await world.push([group(), wallOf('blue')])).toMatchObject({
      state: 'success',
      writes: ['PATCH networkSecurityGroups/wall'],
    });
    expect(world.azure.get(WALL_ID).tags).toEqual({ team: 'blue', [TAG]: OWNER });
  });

  it('does not hold up the delete of what we made', async () => {
    const world = await upgradedWorld([nsg('wall')]);
    expect((await world.push([group()])).writes).toEqual(['DELETE networkSecurityGroups/wall']);
  });

  it('on our parent does not hold up its children', async () => {
    const world = await upgradedWorld([nsg('wall'), rule('wall/web', 100), rule('wall/old', 200)]);
    const { writes } = await world.converge([
      group(),
      nsg('wall'),
      rule('wall/web', 101),
      rule('wall/new', 300),
    ]);
    expect(writes).toHaveLength(3);
  });

  it('on our connection secret lets a new password through, with the new tag', async () => {
    const world = await upgradedWorld([published]);
    world.azure.secrets.set('db-password', 'Rotated-pass-2');
    expect((await world.tick()).state).toBe('success');
    const { value, tags } = world.azure.secrets.get('db-connection');
    expect([JSON.parse(value).password, tags[TAG]]).toEqual(['Rotated-pass-2', OWNER]);
  });

  describe('is not ours where our state does not have the resource', () => {
    async function worldWithTheirs() {
      const world = await upgradedWorld([]);
      world.azure.put(WALL_ID, { location, tags: { team: 'red', [TAG]: RELEASED } });
      return world;
    }

    it('so it is not rewritten, however often it has been seen', async () => {
      const world = await worldWithTheirs();
      const { writes } = await world.push([group(), wallOf('blue')]);
      expect([...writes, ...(await world.ticks(2))]).toEqual([]);
      expect((await world.status()).unsynced).toEqual({ [WALL]: 'held' });
    });

    it('so it is not rewritten or deleted after it has matched Git', async () => {
      const world = await worldWithTheirs();
      await world.push([group(), wallOf('red')]);
      await world.tick();
      expect((await world.push([group(), wallOf('blue')])).writes).toEqual([]);
      expect((await world.push([group()])).writes).toEqual([]);
    });

    it('so a connection secret is not overwritten', async () => {
      const world = await upgradedWorld([]);
      world.azure.secrets.set('db-connection', 'theirs', { [TAG]: RELEASED });
      expect((await world.push([group(), published])).state).toBe('failure');
      await world.resync({ force: true });
      expect(world.azure.secrets.get('db-connection').value).toBe('theirs');
    });
  });
});

describe.each([
  ['is not in our Git', []],
  ['we only observe', [nsg('wall', {}, { lifecycle: { observe: true } })]],
])('in a parent that %s', (_where, parent) => {
  const WEB = 'SecurityRule/wall/web';
  const WRITE = 'PUT networkSecurityGroups/wall/securityRules';

  async function worldWithRule(tags) {
    const world = await worldWith([]);
    const securityRules = [{ name: 'web', properties: ruleProperties(100) }];
    world.azure.put(WALL_ID, { location, tags, properties: { securityRules } });
    const push = (...rules) => world.push([group(), ...parent, ...rules]);
    return { world, push };
  }

  describe('and that another deployment has tagged', () => {
    const theirs = { [TAG]: 'trueup@example/other#main:.' };

    it('adopting a child is held, and so is rewriting it afterwards', async () => {
      const { push } = await worldWithRule(theirs);
      const adopted = await push(rule('wall/web', 100));
      expect(await push(rule('wall/web', 101))).toMatchObject({ writes: [], unsynced: { [WEB]: 'held' } });
      expect(adopted.unsynced).toEqual({ [WEB]: 'held' });
    });

    it('rewriting a child goes ahead with approval', async () => {
      const { world, push } = await worldWithRule(theirs);
      const { of, writes } = await push(rule('wall/web', 101));
      expect([writes, of[WEB].phase]).toEqual([[], 'held']);
      expect(await world.approve(of[WEB].fingerprint)).toMatchObject({
        state: 'success',
        writes: [`${WRITE}/web`],
      });
    });

    it('creating a new child is not held', async () => {
      const { push } = await worldWithRule(theirs);
      expect(await push(rule('wall/new', 200))).toMatchObject({ state: 'success', writes: [`${WRITE}/new`] });
    });
  });

  it('and that nobody has tagged, a child that matches is adopted and then ours to change', async () => {
    const { push } = await worldWithRule({});
    expect(await push(rule('wall/web', 100))).toMatchObject({ state: 'success', writes: [] });
    expect(await push(rule('wall/web', 101))).toMatchObject({ state: 'success', writes: [`${WRITE}/web`] });
  });
});

it("a child that matches is not adopted while its parent's takeover from another deployment is held", async () => {
  const world = await worldWith([]);
  const securityRules = [{ name: 'web', properties: ruleProperties(100) }];
  world.azure.put(WALL_ID, { location, tags: { [TAG]: 'other' }, properties: { securityRules } });
  const { unsynced } = await world.push([group(), nsg('wall'), rule('wall/web', 100)]);
  expect((await world.push([group(), rule('wall/web', 101)])).writes).toEqual([]);
  expect(unsynced).toEqual({ [WALL]: 'held', 'SecurityRule/wall/web': 'held' });
});

describe('a create whose answer was lost', () => {
  /** The request never arrives, and someone else makes the same resource just then. */
  async function overtakenWorld(tags) {
    const world = await worldWith([]);
    world.onRequest = (request) => {
      if (!isRequest('PUT', '/wall')(request)) return;
      world.onRequest = undefined;
      world.azure.put(WALL_ID, { location, tags });
      world.azure.inject({ method: 'PUT', reply: { status: 504 } });
    };
    await world.push([group(), wallOf('red')]);
    await pass(world, 15 * MINUTE);
    return world;
  }

  it.each([
    ['no tag', {}],
    ["another deployment's tag", { [TAG]: 'other' }],
  ])('does not rewrite what it then finds with %s', async (_what, tags) => {
    const world = await overtakenWorld({ team: 'theirs', ...tags });
    expect(world.azure.get(WALL_ID).tags.team).toBe('theirs');
    expect((await world.status()).unsynced).toEqual({ [WALL]: 'held' });
  });

  it.each([
    ['matches', 'red'],
    ['differs', 'theirs'],
  ])(
    'does not delete what it then finds without our tag, when that %s and leaves Git',
    async (_how, team) => {
      const world = await overtakenWorld({ team });
      expect(deletesIn((await world.push([group()])).writes)).toEqual([]);
    },
  );

  it('claims what carries our tag', async () => {
    const world = await worldWith([]);
    world.azure.inject({ method: 'PUT', pathEnds: '/wall', loseReply: true });
    await world.converge([group(), nsg('wall')]);
    expect((await world.converge([group()])).writes).toEqual(['DELETE networkSecurityGroups/wall']);
  });

  it('claims a child of our own parent, which can carry no tag', async () => {
    const world = await worldWith([nsg('wall')]);
    world.azure.inject({ method: 'PUT', pathEnds: '/web', loseReply: true });
    await world.converge([group(), nsg('wall'), rule('wall/web', 100)]);
    expect(deletesIn((await world.converge([group(), nsg('wall')])).writes)).toHaveLength(1);
  });
});

it.each([
  ['overwritten', [nsg('wall', { tags: { team: 'red' } })]],
  ['deleted', []],
])(
  'what someone else makes where our create had failed and left nothing is not %s',
  async (_what, manifests) => {
    const world = await worldWith([]);
    const id = idOf('NetworkSecurityGroup', 'wall');
    world.azure.inject({ method: 'PUT', pathEnds: '/wall', failOperation: { code: 'QuotaExceeded' } });
    await world.push([group(), nsg('wall', { tags: { team: 'red' } })]);
    world.azure.remove(id);
    await world.tick();
    world.azure.put(id, { location: 'uksouth', tags: { team: 'theirs' } });
    world.commit([group(), ...manifests]);
    expect((await world.resync({ force: true })).writes).toEqual([]);
  },
);
