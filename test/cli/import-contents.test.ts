import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { shapeBelow } from '../../src/core/schema/walk.ts';
import { NEEDLESS } from '../../src/manifest/export/defaults.ts';
import { tidy } from '../../src/manifest/export/tidy.ts';
import { catalog } from '../support/catalog.ts';
import { filesIn, packagePath } from '../support/cli.ts';
import { idOf } from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';
import { live, recreated, roundTrip } from './round-trip.ts';

const location = 'uksouth';
const specsIn = (text) => parseAllDocuments(text).map((document) => document.toJS().spec);

/** Imports an Azure that holds these bodies, each under `Kind name [group]`. */
async function imported(bodies) {
  const world = createWorld();
  for (const [label, body] of Object.entries(bodies))
    world.azure.seed(idOf(...label.split(' ')), { location, ...body });
  const result = await roundTrip(world.context);
  expect(result.problems).toEqual([]);
  return result;
}

describe.each(['shop', 'everything'])('the example %s', (example) => {
  async function converged() {
    const world = createWorld();
    const { resources } = await world.converge(filesIn(packagePath('examples', example)));
    return {
      world,
      declared: resources.map(({ id }) => id.toLowerCase()),
      ...(await roundTrip(world.context)),
    };
  }

  test('comes back as the resources that it declared, with no change and no pasted id', async () => {
    const { declared, ids, problems, files } = await converged();
    expect([problems, ids.toSorted()]).toEqual([[], declared.toSorted()]);
    expect(Object.values(files).join()).not.toMatch(
      /\/subscriptions\/|trueup-owner|generate|provisioningState/,
    );
  });

  test('is taken over with no write and no new password, with an empty vault and no state', async () => {
    const { world, files, secrets } = await converged();
    const successor = createWorld();
    successor.onRequest = (request) =>
      /\/secrets/.test(request.url) ? undefined : world.azure.handle(request);
    const writes = world.azure.writes().length;

    expect(await successor.push(files)).toMatchObject({ state: 'success' });
    expect(world.azure.writes()).toHaveLength(writes);
    expect(secrets.map((name) => successor.azure.secrets.get(name))).toEqual([
      undefined,
      ...secrets.slice(1).map(() => undefined),
    ]);
  });

  test('can be created again from its import, and the original manifests then match', async () => {
    const { world } = await recreated(await converged());
    const changes = Object.values(await world.plan(filesIn(packagePath('examples', example))));
    // Two of these are addresses that Azure hands out, and that the original looks up.
    const fields = changes.flatMap((change) => change.fields.map(({ path }) => path));
    expect(fields.filter((path) => !/IpAddress$|aRecords/.test(path))).toEqual([]);
    expect(changes.filter(({ action }) => action === 'create')).toEqual([]);
  });
});

test('what Azure manages is left out, with the reason', async () => {
  const record = (properties) => ({
    properties: { ttl: 10, aRecords: [{ ipv4Address: '10.0.0.4' }], ...properties },
  });
  const { files, skipped } = await imported({
    'ManagedCluster apps': { properties: { nodeResourceGroup: 'unmarked' } },
    'ResourceGroup nodes': { managedBy: idOf('ManagedCluster', 'apps') },
    'LoadBalancer kubernetes nodes': {},
    'LoadBalancer kubernetes unmarked': {},
    'NetworkInterface link': { properties: { privateEndpoint: { id: idOf('PrivateEndpoint', 'a') } } },
    'PrivateDnsARecord a.internal/machine': record({ isAutoRegistered: true }),
    'PrivateDnsARecord a.internal/endpoint': record({
      metadata: { creator: 'created by private endpoint a' },
    }),
    'PrivateDnsARecord a.internal/mine': record(),
  });

  expect(Object.keys(files)).toEqual([
    'trueup.yaml',
    'resource-group.yaml',
    'managed-cluster-apps.yaml',
    'private-dns-zone-a-internal.yaml',
  ]);
  expect(skipped.map(({ id }) => id.split('/').at(-1))).toEqual([
    'nodes',
    'link',
    'endpoint',
    'machine',
    'unmarked',
  ]);
  expect(specsIn(files['private-dns-zone-a-internal.yaml'])).toHaveLength(2);
});

