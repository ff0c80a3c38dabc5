import { describe, expect, it } from 'vitest';
import {
  cluster,
  database,
  filesOf,
  group,
  idOf,
  manifest,
  nsg,
  publicIp,
  ref,
  server,
  subnet,
  vnet,
} from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';

const network = [group(), vnet('net'), subnet('net/app', '10.1.0.0/24')];

describe('a push', () => {
  it('creates in dependency order, each resource once, and turns the commit green', async () => {
    const world = createWorld();
    const { writes, commit } = await world.converge([...network].reverse());
    expect(writes).toEqual([
      'PUT resourceGroups/rg',
      'PUT virtualNetworks/net',
      'PUT virtualNetworks/net/subnets/app',
    ]);
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it('writes only what changed', async () => {
    const world = createWorld();
    await world.converge(network);
    const { writes } = await world.converge([group(), vnet('net'), subnet('net/app', '10.1.0.0/23')]);
    expect(writes).toEqual(['PUT virtualNetworks/net/subnets/app']);
  });

  it('that changes nothing still gets a final status, and no write', async () => {
    const world = createWorld();
    await world.converge(network);
    const { writes, commit } = await world.converge({ ...filesOf(network), 'README.md': 'Hello' });
    expect(writes).toEqual([]);
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it('is not green while an operation runs', async () => {
    const world = createWorld({ azure: { operationMs: 600_000 } });
    const { state, unsynced, commit } = await world.push(network);
    expect(state).toBe('pending');
    expect(unsynced).toEqual({ 'VirtualNetwork/net': 'applying', 'Subnet/net/app': 'pending' });
    expect(world.statusesOf(commit)).toEqual(['pending']);
  });

  it('unsets a field that has left Git', async () => {
    const world = createWorld();
    await world.converge([
      group(),
      nsg('wall'),
      vnet('net'),
      subnet('net/app', '10.1.0.0/24', { networkSecurityGroup: ref('NetworkSecurityGroup/wall') }),
    ]);
    await world.converge([...network, nsg('wall')]);
    expect(world.azure.get(idOf('Subnet', 'net/app')).properties.networkSecurityGroup).toBeUndefined();
  });

  it('fills in a live value once there is one, and follows it', async () => {
    const world = createWorld();
    const tagged = (label) => [
      group(),
      publicIp('front', { dnsSettings: { domainNameLabel: label } }),
      nsg('wall', {
        tags: { front: { ref: 'PublicIPAddress/front', field: 'properties.dnsSettings.fqdn' } },
      }),
    ];
    const plan = await world.plan(tagged('first'));
    expect(plan['NetworkSecurityGroup/wall'].fields).toContainEqual(
      expect.objectContaining({ to: '(known after apply)' }),
    );

    for (const label of ['first', 'second']) {
      await world.converge(tagged(label));
      expect(world.azure.get(idOf('NetworkSecurityGroup', 'wall')).tags.front).toMatch(
        new RegExp(`^${label}\\.`),
      );
    }
  });

  it('that comes during an operation lets it finish, and then wins', async () => {
    const world = createWorld({ azure: { operationMs: 20_000 } });
    const first = await world.push(network, {}, { horizon: 5000 });
    const second = await world.push([
      group(),
      vnet('net', { tags: { new: 'yes' } }),
      subnet('net/app', '10.1.8.0/24'),
    ]);

    expect(second.state).toBe('success');
    expect(second.writes).toEqual(['PATCH virtualNetworks/net', 'PUT virtualNetworks/net/subnets/app']);
    expect(world.statusesOf(first.commit)).toEqual(['pending', 'failure']);
    expect(world.host.statuses.findLast(({ commit }) => commit === first.commit).description).toMatch(
      /^Superseded by/,
    );
  });
});

describe('the tip is the truth', () => {
  const sized = (prefix) => [group(), vnet('net'), subnet('net/app', prefix)];
  const prefixIn = (world) => world.azure.get(idOf('Subnet', 'net/app')).properties.addressPrefix;

  it('when an old webhook comes again, and a newer one never does', async () => {
    const world = createWorld();
    await world.converge(sized('10.1.0.0/24'));
    await world.converge(sized('10.1.0.0/23'));
    await world.context.queue.send({ type: 'sync', cause: 'webhook' });
    await world.run();
    expect(prefixIn(world)).toBe('10.1.0.0/23');

    const commit = world.commit(sized('10.1.0.0/22'));
    await world.tick();
    expect([prefixIn(world), world.statusesOf(commit)]).toEqual(['10.1.0.0/22', ['pending', 'success']]);
  });

  it('when it corrects a commit that Azure keeps refusing, whose retries it does not wait for', async () => {
    const world = createWorld();
    const heal = world.azure.inject({ method: 'PUT', path: 'subnets', times: -1, reply: { status: 500 } });
    await world.push(sized('10.1.0.0/24'), {}, { horizon: 600_000 });
    heal();
    const { state, requests } = await world.push(sized('10.1.0.0/23'), {}, { horizon: 5000 });
    expect([state, requests.map(({ body }) => body.properties.addressPrefix)]).toEqual([
      'success',
      ['10.1.0.0/23'],
    ]);
  });
});

describe('a set of resources that matches', () => {
  const desired = [
    ...network,
    server('sql', {}, { connectionSecret: 'db-connection' }),
    database('sql/orders'),
    cluster('aks'),
  ];

  it('gets no write, no status and no fetch, and a handful of table writes a sync', async () => {
    const world = createWorld();
    await world.converge(desired);
    const counts = () => [
      world.host.statuses.length,
      world.host.fetches,
      world.azure.requests.filter(({ method }) => method !== 'GET').length,
    ];
    const [before, tableWrites] = [counts(), world.store.writeCount()];
    await world.ticks(10);
    expect(counts()).toEqual(before);
    expect(world.store.writeCount() - tableWrites).toBeLessThanOrEqual(10 * 6);
  });

  it('is adopted again after the state is lost, with no write and no new password', async () => {
    const world = createWorld();
    await world.converge(desired);
    world.store.wipe();
    expect(await world.resync()).toMatchObject({ state: 'success', writes: [] });
    expect(world.azure.secrets.versions('db-password')).toHaveLength(1);
    expect(world.azure.secrets.versions('db-connection')).toHaveLength(1);
  });

  it('is known as ours after the state is lost, so a change needs no approval', async () => {
    const world = createWorld();
    await world.converge(network);
    world.store.wipe();
    const { writes } = await world.converge([group(), vnet('net'), subnet('net/app', '10.1.0.0/23')]);
    expect(writes).toEqual(['PUT virtualNetworks/net/subnets/app']);
  });
});

describe('a commit with errors', () => {
  const broken = [
    group({ new: 'yes' }),
    manifest('VirtualNetwork', 'net', { properties: { adressSpace: {} } }),
  ];

  it('writes nothing, not even its valid parts, and fails at the line', async () => {
    const world = createWorld();
    await world.converge(network);
    const { writes, state, commit, diagnostics } = await world.push(broken);
    expect({ writes, state }).toEqual({ writes: [], state: 'failure' });
    expect(diagnostics[0]).toMatchObject({ file: 'manifests.yaml', code: 'unknown-field' });
    expect(world.statusesOf(commit)).toEqual(['pending', 'failure']);
    expect(world.host.statuses.at(-1).description).toMatch(/manifests\.yaml:\d+/);
  });

  it('leaves the last good commit active', async () => {
    const world = createWorld();
    await world.converge(network);
    await world.push(broken);
    world.azure.remove(idOf('Subnet', 'net/app'));
    expect((await world.tick()).writes).toEqual(['PUT virtualNetworks/net/subnets/app']);
  });
});

describe('an outage', () => {
  it("of the Git host for one commit alone does not hold up the next commit's status", async () => {
    const world = createWorld();
    const { forge } = world.host;
    const { setStatus } = forge;
    const cursed = world.commit(network);
    forge.setStatus = async (commit, status) =>
      commit === cursed ? { outcome: 'deferred', reason: 'unknown commit' } : setStatus(commit, status);
    await world.resync();
    for (const name of ['a', 'b', 'c', 'd'])
      expect(world.statusesOf((await world.converge([...network, nsg(name)])).commit).at(-1)).toBe('success');
  });

  it('of Git fails the status route, deletes nothing, and still corrects drift', async () => {
    const world = createWorld();
    const { commit } = await world.converge(network);
    world.host.gitError = 'The host is down.';
    world.azure.remove(idOf('Subnet', 'net/app'));
    expect(await world.tick()).toMatchObject({
      state: 'failure',
      writes: ['PUT virtualNetworks/net/subnets/app'],
      diagnostics: [{ code: 'source-unreachable' }],
    });
    world.host.gitError = undefined;
    expect((await world.tick()).state).toBe('success');
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it("of the Git host's API delays the status but not the work, and the status still arrives", async () => {
    const world = createWorld();
    world.host.isApiDown = true;
    const { commit } = await world.converge(network);
    expect(world.host.statuses).toEqual([]);
    world.host.isApiDown = false;
    await world.run();
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });
});
