import { describe, expect, it } from 'vitest';
import {
  database,
  group,
  idOf,
  manifest,
  nsg,
  parameter,
  publicIp,
  rule,
  ruleProperties,
  server,
  subnet,
  vnet,
  SUBSCRIPTION,
} from '../support/manifests.ts';
import { pause } from '../../src/reconcile/controls/pauses.ts';
import { createWorld } from '../support/world.ts';

const location = 'uksouth';
const DELETE = { lifecycle: { deletion: 'delete' } };
const [SQL, ORDERS, WALL] = [
  'PostgreSQLFlexibleServer/sql',
  'PostgreSQLFlexibleServerDatabase/sql/orders',
  'NetworkSecurityGroup/wall',
];
const walls = (count) => Array.from({ length: count }, (_, n) => nsg(`n${n}`));

async function worldWith(desired, settings) {
  const world = createWorld();
  await world.converge([group(), ...desired], settings);
  return world;
}

describe('waits for approval, and then goes ahead', () => {
  const theirs = (tags) => (world) =>
    world.azure.put(idOf('NetworkSecurityGroup', 'wall'), { location, tags });

  it.each([
    [
      'deleting what holds data',
      {
        before: [server('sql'), database('sql/orders', {}, DELETE)],
        after: [server('sql')],
        held: ORDERS,
        then: ['DELETE flexibleServers/sql/databases/orders'],
      },
    ],
    [
      'deleting a server, whose parameters stay until then',
      {
        before: [server('sql', {}, DELETE), parameter('sql/work_mem', '8192')],
        after: [],
        held: SQL,
        then: ['DELETE flexibleServers/sql'],
      },
    ],
    [
      'replacing what holds data',
      {
        before: [server('sql'), database('sql/orders')],
        after: [
          server('sql', { administratorLogin: 'other' }, { lifecycle: { replace: true } }),
          database('sql/orders'),
        ],
        held: SQL,
        then: [
          'DELETE flexibleServers/sql',
          'PUT flexibleServers/sql',
          'PUT flexibleServers/sql/databases/orders',
        ],
      },
    ],
    [
      'taking over what differs',
      {
        act: theirs({}),
        after: [nsg('wall', { tags: { a: 'b' } })],
        held: WALL,
        then: ['PATCH networkSecurityGroups/wall'],
      },
    ],
    [
      "taking over another deployment's",
      { act: theirs({ 'trueup-owner': 'other@example/infra' }), after: [nsg('wall')], held: WALL, then: [] },
    ],
    [
      'deleting what was only adopted',
      {
        act: async (world) => (theirs({})(world), world.converge([group(), nsg('wall')])),
        after: [],
        held: WALL,
        then: ['DELETE networkSecurityGroups/wall'],
      },
    ],
    [
      'making again what held data and vanished',
      {
        before: [publicIp('front')],
        act: (world) => (world.azure.remove(idOf('PublicIPAddress', 'front')), world.tick()),
        after: [publicIp('front')],
        held: 'PublicIPAddress/front',
        then: ['PUT publicIPAddresses/front'],
      },
    ],
    [
      'a risk that the policy lists',
      {
        policy: { approve: ['irreversible'] },
        before: [server('sql')],
        after: [server('sql', { version: '17' })],
        held: SQL,
        then: ['PATCH flexibleServers/sql'],
      },
    ],
    [
      'more deletes than the policy allows',
      {
        policy: { maxDeletes: 2 },
        before: walls(3),
        after: [],
        held: 'NetworkSecurityGroup/n0',
        then: walls(3).map((_, n) => `DELETE networkSecurityGroups/n${n}`),
      },
    ],
  ])('%s', async (_what, { before = [], act, after, policy, held, then }) => {
    const world = await worldWith(before, { policy });
    await act?.(world);
    const pushed = await world.push([group(), ...after, nsg('unrelated')], { policy });
    expect(pushed).toMatchObject({
      state: 'failure',
      writes: ['PUT networkSecurityGroups/unrelated'],
      unsynced: { [held]: 'held' },
    });
    expect((await world.resync({ force: true })).writes).toEqual([]);

    const approved = await world.approve(pushed.of[held].fingerprint);
    expect(approved.writes.toSorted()).toEqual(then);
    expect(approved.state).toBe('success');
    expect(world.statusesOf(pushed.commit)).toEqual(['pending', 'failure', 'success']);
  });
});

