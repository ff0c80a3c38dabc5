import { describe, expect, it } from 'vitest';
import {
  cluster,
  group,
  idOf,
  manifest,
  nsg,
  parameter,
  pool,
  publicIp,
  ref,
  rule,
  server,
  subnet,
  systemPool,
  vnet,
} from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';

const SQL = idOf('PostgreSQLFlexibleServer', 'sql');
const AKS = idOf('ManagedCluster', 'aks');
const WORK = idOf('AgentPool', 'aks/work');
const APP = idOf('Subnet', 'net/app');

/** Converges, lets Azure do something of its own, and expects that to cause no write. */
async function afterAzure(desired, act = () => {}, options = {}) {
  const world = createWorld(options);
  await world.converge([group(), ...desired]);
  act(world.azure);
  expect(await world.tick()).toMatchObject({ state: 'success', writes: [] });
  return world;
}

const changed = (plan) =>
  Object.entries(plan)
    .filter(([, { action }]) => action !== 'none')
    .map(([label, { action }]) => `${action} ${label}`);
const verdictOn = async (world, desired) => changed(await world.plan([group(), ...desired]));

describe('another spelling is no difference', () => {
  it('of an id, but another id is', async () => {
    const withWall = (id) => [
      nsg('wall'),
      nsg('other'),
      vnet('net'),
      subnet('net/app', '10.1.0.0/24', { networkSecurityGroup: { id } }),
    ];
    const world = await afterAzure(withWall(ref('NetworkSecurityGroup/wall')));
    expect(
      await verdictOn(
        world,
        withWall(idOf('NetworkSecurityGroup', 'WALL', 'RG').replace('resourceGroups', 'resourcegroups')),
      ),
    ).toEqual([]);
    expect(await verdictOn(world, withWall(ref('NetworkSecurityGroup/other')))).toEqual([
      'update Subnet/net/app',
    ]);
  });

  it('of a name that Azure answers in lower case: nothing is created or pruned', async () => {
    const link = (name) => [
      vnet('net'),
      manifest('PrivateDnsZone', 'corp.example'),
      manifest('PrivateDnsZoneLink', `corp.example/${name}`, {
        properties: { virtualNetwork: ref('VirtualNetwork/net') },
      }),
    ];
    const world = await afterAzure(link('Hub-Link'));
    expect(world.azure.get(idOf('PrivateDnsZoneLink', 'corp.example/Hub-Link')).name).toBe('hub-link');
    expect((await world.converge([group(), ...link('HUB-LINK')])).writes).toEqual([]);
  });

  it('of an enum, but a description and a tag value are exact', async () => {
    const desired = (description, team) => [
      nsg('wall', { tags: { team } }),
      rule('wall/web', 100, { description }),
    ];
    const world = await afterAzure(desired('web', 'shop'), (azure) =>
      azure.tamper(idOf('SecurityRule', 'wall/web'), ({ properties }) => (properties.protocol = 'TCP')),
    );
    expect(await verdictOn(world, desired('Web', 'Shop'))).toEqual([
      'update NetworkSecurityGroup/wall',
      'update SecurityRule/wall/web',
    ]);
  });

  it('of a region, either way round, but another region cannot be had', async () => {
    const placed = (location) =>
      [server('sql'), vnet('net')].map((each) => ({ ...each, spec: { ...each.spec, location } }));
    const world = await afterAzure(placed('uksouth'));
    expect(world.azure.get(SQL).location).toBe('UK South');
    expect(await verdictOn(world, placed('UK South'))).toEqual([]);
    expect(await verdictOn(world, placed('ukwest'))).toEqual([
      'blocked PostgreSQLFlexibleServer/sql',
      'blocked VirtualNetwork/net',
    ]);
  });

  it('of one prefix as a list, but a second prefix is', async () => {
    const listed = (addressPrefixes) => [vnet('net'), subnet('net/app', undefined, { addressPrefixes })];
    const world = await afterAzure([vnet('net'), subnet('net/app', '10.1.0.0/24')]);
    expect((await world.converge([group(), ...listed(['10.1.0.0/24'])])).writes).toEqual([]);
    const { requests } = await world.converge([group(), ...listed(['10.1.0.0/24', '10.1.1.0/24'])]);
    expect(requests[0].body.properties).not.toHaveProperty('addressPrefix');
  });

  it("of a parameter's value, by its type, but another value is", async () => {
    const world = await afterAzure([server('sql'), parameter('sql/log_connections', 'off')]);
    expect(await verdictOn(world, [parameter('sql/log_connections', 'OFF')])).toEqual([]);
    expect(await verdictOn(world, [parameter('sql/log_connections', 'on')])).toHaveLength(1);
  });

  it('of a number, and numbers go out as they were written', async () => {
    const spot = (spotMaxPrice) => [
      cluster('aks'),
      pool('aks/work', { scaleSetPriority: 'Spot', spotMaxPrice }),
    ];
    const world = await afterAzure(spot(0.015));
    expect(JSON.stringify(world.azure.writes())).toContain('"spotMaxPrice":0.015');
    expect(await verdictOn(world, spot('0.0150'))).toEqual([]);
    expect(await verdictOn(world, spot(0.016))).toEqual(['blocked AgentPool/aks/work']);
  });

  it('of false as absent, unless absent means true', async () => {
    const desired = (more) => [
      vnet('net', { enableVmProtection: false }),
      subnet('net/app', '10.1.0.0/24', more),
    ];
    const world = await afterAzure(desired(), (azure) =>
      azure.tamper(APP, ({ properties }) => delete properties.defaultOutboundAccess),
    );
    expect(await verdictOn(world, desired({ defaultOutboundAccess: true }))).toEqual([]);
    expect(await verdictOn(world, desired({ defaultOutboundAccess: false }))).toEqual([
      'update Subnet/net/app',
    ]);
  });
});

