import { createRequire } from 'node:module';
import { ContainerServiceClient } from '@azure/arm-containerservice';
import { NetworkManagementClient } from '@azure/arm-network';
import { PostgreSQLManagementClient } from '@azure/arm-postgresql';
import { PostgreSQLManagementFlexibleServerClient } from '@azure/arm-postgresql-flexible';
import { SecretClient } from '@azure/keyvault-secrets';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { startAzure } from '../../src/sandbox/azure/index.ts';
import { GROUP, location, networkId, postgresId, SUBSCRIPTION, vnet } from '../sandbox/azure/support.ts';

const fromGenerator = createRequire(new URL('../../scripts/generator/', import.meta.url));
const { PrivateDnsManagementClient } = fromGenerator('@azure/arm-privatedns');
const { ResourceManagementClient } = fromGenerator('@azure/arm-resources');

const noCredential = { getToken: () => Promise.reject(new Error('The emulator needs no token.')) };
const quickly = { updateIntervalInMs: 1 };
const group = 'Shop';

let azure;
beforeEach(async () => {
  azure = await startAzure({ operationMs: 10, retryAfterSeconds: 0, pageSize: 2 });
  azure.put(GROUP, { location });
});
afterEach(() => azure.close());

function withoutAuthentication(pipeline) {
  for (const { name } of pipeline.getOrderedPolicies()) {
    if (/authentication|proxy/i.test(name)) pipeline.removePolicy({ name });
  }
}

function connect(Client) {
  const options = { endpoint: azure.url, $host: azure.url, allowInsecureConnection: true };
  const client = new Client(noCredential, SUBSCRIPTION.split('/')[2], options);
  withoutAuthentication(client.pipeline);
  return client;
}

async function all(pages) {
  const items = [];
  for await (const item of pages) items.push(item);
  return items;
}

const names = async (pages) => (await all(pages)).map(({ name }) => name);

/** Creates a resource and finds it in its list. Returns the function that deletes it and finds it gone. */
async function create(operations, path, body, list = 'list') {
  const listed = () => names(operations[list](group, ...path.slice(0, -1)));
  const put =
    operations.beginCreateOrUpdateAndWait ?? operations.beginCreateAndWait ?? operations.createOrUpdate;
  await put.call(operations, group, ...path, body, quickly);
  expect(await listed()).toContain(path.at(-1));
  return async () => {
    await (operations.beginDeleteAndWait ?? operations.delete).call(operations, group, ...path, quickly);
    expect(await listed()).not.toContain(path.at(-1));
  };
}

async function deleteInReverse(removers) {
  for (const remove of removers.toReversed()) await remove();
}