test('of two resources that point at each other, one loses the field, and says so', async () => {
  const linkedTo = (name) => ({
    properties: { linkedPublicIPAddress: { id: idOf('PublicIPAddress', name) } },
  });
  const { files, skipped } = await imported({
    'PublicIPAddress a': linkedTo('b'),
    'PublicIPAddress b': linkedTo('a'),
  });

  expect(files['public-ip-address-a.yaml']).toContain('{ ref: PublicIPAddress/b }');
  expect(skipped).toMatchObject([
    {
      id: idOf('PublicIPAddress', 'b'),
      reason: expect.stringContaining('linkedPublicIPAddress is left out'),
    },
  ]);
});

test('a reference names the group where the name alone would mean another resource', async () => {
  const subnet = (name, group, at) => ({
    name,
    properties: {
      addressPrefix: `10.0.${at}.0/24`,
      routeTable: { id: idOf('RouteTable', 'out', group).toUpperCase() },
    },
  });
  const { files } = await imported({
    'RouteTable out': {},
    'RouteTable out hub': {},
    'VirtualNetwork a': { properties: { subnets: [subnet('far', 'hub', 1), subnet('near', 'rg', 2)] } },
  });
  expect(files['rg/virtual-network-a.yaml'].match(/RouteTable\/\S+/g)).toEqual([
    'RouteTable/hub/out',
    'RouteTable/out',
  ]);
});

test('names that differ only in punctuation get files of their own', async () => {
  const { ids } = await imported({ 'RouteTable a.b': {}, 'RouteTable a_b': {} });
  expect(ids).toHaveLength(3);
});

test("a password in a proxy's URL stays out of Git", async () => {
  const httpProxyConfig = { httpProxy: 'http://me:hunter2@proxy.example:3128/' };
  const { files, skipped } = await imported({ 'ManagedCluster a': { properties: { httpProxyConfig } } });
  expect(JSON.stringify([files, skipped])).not.toContain('hunter2');
  expect(skipped[0].reason).toContain('httpProxy is left out');
});

test('a replica names its source and no password', async () => {
  const server = (properties) => ({ properties: { administratorLogin: 'labadmin', ...properties } });
  const sourceServerResourceId = idOf('PostgreSQLFlexibleServer', 'main');
  const { files, secrets } = await imported({
    'PostgreSQLFlexibleServer main': server({ replicationRole: 'Primary' }),
    'PostgreSQLFlexibleServer copy': server({ replicationRole: 'AsyncReplica', sourceServerResourceId }),
  });

  expect(secrets).toEqual(['main-admin-password']);
  expect(specsIn(files['postgresql-flexible-server-copy.yaml'])[0].properties).toMatchObject({
    createMode: 'Replica',
    sourceServerResourceId: { ref: 'PostgreSQLFlexibleServer/main' },
  });
});

test.each([
  ['ManagedCluster', { enableRBAC: false, storageProfile: { fileCSIDriver: { enabled: false } } }],
  [
    'ManagedCluster',
    {
      networkProfile: {
        serviceCidr: '10.0.0.0/16',
        dnsServiceIP: '10.0.0.53',
        podCidrs: ['10.1.0.0/16', 'fd00::/64'],
      },
    },
  ],
  ['AgentPool', { count: 0, osSKU: 'AzureLinux', upgradeSettings: { maxSurge: '1' } }],
  ['AgentPool', { enableAutoScaling: true, minCount: 0 }],
  ['Subnet', { defaultOutboundAccess: true, privateEndpointNetworkPolicies: 'Enabled' }],
  ['VirtualNetworkPeering', { allowVirtualNetworkAccess: false }],
  [
    'PostgreSQLFlexibleServer',
    { maintenanceWindow: { customWindow: 'Enabled', dayOfWeek: 0, startHour: 0 } },
  ],
  ['PostgreSQLFlexibleServer', { storage: { storageSizeGB: 32, tier: 'P10' } }],
  ['PostgreSQLFlexibleServer', { storage: { type: 'PremiumV2_LRS', iops: 3000 } }],
])('a %s keeps %j, without which it would come back different', (kind, properties) => {
  expect(tidy(live(kind, 'a/b', { properties }))).toEqual({ properties });
});

test('every default names a field that its kind has', () => {
  const unknown = Object.entries(NEEDLESS).flatMap(([kind, table]) =>
    Object.keys(table).filter(
      (path) =>
        path.replaceAll('[]', '.0').split('.').reduce(shapeBelow, catalog.typeOf({ kind }).shape).type ===
        'any',
    ),
  );
  expect(unknown).toEqual([]);
});