describe('what Azure adds is no drift, and survives our writes', () => {
  it('defaults that nobody sent', async () => {
    const world = await afterAzure([publicIp('front')]);
    const before = world.azure.get(idOf('PublicIPAddress', 'front'));
    await world.converge([group(), publicIp('front', { idleTimeoutInMinutes: 9 })]);
    expect(world.azure.get(before.id)).toMatchObject({
      sku: { tier: 'Regional' },
      properties: { ipAddress: before.properties.ipAddress },
    });
  });

  it('a dynamic address, but a static one is ours', async () => {
    const card = (privateIPAllocationMethod) => [
      vnet('net'),
      subnet('net/app', '10.1.0.0/24'),
      manifest('NetworkInterface', 'card', {
        properties: {
          ipConfigurations: [
            {
              name: 'main',
              properties: {
                subnet: ref('Subnet/app'),
                privateIPAddress: '10.1.0.50',
                privateIPAllocationMethod,
              },
            },
          ],
        },
      }),
    ];
    const world = await afterAzure(card('Dynamic'));
    const { fields } = (await world.plan([group(), ...card('Static')]))['NetworkInterface/card'];
    expect(fields.map(({ to }) => to).sort()).toEqual(['10.1.0.50', 'Static']);
  });

  it('the storage endpoint of a delegated subnet, but no other endpoint', async () => {
    const desired = (more) => [
      vnet('net'),
      subnet('net/app', '10.1.0.0/24', {
        serviceEndpoints: [{ service: 'Microsoft.KeyVault' }],
        delegations: [
          { name: 'sql', properties: { serviceName: 'Microsoft.DBforPostgreSQL/flexibleServers' } },
        ],
        ...more,
      }),
      manifest('PrivateDnsZone', 'corp.postgres.database.azure.com'),
      server('sql', {
        network: {
          delegatedSubnetResourceId: ref('Subnet/app'),
          privateDnsZoneArmResourceId: ref('PrivateDnsZone/corp.postgres.database.azure.com'),
        },
      }),
    ];
    const services = (world) =>
      world.azure
        .get(APP)
        .properties.serviceEndpoints.map(({ service }) => service)
        .sort();
    const world = await afterAzure(desired());
    world.azure.tamper(APP, ({ properties }) =>
      properties.serviceEndpoints.push({ service: 'Microsoft.Sql' }),
    );
    await world.converge([group(), ...desired({ privateEndpointNetworkPolicies: 'Enabled' })]);
    expect(services(world)).toEqual(['Microsoft.KeyVault', 'Microsoft.Storage']);
  });

  it("the autoscaler's count, but a fixed count is ours", async () => {
    const scaled = (more) => [
      cluster('aks'),
      pool('aks/work', { enableAutoScaling: true, minCount: 1, maxCount: 5, ...more }),
    ];
    const world = await afterAzure(scaled(), (azure) =>
      azure.tamper(WORK, ({ properties }) => (properties.count = 4)),
    );
    await world.converge([group(), ...scaled({ nodeLabels: { tier: 'web' } })]);
    expect(world.azure.get(WORK).properties).toMatchObject({ count: 4, nodeLabels: { tier: 'web' } });
    await world.converge([group(), cluster('aks'), pool('aks/work')]);
    expect(world.azure.get(WORK).properties).toMatchObject({ count: 1, enableAutoScaling: false });
  });

  it("a spot pool's own taint and label, but no other taint", async () => {
    const spot = (nodeTaints) => [cluster('aks'), pool('aks/work', { scaleSetPriority: 'Spot', nodeTaints })];
    const world = await afterAzure(spot([]));
    await world.converge([group(), ...spot(['batch=yes:NoSchedule'])]);
    expect(world.azure.get(WORK).properties.nodeTaints.toSorted()).toEqual([
      'batch=yes:NoSchedule',
      'kubernetes.azure.com/scalesetpriority=spot:NoSchedule',
    ]);
    expect(await verdictOn(world, spot([]))).toEqual(['update AgentPool/aks/work']);
  });

  it('a tag from Policy, while a tag that left Git goes', async () => {
    const world = await afterAzure([nsg('wall', { tags: { env: 'prod' } })], undefined, {
      azure: { policyTags: { costCentre: '7' } },
    });
    const { requests } = await world.converge([group(), nsg('wall')]);
    expect(requests.map(({ body }) => Object.keys(body.tags).sort())).toEqual([
      ['costCentre', 'trueup-owner'],
    ]);
  });

  it('a pod range, which is never sent unless it is declared', async () => {
    const world = await afterAzure([
      cluster('aks', {
        networkProfile: { networkPlugin: 'kubenet', podCidr: '', dockerBridgeCidr: '172.17.0.1/16' },
      }),
    ]);
    expect(world.azure.writes().at(-1).body.properties.networkProfile).toEqual({ networkPlugin: 'kubenet' });
    expect(world.azure.get(AKS).properties.networkProfile.podCidr).toBe('10.244.0.0/16');
    expect(
      await verdictOn(world, [
        cluster('aks', { networkProfile: { networkPlugin: 'kubenet', podCidr: '10.200.0.0/16' } }),
      ]),
    ).toEqual(['blocked ManagedCluster/aks']);
  });
});