describe('needs no approval', () => {
  it('to adopt what matches, which causes no write', async () => {
    const world = await worldWith([]);
    world.azure.put(idOf('NetworkSecurityGroup', 'wall'), { location });
    expect((await world.converge([group(), nsg('wall')])).writes).toEqual([]);
  });

  it('to replace what holds no data, but only under lifecycle.replace', async () => {
    const gateway = (zone, rest) =>
      manifest('NatGateway', 'out', { sku: { name: 'Standard' }, zones: [zone] }, rest);
    const world = await worldWith([gateway('1')]);
    expect(await world.push([group(), gateway('2')])).toMatchObject({
      writes: [],
      unsynced: { 'NatGateway/out': 'blocked' },
    });
    expect((await world.converge([group(), gateway('2', { lifecycle: { replace: true } })])).writes).toEqual([
      'DELETE natGateways/out',
      'PUT natGateways/out',
    ]);
  });
});

describe('nothing goes along unasked', () => {
  const REPLACE = { lifecycle: { replace: true } };
  const moved = (each) => ({ ...each, spec: { ...each.spec, location: 'ukwest' } });

  it("with a takeover: the children of someone else's parent are neither deleted nor added to", async () => {
    const world = await worldWith([]);
    const securityRules = [{ name: 'theirs', properties: ruleProperties(200) }];
    world.azure.put(idOf('NetworkSecurityGroup', 'wall'), {
      location,
      tags: { 'trueup-owner': 'other' },
      properties: { securityRules },
    });
    const { writes, of } = await world.push([
      group(),
      nsg('wall', {}, { lifecycle: { exclusive: true } }),
      rule('wall/ours', 100),
    ]);
    expect(writes).toEqual([]);
    expect(await world.approve(of[WALL].fingerprint)).toMatchObject({
      writes: ['PUT networkSecurityGroups/wall/securityRules/ours'],
      unsynced: { 'SecurityRule/wall/theirs': 'held' },
    });
  });

  it('with a replacement whose create would fail', async () => {
    const world = await worldWith([server('sql')]);
    const network = {
      delegatedSubnetResourceId: idOf('Subnet', 'net/typo'),
      privateDnsZoneArmResourceId: idOf('PrivateDnsZone', 'a.postgres.database.azure.com'),
    };
    expect((await world.push([group(), server('sql', { network }, REPLACE)])).unsynced).toEqual({
      [SQL]: 'blocked',
    });
  });

  it('with a replacement of a parent whose child is only observed', async () => {
    const theirs = subnet('net/theirs', '10.1.0.0/24', {}, { lifecycle: { observe: true } });
    const world = await worldWith([vnet('net')]);
    world.azure.put(idOf('Subnet', 'net/theirs'), theirs.spec);
    expect(await world.push([group(), moved(vnet('net', {}, REPLACE)), theirs])).toMatchObject({
      writes: [],
      unsynced: { 'VirtualNetwork/net': 'blocked' },
    });
  });

  it('with a replacement, whose plan names the databases that it takes', async () => {
    const world = await worldWith([server('sql'), database('sql/orders')]);
    const plan = await world.plan([moved(server('sql', {}, REPLACE)), database('sql/orders')]);
    expect(plan[SQL]).toMatchObject({ action: 'replace', notes: [expect.stringContaining(ORDERS)] });
  });

  it('with the delete of a parent whose child is paused', async () => {
    const world = await worldWith([nsg('wall'), rule('wall/web', 100)]);
    await pause(world.context, { resources: ['SecurityRule/web'], reason: 'An incident' });
    expect(await world.push([group()])).toMatchObject({ writes: [], unsynced: { [WALL]: 'paused' } });
  });
});

