import { describe, expect, it } from 'vitest';
import {
  codesOf,
  GROUP,
  load,
  manifest,
  named,
  network,
  NETWORK,
  only,
  resourcesOf,
  subnet,
} from './support.ts';

const managed = (group, kind, name, spec, metadata = {}) => ({
  apiVersion: group.replace('/', 'azure.crossplane.io/'),
  kind,
  metadata: { name, ...metadata },
  spec: { providerConfigRef: { name: 'default' }, ...spec },
});
const externalName = (name) => ({ annotations: { 'crossplane.io/external-name': name } });

const vnet = (name, spec = {}, metadata) =>
  managed(
    'network./v1alpha3',
    'VirtualNetwork',
    name,
    { properties: { addressSpace: { addressPrefixes: ['10.1.0.0/16'] } }, ...spec },
    metadata,
  );
const child = (spec) =>
  managed('network./v1alpha3', 'Subnet', 'app', { properties: { addressPrefix: '10.1.1.0/24' }, ...spec });
const aks = (spec) =>
  managed('compute./v1alpha3', 'AKSCluster', 'aks', { version: '1.36', nodeVMSize: 'Standard_B2s', ...spec });
const database = (forProvider = {}, spec = {}) =>
  managed('database./v1beta1', 'PostgreSQLServer', 'shop-db', {
    forProvider: {
      administratorLogin: 'owner',
      version: '11',
      sslEnforcement: 'Enabled',
      sku: { tier: 'MemoryOptimized', family: 'Gen5', capacity: 4 },
      storageProfile: { storageMB: 51200 },
      ...forProvider,
    },
    ...spec,
  });

/** Every Single Server is reported as retired. */
async function loadServer(document) {
  const desired = await load(document);
  return { ...desired, diagnostics: desired.diagnostics.filter(({ code }) => code !== 'retired') };
}

describe('Crossplane manifests', () => {
  it('give the same resources as native ones', async () => {
    const group = managed(
      '/v1alpha3',
      'ResourceGroup',
      'group',
      { location: 'westeurope' },
      externalName('shop'),
    );
    const documents = [
      group,
      vnet('main', { resourceGroupNameRef: { name: 'group' } }, externalName('net')),
      child({ virtualNetworkNameRef: { name: 'main' } }),
    ];
    expect(await resourcesOf(load(...documents))).toEqual(
      await resourcesOf(load(manifest('ResourceGroup', 'shop'), network('net'), subnet('net/app'))),
    );
  });

  it('select by labels, and refuse a selector that matches none or several', async () => {
    const networks = ['blue', 'green'].map((colour) => vnet(colour, {}, { labels: { colour, app: 'shop' } }));
    const selecting = (matchLabels) =>
      load(...networks, child({ virtualNetworkNameSelector: { matchLabels } }));
    expect(named(await resourcesOf(selecting({ app: 'shop', colour: 'green' })), 'app').dependsOn).toEqual([
      `${NETWORK}/virtualNetworks/green`,
    ]);
    await only(selecting({ app: 'shop' }), 'error ambiguous-reference');
    await only(selecting({ colour: 'red' }), 'error unresolved-reference');
  });

  it('prefer a field to its reference, and refuse a reference to nothing', async () => {
    const reference = { virtualNetworkNameRef: { name: 'absent' } };
    expect((await resourcesOf(load(child({ virtualNetworkName: 'net', ...reference }))))[0].id).toContain(
      '/net/subnets/app',
    );
    expect((await only(load(child(reference)), 'error unresolved-reference')).path).toBe(
      'spec.virtualNetworkNameRef',
    );
  });

  it('may refer to native manifests', async () => {
    const resources = await resourcesOf(
      load(manifest('ResourceGroup', 'shop'), vnet('net', { resourceGroupNameRef: { name: 'shop' } })),
    );
    expect(resources[1].dependsOn).toEqual([GROUP]);
  });

  it('honour a deletion policy, and otherwise keep what holds data', async () => {
    const deletionOf = async (document) => (await loadServer(document)).resources[0].lifecycle.deletion;
    expect(await deletionOf(database())).toBe('orphan');
    expect(await deletionOf(database({}, { deletionPolicy: 'Delete' }))).toBe('delete');
    expect(await deletionOf(vnet('net', { deletionPolicy: 'Orphan' }))).toBe('orphan');
  });

  it('are only observed while paused', async () => {
    const [paused] = await resourcesOf(
      load(vnet('net', {}, { annotations: { 'crossplane.io/paused': 'true' } })),
    );
    expect(paused.lifecycle.observe).toBe(true);
  });

  it("report a mistake once, under the author's own field name", async () => {
    const ip = (forProvider) => load(managed('network./v1alpha3', 'PublicIPAddress', 'ip', { forProvider }));
    expect(await only(ip({ allocationMethod: 'Statc' }), 'error bad-value')).toMatchObject({
      line: 9,
      path: 'spec.forProvider.allocationMethod',
      message: expect.stringContaining('of allocationMethod. Did you mean Static?'),
    });
    expect((await only(load(child({ virtualNetworkNam: 'net' })), 'error unknown-field')).message).toContain(
      'virtualNetworkName?',
    );
    await only(
      loadServer(database({ sku: { tier: 'Basic', family: 'Gen5', capacty: 1 } })),
      'error unknown-field',
    );
    await only(
      loadServer(database({ sku: { tier: 'General Purpose', family: 'Gen5', capacity: 2 } })),
      'error bad-value',
    );
  });

  it('refuse by name what cannot be honoured', async () => {
    await only(load(aks({ publishConnectionDetailsTo: { name: 'x' } })), 'error unsupported-field');
    await only(
      load(child({ virtualNetworkNameSelector: { matchControllerRef: true } })),
      'error unsupported-field',
    );
  });
});

