import { describe, expect, it } from 'vitest';
import { messageForResourceEvent } from '../../src/app/events.ts';
import { readHistory } from '../../src/reconcile/status/history.ts';
import { pause, resume } from '../../src/reconcile/controls/pauses.ts';
import {
  database,
  group,
  idOf,
  nsg,
  parameter,
  publicIp,
  rule,
  server,
  subnet,
  vnet,
} from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';
import { createWorld, MINUTE } from '../support/world.ts';

const HOUR = 60 * MINUTE;
const [FRONT, NET, APP] = [
  idOf('PublicIPAddress', 'front'),
  idOf('VirtualNetwork', 'net'),
  idOf('Subnet', 'net/app'),
];
const desired = (rest) => [
  group(),
  publicIp('front', { idleTimeoutInMinutes: 10 }, rest),
  vnet('net'),
  subnet('net/app', '10.1.0.0/24'),
];
const meddle = (world) => {
  world.azure.tamper(FRONT, ({ properties }) => (properties.idleTimeoutInMinutes = 20));
  world.azure.tamper(APP, ({ properties }) => (properties.addressPrefix = '10.1.0.0/23'));
};

async function worldWith(manifests, settings) {
  const world = createWorld();
  await world.converge(manifests, settings);
  return world;
}

describe('a pause', () => {
  it('by a tag on a group that is not in Git holds too, even while that group cannot be read', async () => {
    const world = createWorld();
    world.azure.seed(idOf('ResourceGroup', 'rg'), { location: 'uksouth' });
    await world.converge([nsg('wall')]);
    world.azure.tamper(idOf('ResourceGroup', 'rg'), (body) => (body.tags = { 'trueup-pause': 'Incident 7' }));
    const edit = await world.push([nsg('wall', { tags: { team: 'red' } })]);
    expect(edit).toMatchObject({ writes: [], unsynced: { 'NetworkSecurityGroup/wall': 'paused' } });

    world.azure.inject({ method: 'GET', pathEnds: '/rg', reply: { status: 500 } });
    expect(await world.tick()).toMatchObject({ writes: [], unsynced: edit.unsynced });
  });

  it('of one resource leaves it and its children alone, says why, and lets the rest go on', async () => {
    const world = await worldWith(desired());
    await pause(world.context, { resources: ['VirtualNetwork/net'], reason: 'Incident 7' });
    expect((await world.tick()).state).toBe('success');
    meddle(world);
    const { writes, state, of } = await world.tick();
    expect({ writes, state }).toEqual({ writes: ['PUT publicIPAddresses/front'], state: 'failure' });
    expect(of['Subnet/net/app']).toMatchObject({ phase: 'paused', reason: 'It is paused: Incident 7' });

    await resume(world.context, { resources: [NET] });
    expect(await world.tick()).toMatchObject({
      state: 'success',
      unsynced: {},
      writes: ['PUT virtualNetworks/net/subnets/app'],
    });
  });

  it('of everything works while Git and its host are down, and ends when it expires', async () => {
    const world = await worldWith(desired());
    Object.assign(world.host, { gitError: 'down', isApiDown: true });
    meddle(world);
    await pause(world.context, { reason: 'Incident 7', until: world.context.now() + HOUR });
    expect(await world.ticks(3)).toEqual([]);
    expect(await world.ticks(10)).toHaveLength(2);
  });

  it('stops steps that are already queued', async () => {
    const world = await worldWith([group()]);
    await world.push(
      desired(),
      {},
      { isEnough: () => world.messages.some(({ message }) => message.type === 'step') },
    );
    const before = world.azure.writes().length;
    await pause(world.context, { reason: 'Stop' });
    await world.run();
    expect(world.azure.writes()).toHaveLength(before);
  });

  it.each([
    ['for as long as it is there', 'Incident 7', 0],
    ['until the time that it names', 'Incident 7 until 2027-01-01T00:30Z', 2],
  ])('by a tag on the group holds %s', async (_how, value, writesLater) => {
    const world = await worldWith(desired());
    world.azure.tamper(idOf('ResourceGroup', 'rg'), ({ tags }) => (tags['Trueup-Pause'] = value));
    meddle(world);
    expect(await world.ticks(2)).toEqual([]);
    expect(await world.ticks(10)).toHaveLength(writesLater);
  });

  it('of something unknown is refused', async () => {
    const world = await worldWith(desired());
    expect(await pause(world.context, { resources: ['Subnet/typo'], reason: 'x' })).toEqual({
      error: expect.stringContaining('Subnet/typo'),
    });
  });
});