describe('an approval', () => {
  const policy = { policy: { approve: ['irreversible'] } };

  it('is void once the change is another', async () => {
    const world = await worldWith([server('sql')], policy);
    const { of } = await world.push([group(), server('sql', { version: '17' })], policy);
    world.commit([group(), server('sql', { version: '18' })], policy);
    expect(await world.approve(of[SQL].fingerprint)).toMatchObject({
      writes: [],
      unsynced: { [SQL]: 'held' },
    });
  });

  it('is used once', async () => {
    const withOrders = [group(), server('sql'), database('sql/orders', {}, DELETE)];
    const world = await worldWith(withOrders.slice(1));
    await world.approve((await world.push([group(), server('sql')])).of[ORDERS].fingerprint);
    await world.converge(withOrders);
    expect(await world.push([group(), server('sql')])).toMatchObject({
      writes: [],
      unsynced: { [ORDERS]: 'held' },
    });
  });

  it('outlasts a passing fault', async () => {
    const world = await worldWith([server('sql')], policy);
    const { of } = await world.push([group(), server('sql', { version: '17' })], policy);
    world.azure.inject({ method: 'PATCH', times: 2, reply: { status: 503 } });
    expect((await world.approve(of[SQL].fingerprint)).state).toBe('success');
  });

  it('cannot be given ahead of its change', async () => {
    await expect((await worldWith([])).approve('0123456789abcdef')).rejects.toThrow('Nothing is held');
  });
});

describe('the policy', () => {
  it('that was active judges the commit that loosens it, and the loosening is held too', async () => {
    const world = await worldWith(walls(3), { policy: { maxDeletes: 2 } });
    const { writes, resources } = await world.push([group()], { policy: { maxDeletes: 50 } });
    const hold = resources.find(({ kind }) => kind === 'Policy');
    expect(writes).toEqual([]);
    expect(hold).toMatchObject({ phase: 'held', reason: expect.stringContaining('policy.maxDeletes') });

    expect((await world.push([group(), nsg('next')], { policy: { maxDeletes: 50 } })).writes).toEqual([
      'PUT networkSecurityGroups/next',
    ]);
    await world.approve(hold.fingerprint);
    expect((await world.converge([group()], { policy: { maxDeletes: 50 } })).resources).toHaveLength(1);
  });

  it('tightens at once', async () => {
    const world = await worldWith(walls(2));
    await world.converge([group(), ...walls(2)], { policy: { maxDeletes: 1 } });
    expect((await world.push([group()], { policy: { maxDeletes: 1 } })).writes).toEqual([]);
  });
});

describe('bounds', () => {
  it('in observe mode nothing is written, not even a secret, and the commit says why', async () => {
    const world = createWorld({ mode: 'observe' });
    const { state, of } = await world.push([group(), server('sql')]);
    expect(state).toBe('failure');
    expect(of[SQL].reason).toContain('TRUEUP_MODE is observe');
    expect(world.azure.requests.filter(({ method }) => method === 'PUT')).toEqual([]);
  });

  it('outside the scopes nothing is read or written, and no live value is taken', async () => {
    const world = createWorld({ scopes: [`/subscriptions/${SUBSCRIPTION}/resourceGroups/rg`] });
    const outside = {
      ...publicIp('front', {}, { lifecycle: { observe: true } }),
      metadata: { name: 'front', resourceGroup: 'payroll' },
    };
    const leak = nsg('wall', {
      tags: { leak: { ref: 'PublicIPAddress/front', field: 'properties.ipAddress' } },
    });
    const { unsynced } = await world.push([group(), outside, leak]);
    expect(unsynced).toEqual({ 'PublicIPAddress/front': 'unknown', [WALL]: 'unknown' });
    expect(world.azure.requests.filter(({ path }) => /payroll/i.test(path))).toEqual([]);
  });
});