describe("Azure's own clients", () => {
  it('create, page through and delete resource groups', async () => {
    const { resourceGroups, resources } = connect(ResourceManagementClient);
    for (const name of ['a', 'b']) await resourceGroups.createOrUpdate(name, { location });
    azure.put(networkId('virtualNetworks/main'), vnet());
    expect(await names(resourceGroups.list())).toEqual(['a', 'b', 'Shop']);
    expect(await names(resources.listByResourceGroup(group))).toEqual(['main']);
    await resourceGroups.beginDeleteAndWait(group, quickly);
    expect(await names(resourceGroups.list())).toEqual(['a', 'b']);
  });

  it('create, list and delete every network type', async () => {
    const client = connect(NetworkManagementClient);
    const ref = (path) => ({ id: networkId(path) });
    const subnet = ref('virtualNetworks/main/subnets/app');
    const space = (prefix) => ({ location, addressSpace: { addressPrefixes: [prefix] } });
    const anywhere = {
      sourcePortRange: '*',
      destinationPortRange: '*',
      sourceAddressPrefix: '*',
      destinationAddressPrefix: '*',
    };
    const bastion = {
      name: 'main',
      subnet: ref('virtualNetworks/main/subnets/AzureBastionSubnet'),
      publicIPAddress: ref('publicIPAddresses/front'),
    };
    const connection = { name: 'main', privateLinkServiceId: networkId('privateLinkServices/other') };
    azure.put(networkId('privateDnsZones/shop.internal'), { location: 'global' });

    const removers = [
      await create(client.virtualNetworks, ['main'], space('10.1.0.0/16')),
      await create(client.virtualNetworks, ['hub'], space('10.2.0.0/16')),
      await create(client.virtualNetworkPeerings, ['main', 'hub'], {
        remoteVirtualNetwork: ref('virtualNetworks/hub'),
      }),
      await create(client.networkSecurityGroups, ['web'], { location }),
      await create(client.securityRules, ['web', 'deny'], {
        ...anywhere,
        protocol: '*',
        access: 'Deny',
        direction: 'Inbound',
        priority: 100,
      }),
      await create(client.routeTables, ['egress'], { location }),
      await create(client.routes, ['egress', 'default'], {
        addressPrefix: '0.0.0.0/0',
        nextHopType: 'Internet',
      }),
      await create(client.natGateways, ['out'], { location }),
      await create(client.subnets, ['main', 'app'], {
        addressPrefix: '10.1.0.0/24',
        natGateway: ref('natGateways/out'),
      }),
      await create(client.subnets, ['main', 'AzureBastionSubnet'], { addressPrefix: '10.1.1.0/26' }),
      await create(client.publicIPAddresses, ['front'], {
        location,
        dnsSettings: { domainNameLabel: 'shop' },
      }),
      await create(
        client.bastionHosts,
        ['door'],
        { location, ipConfigurations: [bastion] },
        'listByResourceGroup',
      ),
      await create(client.loadBalancers, ['inner'], {
        location,
        frontendIPConfigurations: [{ name: 'in', subnet }],
      }),
      await create(client.loadBalancerBackendAddressPools, ['inner', 'web'], {}),
      await create(client.networkInterfaces, ['web'], {
        location,
        ipConfigurations: [{ name: 'main', subnet }],
      }),
      await create(client.privateEndpoints, ['other'], {
        location,
        subnet,
        privateLinkServiceConnections: [connection],
      }),
    ];
    const privateDnsZoneConfigs = [
      { name: 'main', privateDnsZoneId: networkId('privateDnsZones/shop.internal') },
    ];
    await client.privateDnsZoneGroups.beginCreateOrUpdateAndWait(
      group,
      'other',
      'default',
      { privateDnsZoneConfigs },
      quickly,
    );
    expect(await names(client.privateDnsZoneGroups.list('other', group))).toEqual(['default']);
    await client.privateDnsZoneGroups.beginDeleteAndWait(group, 'other', 'default', quickly);

    expect(await client.checkDnsNameAvailability(location, 'shop')).toEqual({ available: false });
    await deleteInReverse(removers);
    expect(await client.checkDnsNameAvailability(location, 'shop')).toEqual({ available: true });
  });

  it('create, list and delete private DNS zones, links and records', async () => {
    const { privateZones, virtualNetworkLinks, recordSets } = connect(PrivateDnsManagementClient);
    const virtualNetwork = { id: azure.put(networkId('virtualNetworks/main'), vnet()).id };
    const zone = 'shop.internal';
    await create(privateZones, [zone], { location: 'global' }, 'listByResourceGroup');
    const unlink = await create(virtualNetworkLinks, [zone, 'main'], { location: 'global', virtualNetwork });
    await recordSets.createOrUpdate(group, zone, 'A', 'web', {
      ttl: 60,
      aRecords: [{ ipv4Address: '10.1.0.4' }],
    });
    expect(await all(recordSets.listByType(group, zone, 'A'))).toMatchObject([
      { fqdn: 'web.shop.internal.', ttl: 60 },
    ]);
    await recordSets.delete(group, zone, 'A', 'web');
    await unlink();
    const removeOther = await create(
      privateZones,
      ['other.internal'],
      { location: 'global' },
      'listByResourceGroup',
    );
    await removeOther();
  });

  it('create, question and delete a cluster and a pool', async () => {
    const { managedClusters, agentPools } = connect(ContainerServiceClient);
    const agentPoolProfiles = [{ name: 'system', mode: 'System', count: 1 }];
    const cluster = { location, dnsPrefix: 'shop', kubernetesVersion: '1.35', agentPoolProfiles };
    const removers = [
      await create(managedClusters, ['shop'], cluster, 'listByResourceGroup'),
      await create(agentPools, ['shop', 'work'], { count: 2 }),
    ];
    const { values } = await managedClusters.listKubernetesVersions(location);
    expect(values.find(({ isDefault }) => isDefault).patchVersions).toHaveProperty(['1.36.0']);
    const { controlPlaneProfile } = await managedClusters.getUpgradeProfile(group, 'shop');
    expect(controlPlaneProfile.upgrades).toContainEqual({ kubernetesVersion: '1.36.0' });
    const { kubeconfigs } = await managedClusters.listClusterUserCredentials(group, 'shop');
    expect(parse(Buffer.from(kubeconfigs[0].value).toString()).clusters[0].cluster.server).toContain(
      'azmk8s.io',
    );
    await deleteInReverse(removers);
  });

  const login = { administratorLogin: 'shop', administratorLoginPassword: 'First-passw0rd' };
  const range = { startIpAddress: '10.0.0.1', endIpAddress: '10.0.0.9' };

  it('create, restart and delete a flexible server and its children', async () => {
    const client = connect(PostgreSQLManagementFlexibleServerClient);
    const sku = { name: 'Standard_B1ms', tier: 'Burstable' };
    const server = { location, sku, ...login, authConfig: { activeDirectoryAuth: 'Enabled' } };
    const removers = [
      await create(client.servers, ['shop'], server, 'listByResourceGroup'),
      await create(client.databases, ['shop', 'orders'], {}, 'listByServer'),
      await create(client.firewallRules, ['shop', 'office'], range, 'listByServer'),
      await create(
        client.administratorsMicrosoftEntra,
        ['shop', 'an-object-id'],
        { principalType: 'Group' },
        'listByServer',
      ),
    ];
    const changed = await client.configurations.beginPutAndWait(
      group,
      'shop',
      'wal_level',
      { value: 'logical' },
      quickly,
    );
    expect(changed).toMatchObject({ value: 'logical', isConfigPendingRestart: true });
    await client.servers.beginRestartAndWait(group, 'shop', quickly);
    expect(azure.restartsOf(postgresId('flexibleServers/shop'))).toBe(1);
    expect(await client.nameAvailability.checkGlobally({ name: 'shop' })).toMatchObject({
      nameAvailable: false,
    });
    await deleteInReverse(removers);
    expect(await client.nameAvailability.checkWithLocation(location, { name: 'shop' })).toMatchObject({
      nameAvailable: true,
    });
  });

  it('create, restart and delete a Single Server and its children', async () => {
    const client = connect(PostgreSQLManagementClient);
    const virtualNetworkSubnetId = networkId('virtualNetworks/main/subnets/app');
    azure.seed(virtualNetworkSubnetId, { properties: { serviceEndpoints: [{ service: 'Microsoft.Sql' }] } });
    const removers = [
      await create(
        client.servers,
        ['shop'],
        { location, properties: { createMode: 'Default', ...login } },
        'listByResourceGroup',
      ),
      await create(client.firewallRules, ['shop', 'office'], range, 'listByServer'),
      await create(client.virtualNetworkRules, ['shop', 'app'], { virtualNetworkSubnetId }, 'listByServer'),
    ];
    await client.servers.beginRestartAndWait(group, 'shop', quickly);
    expect(azure.restartsOf(postgresId('servers/shop'))).toBe(1);
    expect(await client.checkNameAvailability.execute({ name: 'shop' })).toMatchObject({
      nameAvailable: false,
    });
    await deleteInReverse(removers);
  });

  it('set, get and list the versions of a secret', async () => {
    const client = new SecretClient(azure.vaultUrl, noCredential, { allowInsecureConnection: true });
    withoutAuthentication(client.client.pipeline);
    const first = azure.secrets.set('admin', 'one');
    await client.setSecret('admin', 'two', { tags: { by: 'test' } });
    expect(await client.getSecret('admin')).toMatchObject({
      value: 'two',
      properties: { tags: { by: 'test' } },
    });
    expect((await client.getSecret('admin', { version: first.version })).value).toBe('one');
    expect(await all(client.listPropertiesOfSecretVersions('admin'))).toHaveLength(2);
    azure.secrets.remove('admin');
    await expect(client.getSecret('admin')).rejects.toMatchObject({
      statusCode: 404,
      code: 'SecretNotFound',
    });
  });
});