describe('a window', () => {
  // The clock starts on a Friday at midnight UTC, and Berlin is an hour ahead.
  const policy = { policy: { windows: [{ cron: '0 2 * * 6', duration: '4h', timeZone: 'Europe/Berlin' }] } };
  const larger = server('sql', { sku: { name: 'Standard_D4ds_v5', tier: 'GeneralPurpose' } });

  it.each([
    ['a new size', [larger], ['PATCH flexibleServers/sql']],
    ['an upgrade', [server('sql', { version: '17' })], ['PATCH flexibleServers/sql']],
    [
      'a static parameter',
      [server('sql'), parameter('sql/max_connections', '300')],
      ['PUT flexibleServers/sql/configurations/max_connections', 'POST flexibleServers/sql/restart'],
    ],
  ])('makes %s wait while the rest goes on', async (_what, changed, inWindow) => {
    const world = await worldWith([group(), server('sql'), nsg('old')], policy);
    const { writes, state, resources, commit } = await world.push(
      [group(), ...changed, database('sql/orders')],
      policy,
    );
    expect(writes).toEqual(['PUT flexibleServers/sql/databases/orders', 'DELETE networkSecurityGroups/old']);
    expect(state).toBe('pending');
    expect(resources.find(({ phase }) => phase === 'waiting').reason).toContain('2027-01-02T01:00:00');

    world.wait(24 * HOUR);
    expect((await world.tick()).writes).toEqual([]);
    world.wait(HOUR);
    expect((await world.tick()).writes).toEqual(inWindow);
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it('cannot be dropped by the commit that wants to get round it', async () => {
    const world = await worldWith([group(), server('sql')], policy);
    expect(await world.push([group(), larger])).toMatchObject({
      writes: [],
      unsynced: { 'Policy/trueup.yaml': 'held' },
    });
  });

  it.each([
    [{ cron: 'saturday', duration: '4h' }, 'cron'],
    [{ cron: '0 2 * * 6', duration: '4' }, 'duration'],
    [{ cron: '0 2 * * 6' }, 'duration'],
    [{ cron: '0 2 * * 6', duration: '4h', timeZone: 'Berlin' }, 'timeZone'],
  ])('such as %j is an error', async (window, field) => {
    const { diagnostics } = await createWorld().push([group()], { policy: { windows: [window] } });
    expect(diagnostics).toMatchObject([
      { file: 'trueup.yaml', message: expect.stringContaining(`no valid ${field}`) },
    ]);
  });
});

describe('an event from Azure', () => {
  const OURS = '11111111-1111-1111-1111-111111111111';
  const person = {
    'http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn': 'oncall@example.com',
    appid: 'portal',
  };
  const eventFor = (resourceUri, claims, operationName = 'Microsoft.Network/publicIPAddresses/write') => ({
    eventType: 'Microsoft.Resources.ResourceWriteSuccess',
    data: { resourceUri, claims, operationName },
  });

  async function hear(world, event) {
    await world.context.queue.send(messageForResourceEvent(event, OURS));
    await world.run();
  }

  it('has drift corrected at once, and history names who caused it', async () => {
    const world = await worldWith(desired());
    meddle(world);
    await hear(world, eventFor(FRONT.toUpperCase(), person));
    expect(world.azure.get(FRONT).properties.idleTimeoutInMinutes).toBe(10);
    const { events } = await readHistory(world.context, { resource: 'PublicIPAddress/front' });
    expect(events[0]).toMatchObject({
      event: 'correction',
      by: 'oncall@example.com',
      fields: [{ from: 20, to: 10 }],
    });
  });

  it('names who caused drift that stands', async () => {
    const world = await worldWith(desired({ lifecycle: { drift: 'report' } }));
    meddle(world);
    await hear(world, eventFor(FRONT, person));
    expect(world.host.statuses.at(-1)).toMatchObject({
      context: 'trueup/drift',
      state: 'failure',
      description: expect.stringContaining('oncall@example.com'),
    });
  });

  it('about something that is not ours costs no request', async () => {
    const world = await worldWith(desired());
    world.azure.requests.length = 0;
    await hear(world, eventFor(idOf('PublicIPAddress', 'theirs'), person));
    expect(world.azure.requests).toEqual([]);
  });

  it('is read as a CloudEvent too, and for tags set in the portal', () => {
    const { eventType: type, data } = eventFor(`${NET}/providers/Microsoft.Resources/tags/default`, person);
    expect(messageForResourceEvent({ type, data }, OURS)).toEqual({
      type: 'changed',
      id: NET,
      by: 'oncall@example.com',
    });
  });

  it.each([
    ['our own write', eventFor(FRONT, { appid: OURS })],
    [
      'a read of credentials',
      eventFor(FRONT, person, 'Microsoft.ContainerService/managedClusters/listClusterUserCredential/action'),
    ],
    [
      'a write that failed',
      { ...eventFor(FRONT, person), eventType: 'Microsoft.Resources.ResourceWriteFailure' },
    ],
    ['anything else', 'nonsense'],
  ])('is ignored if it is %s', (_what, event) => {
    expect(messageForResourceEvent(event, OURS)).toBeUndefined();
  });
});

describe('history', () => {
  it('has each hold, approval and write, with its commit, pull request and person', async () => {
    const { open, world } = await pullWorld([
      server('sql'),
      database('sql/orders', {}, { lifecycle: { deletion: 'delete' } }),
    ]);
    const pull = await open([server('sql')]);
    const { commit } = await pull.merge();
    await pull.say('maintainer', `/trueup approve ${pull.fingerprint()}`);
    const { events } = await readHistory(world.context, {
      resource: 'PostgreSQLFlexibleServerDatabase/orders',
    });
    expect(events).toMatchObject([
      { event: 'delete', commit, pull: 1, by: 'author', detail: 'Approved by maintainer.' },
      { event: 'approval', commit, pull: 1, by: 'maintainer' },
      { event: 'hold', commit, pull: 1 },
      { event: 'create', pull: null },
    ]);
  });

  it('has one create for a rule that came with its security group', async () => {
    const world = await worldWith([group(), nsg('wall'), rule('wall/web', 100)]);
    await world.tick();
    const { events } = await readHistory(world.context, {});
    expect(events.filter(({ kind }) => kind === 'SecurityRule')).toMatchObject([{ event: 'create' }]);
  });

  it('comes in pages without gap or overlap, and from a time on', async () => {
    const world = await worldWith([group(), ...Array.from({ length: 130 }, (_, n) => nsg(`n${n}`))]);
    const first = await readHistory(world.context, {});
    const second = await readHistory(world.context, { cursor: first.cursor });
    expect(new Set([...first.events, ...second.events].map(({ id }) => id)).size).toBe(131);
    expect([first.events.length, second.events.length, second.cursor]).toEqual([100, 31, null]);
    expect(
      (await readHistory(world.context, { since: Date.parse(first.events[9].time) })).events,
    ).toHaveLength(10);
  });

  it('is dropped after its retention limit, and not before', async () => {
    const world = await worldWith(desired());
    const countAfter = async (days) => (
      world.wait(days * 24 * HOUR),
      await world.tick(),
      (await readHistory(world.context, {})).events.length
    );
    expect([await countAfter(89), await countAfter(2)]).toEqual([4, 0]);
  });
});