describe('what Azure has moved on is not moved back', () => {
  it('inputs of a restore, which are sent once and never compared', async () => {
    const restored = (more) => [
      server('sql'),
      manifest('PostgreSQLFlexibleServer', 'copy', {
        properties: {
          createMode: 'PointInTimeRestore',
          sourceServerResourceId: ref('PostgreSQLFlexibleServer/sql'),
          pointInTimeUTC: '2027-01-01T01:00:00Z',
          ...more,
        },
      }),
    ];
    const world = await afterAzure([server('sql')]);
    world.wait(120 * MINUTE);
    await world.converge([group(), ...restored()]);
    expect(await world.ticks(2)).toEqual([]);
    const { requests } = await world.converge([group(), ...restored({ backup: { backupRetentionDays: 9 } })]);
    expect(requests.map(({ body }) => body)).toEqual([
      { properties: { backup: { backupRetentionDays: 9 } } },
    ]);
  });

  it.each(['1.35', '1.35.1'])(
    'an automatic patch beyond %s, but a downgrade is refused',
    async (kubernetesVersion) => {
      const patched = (more) => [
        cluster('aks', { kubernetesVersion, autoUpgradeProfile: { upgradeChannel: 'patch' }, ...more }),
      ];
      const world = await afterAzure(patched(), (azure) =>
        azure.tamper(AKS, ({ properties }) =>
          Object.assign(properties, { kubernetesVersion: '1.35.30', currentKubernetesVersion: '1.35.30' }),
        ),
      );
      const { requests } = await world.converge([
        group(),
        ...patched({ apiServerAccessProfile: { authorizedIPRanges: ['203.0.113.0/24'] } }),
      ]);
      expect(requests.map(({ body }) => body.properties.kubernetesVersion)).toEqual(['1.35.30']);
      expect(await verdictOn(world, patched({ kubernetesVersion: '1.34' }))).toEqual([
        'blocked ManagedCluster/aks',
      ]);
      expect(await verdictOn(world, patched({ kubernetesVersion: '1.36' }))).toEqual([
        'update ManagedCluster/aks',
      ]);
    },
  );

  it('a failover, which is noted, but a third zone is refused', async () => {
    const zoned = (availabilityZone, more) => [
      server('sql', {
        availabilityZone,
        highAvailability: { mode: 'ZoneRedundant', standbyAvailabilityZone: '3' },
        ...more,
      }),
    ];
    const world = await afterAzure(zoned('2'), (azure) =>
      azure.tamper(
        SQL,
        ({ properties }) =>
          ([properties.availabilityZone, properties.highAvailability.standbyAvailabilityZone] = ['3', '2']),
      ),
    );
    const { requests, of } = await world.converge([
      group(),
      ...zoned('2', { backup: { backupRetentionDays: 9 } }),
    ]);
    expect(requests.map(({ body }) => body)).toEqual([
      { properties: { backup: { backupRetentionDays: 9 } } },
    ]);
    expect(of['PostgreSQLFlexibleServer/sql'].reason).toContain('failover');
    expect(await verdictOn(world, zoned('1'))).toEqual(['blocked PostgreSQLFlexibleServer/sql']);
  });

  it('a disk that has grown, but without auto-grow a shrink is refused', async () => {
    const sized = (storageSizeGB, autoGrow, more) => [
      server('sql', { storage: { storageSizeGB, autoGrow }, ...more }),
    ];
    const world = await afterAzure(sized(32, 'Enabled'), (azure) =>
      azure.tamper(SQL, ({ properties }) => (properties.storage.storageSizeGB = 64)),
    );
    expect((await world.converge([group(), ...sized(32, 'Enabled', { tags: { a: 'b' } })])).writes).toEqual([
      'PATCH flexibleServers/sql',
    ]);
    expect(await verdictOn(world, sized(128, 'Enabled'))).toEqual(['update PostgreSQLFlexibleServer/sql']);
    expect(await verdictOn(world, sized(32, 'Disabled'))).toEqual(['blocked PostgreSQLFlexibleServer/sql']);
  });

  it('a stop: children are unknown rather than missing, nothing is started, and the rest goes on', async () => {
    const world = await afterAzure([server('sql'), parameter('sql/log_connections', 'off'), cluster('aks')]);
    for (const id of [SQL, AKS])
      world.azure.handle({ method: 'POST', url: `http://127.0.0.1${id}/stop?api-version=2025-08-01` });
    await world.tick();
    const { writes, unsynced, of } = await world.push([
      group(),
      server('sql'),
      parameter('sql/log_connections', 'off'),
      cluster('aks', { agentPoolProfiles: [{ ...systemPool, nodeLabels: { a: 'b' } }] }),
      nsg('wall'),
    ]);
    expect(writes).toEqual(['PUT networkSecurityGroups/wall']);
    expect(unsynced).toEqual({
      'PostgreSQLFlexibleServerConfiguration/sql/log_connections': 'unknown',
      'AgentPool/aks/system': 'blocked',
    });
    expect(of['PostgreSQLFlexibleServerConfiguration/sql/log_connections'].reason).toContain(
      'parent is stopped',
    );
  });
});
