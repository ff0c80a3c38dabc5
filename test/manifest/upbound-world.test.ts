import { describe, expect, it } from 'vitest';
import { valueAt } from '../../src/core/json/value.ts';
import * as native from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';
import { load, only } from './support.ts';
import {
  cluster,
  managed,
  publicIp,
  server,
  subnet,
  SYSTEM_POOL,
  vnet,
  worldHolding,
} from './upbound-support.ts';

const { idOf } = native;
const GROUP = managed('ResourceGroup', 'rg');
const LB = idOf('LoadBalancer', 'lb');
const subnetId = idOf('Subnet', 'net/app');
const networkInterfaceId = idOf('NetworkInterface', 'vm');
const networkSecurityGroupId = idOf('NetworkSecurityGroup', 'wall');
const natGatewayId = idOf('NatGateway', 'nat');
const backendAddressPoolId = idOf('BackendAddressPool', 'lb/web');

const HOSTS = [
  GROUP,
  vnet('net'),
  subnet('app'),
  managed('SecurityGroup', 'wall'),
  managed('RouteTable', 'out'),
  managed('NATGateway', 'nat'),
  ...['front', 'egress', 'spare'].map((name) => publicIp(name)),
  managed('LoadBalancer', 'lb', {
    frontendIpConfiguration: [{ name: 'front', publicIpAddressIdRef: { name: 'front' } }],
  }),
  managed('LoadBalancerBackendAddressPool', 'web', { loadbalancerIdRef: { name: 'lb' } }),
  managed('NetworkInterface', 'vm', { ipConfiguration: [{ name: 'main', subnetIdRef: { name: 'app' } }] }),
];

const onBalancer = (kind, name, more) =>
  managed(`LoadBalancer${kind}`, name, { loadbalancerId: LB, ...more });
const probe = (name, port) => onBalancer('Probe', name, { port });
const rule = (name, port, more) =>
  onBalancer('Rule', name, {
    protocol: 'Tcp',
    frontendIpConfigurationName: 'front',
    frontendPort: port,
    backendPort: port,
    disableOutboundSnat: true,
    ...more,
  });
const natAddress = (name) =>
  managed('NATGatewayPublicIPAssociation', name, {
    natGatewayId,
    publicIpAddressId: idOf('PublicIPAddress', name),
  });
const onSubnet = (kind, more) => managed(`Subnet${kind}Association`, 'link', { subnetId, ...more });

/** A part, another in the same resource, and where the first one shows. */
const PARTS = [
  [
    onSubnet('NetworkSecurityGroup', { networkSecurityGroupId }),
    onSubnet('NATGateway', { natGatewayId }),
    subnetId,
    'networkSecurityGroup',
  ],
  [
    onSubnet('RouteTable', { routeTableId: idOf('RouteTable', 'out') }),
    onSubnet('NATGateway', { natGatewayId }),
    subnetId,
    'routeTable',
  ],
  [
    onSubnet('NATGateway', { natGatewayId }),
    onSubnet('NetworkSecurityGroup', { networkSecurityGroupId }),
    subnetId,
    'natGateway',
  ],
  [natAddress('egress'), natAddress('spare'), natGatewayId, 'publicIpAddresses'],
  [
    managed('NetworkInterfaceSecurityGroupAssociation', 'link', {
      networkInterfaceId,
      networkSecurityGroupId,
    }),
    managed('NetworkInterfaceBackendAddressPoolAssociation', 'link', {
      networkInterfaceId,
      backendAddressPoolId,
      ipConfigurationName: 'main',
    }),
    networkInterfaceId,
    'networkSecurityGroup',
  ],
  [probe('ssh', 22), probe('http', 80), LB, 'probes'],
  [
    rule('https', 443, { backendAddressPoolIds: [backendAddressPoolId] }),
    rule('http', 80),
    LB,
    'loadBalancingRules',
  ],
  [
    onBalancer('OutboundRule', 'out', {
      protocol: 'All',
      backendAddressPoolId,
      frontendIpConfiguration: [{ name: 'front' }],
    }),
    probe('http', 80),
    LB,
    'outboundRules',
  ],
].map(([part, other, host, field]) => ({ part, other, host, field }));

describe.each([
  ['in Git', HOSTS, async () => createWorld()],
  ['outside Git', [], () => worldHolding(HOSTS)],
])('with its host %s', (_where, hosts, worldOf) => {
  it.each(PARTS)('a $part.kind comes and goes alone', async ({ part, other, host, field }) => {
    const world = await worldOf();
    const live = () =>
      JSON.parse(JSON.stringify(world.azure.get(host), (key, value) => (key === 'etag' ? undefined : value)));
    const showing = (body) => valueAt(body, `properties.${field}`);
    await world.converge([...hosts, other]);
    const before = live();

    expect((await world.converge([...hosts, other, part])).writes).toHaveLength(1);
    expect(showing(live())).not.toEqual(showing(before));
    expect((await world.tick()).writes).toEqual([]);

    expect((await world.converge([...hosts, other])).writes).toHaveLength(1);
    expect(live()).toEqual(before);
  });
});

it('a pool and a rule that uses it join a balancer outside Git in one commit', async () => {
  const world = await worldHolding(HOSTS);
  await world.converge([
    managed('LoadBalancerBackendAddressPool', 'api', { loadbalancerId: LB }),
    rule('api', 8443, { backendAddressPoolIds: [idOf('BackendAddressPool', 'lb/api')] }),
  ]);
  expect(world.azure.get(LB).properties.loadBalancingRules).toMatchObject([{ name: 'api' }]);
});