describe('a Crossplane server', () => {
  it('gets a SKU name, a generated password and a connection secret', async () => {
    const [db] = await resourcesOf(
      loadServer(database({}, { writeConnectionSecretToRef: { namespace: 'apps', name: 'db.main' } })),
    );
    expect(db).toMatchObject({
      body: {
        sku: { name: 'MO_Gen5_4' },
        properties: { administratorLoginPassword: { secret: 'shop-db-admin-password', generate: true } },
      },
      connectionSecret: 'apps-db-main',
    });
  });

  it.each(['Replica', 'GeoRestore', 'PointInTimeRestore'])(
    'gets no password in the mode %s',
    async (createMode) => {
      const sourceServerID = `${GROUP}/providers/Microsoft.DBforPostgreSQL/servers/source`;
      const [db] = await resourcesOf(
        loadServer(database({ createMode, sourceServerID, restorePointInTime: '2024-01-01T00:00:00Z' })),
      );
      expect(db.body.properties.sourceServerId).toBe(sourceServerID);
      expect(db.body.properties).not.toHaveProperty('administratorLoginPassword');
    },
  );

  it('is told when its TLS version is misspelt or has no effect', async () => {
    expect(
      (await only(loadServer(database({ minimalTlsVersion: 'TLS12' })), 'error bad-value')).message,
    ).toContain('TLS1_2');
    expect(
      codesOf(await loadServer(database({ minimalTlsVersion: 'TLS1_2', sslEnforcement: 'Disabled' }))),
    ).toEqual(['warning no-effect']);
  });
});

describe('a Crossplane cluster', () => {
  it('compares only what its author wrote, and is created with the rest', async () => {
    const vnetSubnetID = `${NETWORK}/virtualNetworks/net/subnets/app`;
    const resources = await resourcesOf(
      load(
        aks({ disableRBAC: true, vnetSubnetIDRef: { name: 'app' } }),
        child({ virtualNetworkName: 'net' }),
      ),
    );
    const { body, initial } = named(resources, 'aks');
    expect(body).toEqual({
      location: 'westeurope',
      properties: { kubernetesVersion: '1.36', enableRBAC: false },
    });
    expect(named(resources, 'agentpool').body).toEqual({
      properties: { vmSize: 'Standard_B2s', vnetSubnetID },
    });
    expect(initial).toEqual({
      identity: { type: 'SystemAssigned' },
      properties: {
        dnsPrefix: 'aks',
        networkProfile: { networkPlugin: 'azure' },
        agentPoolProfiles: [
          { name: 'agentpool', mode: 'System', count: 1, vmSize: 'Standard_B2s', vnetSubnetID },
        ],
      },
    });
  });

  it('leaves the network plugin to Azure without a subnet', async () => {
    expect(named(await resourcesOf(load(aks({}))), 'aks').initial.properties).not.toHaveProperty(
      'networkProfile',
    );
  });
});