it('the last part to leave takes nothing else with it', async () => {
  const world = await worldHolding([...HOSTS, probe('theirs', 22)]);
  const unrelated = managed('RouteTable', 'other');
  await world.converge([unrelated, probe('ours', 80)]);
  expect((await world.converge([unrelated])).writes).toEqual(['PUT loadBalancers/lb']);
  expect(world.azure.get(LB).properties.probes).toMatchObject([{ name: 'theirs' }]);
});

it("an entry gets the provider's defaults when it is added, and is never corrected to them", async () => {
  const world = await worldHolding([
    ...HOSTS,
    onBalancer('Probe', 'web', { port: 80, protocol: 'Http', requestPath: '/' }),
  ]);
  await world.converge([probe('web', 80), probe('ssh', 22)]);
  expect(world.azure.get(LB).properties.probes.map(({ properties }) => properties.protocol)).toEqual([
    'Http',
    'Tcp',
  ]);
});

it('an association follows its fields, whatever its external name', async () => {
  const withName = (externalName) =>
    load(managed('SubnetNATGatewayAssociation', 'link', { subnetId, natGatewayId }, { externalName }));
  expect((await withName(subnetId)).diagnostics).toEqual([]);
  await only(withName('link'), 'warning external-name');
  await only(withName(`${subnetId}2`), 'error external-name');
});

it('a subnet can gain a second prefix and lose it again', async () => {
  const world = createWorld();
  for (const addressPrefixes of [['10.1.1.0/24'], ['10.1.1.0/24', '10.1.2.0/24'], ['10.1.1.0/24']]) {
    await world.converge([GROUP, vnet('net'), subnet('app', { addressPrefixes })]);
    const { properties } = world.azure.get(subnetId);
    expect(properties.addressPrefixes ?? [properties.addressPrefix]).toEqual(addressPrefixes);
  }
});

it('what may only be created is made whole, and then left alone', async () => {
  const world = createWorld();
  const manifests = (range) => [
    GROUP,
    managed(
      'RouteTable',
      'out',
      { route: [{ name: 'all', addressPrefix: `10.${range}.0.0/16`, nextHopType: 'Internet' }] },
      { managementPolicies: ['Observe', 'Create'] },
    ),
  ];
  await world.converge(manifests(1));
  expect((await world.converge(manifests(2))).writes).toEqual([]);
  expect(world.azure.get(idOf('Route', 'out/all')).properties.addressPrefix).toBe('10.1.0.0/16');
});

it('a server and a cluster with many settings come to rest', async () => {
  const world = createWorld();
  await world.converge([
    GROUP,
    vnet('net'),
    subnet('app'),
    server({
      autoGeneratePassword: true,
      storageMb: 65536,
      zone: '1',
      highAvailability: [{ mode: 'ZoneRedundant', standbyAvailabilityZone: '2' }],
      maintenanceWindow: [{ dayOfWeek: 6, startHour: 2 }],
      authentication: [{ activeDirectoryAuthEnabled: false }],
    }),
    managed('FlexibleServerDatabase', 'shop', { serverIdRef: { name: 'orders' } }),
    cluster({
      skuTier: 'Standard',
      azurePolicyEnabled: false,
      oidcIssuerEnabled: true,
      workloadIdentityEnabled: true,
      runCommandEnabled: true,
      keyVaultSecretsProvider: { secretRotationEnabled: true },
      autoScalerProfile: { maxUnreadyNodes: 3, balanceSimilarNodeGroups: true },
      azureActiveDirectoryRoleBasedAccessControl: { azureRbacEnabled: true },
      networkProfile: {
        networkPlugin: 'azure',
        networkPluginMode: 'overlay',
        serviceCidr: '10.9.0.0/16',
        dnsServiceIp: '10.9.0.10',
      },
      defaultNodePool: {
        ...SYSTEM_POOL,
        vnetSubnetIdRef: { name: 'app' },
        autoScalingEnabled: true,
        minCount: 2,
        maxCount: 4,
        onlyCriticalAddonsEnabled: true,
      },
    }),
  ]);
  expect(await world.resync({ force: true })).toMatchObject({ state: 'success', writes: [] });
});

it('rewriting the manifests natively, and back, makes no write', async () => {
  const world = createWorld();
  const upbound = [
    GROUP,
    vnet('net'),
    subnet('app'),
    managed('SecurityGroup', 'wall'),
    onSubnet('NetworkSecurityGroup', { networkSecurityGroupId }),
    publicIp('front'),
    managed('LoadBalancer', 'lb', {
      frontendIpConfiguration: [{ name: 'front', publicIpAddressIdRef: { name: 'front' } }],
    }),
    probe('ssh', 22),
    server({ autoGeneratePassword: true, storageMb: 65536 }),
    cluster(),
  ];
  await world.converge(upbound);
  const rewritten = [
    native.group(),
    native.vnet('net'),
    native.subnet('net/app', '10.1.1.0/24', {
      networkSecurityGroup: native.ref('NetworkSecurityGroup/wall'),
    }),
    native.nsg('wall'),
    native.publicIp('front'),
    native.manifest('LoadBalancer', 'lb', {
      sku: { name: 'Standard' },
      properties: {
        frontendIPConfigurations: [
          { name: 'front', properties: { publicIPAddress: native.ref('PublicIPAddress/front') } },
        ],
        probes: [{ name: 'ssh', properties: { port: 22, protocol: 'Tcp' } }],
      },
    }),
    native.server('orders', { administratorLoginPassword: { secret: 'shop-db-login-admin-password' } }),
    native.cluster('aks', { kubernetesVersion: undefined }),
  ];
  expect((await world.converge(rewritten)).writes).toEqual([]);
  expect((await world.converge(upbound)).writes).toEqual([]);
});
