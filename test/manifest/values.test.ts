import { describe, expect, it } from 'vitest';
import {
  address,
  cluster,
  codesOf,
  load,
  loadFiles,
  manifest,
  named,
  network,
  NETWORK,
  only,
  pool,
  resourcesOf,
  server,
  subnet,
  yaml,
} from './support.ts';

/** Loads a manifest whose `RAW` is replaced by source text. */
const withSource = (document, source) => loadFiles({ 'a.yaml': yaml(document).replace('RAW', () => source) });
const propertiesOf = async (loading, name) => named(await resourcesOf(loading), name).body.properties;

describe('a scalar takes its type from the schema', () => {
  it('keeps the zero of version 1.30', async () => {
    const { resources } = await withSource(cluster('aks', { kubernetesVersion: 'RAW' }), '1.30');
    expect(named(resources, 'aks').body.properties.kubernetesVersion).toBe('1.30');
  });

  it('reads zones as text', async () => {
    const [ip] = await resourcesOf(load(manifest('PublicIPAddress', 'ip', { zones: [1, 2] })));
    expect(ip.body.zones).toEqual(['1', '2']);
  });

  it.each(['off', 'no', 'true', '010', '1e3'])('keeps the parameter value %s as written', async (text) => {
    const parameter = manifest('PostgreSQLFlexibleServerConfiguration', 'db/jit', {
      properties: { value: 'RAW' },
    });
    expect(await propertiesOf(withSource(parameter, text), 'jit')).toEqual({ value: text });
  });

  it.each(['3', '3.0', '3.00', '"3"'])('reads the count %s as one number', async (text) => {
    const loading = withSource(cluster('aks', { agentPoolProfiles: [pool({ count: 'RAW' })] }), text);
    expect((await propertiesOf(loading, 'system')).count).toBe(3);
  });

  it.each(['1.5', 'three', '1,000', '.nan', '1e400'])('refuses the count %s', async (text) => {
    const loading = withSource(cluster('aks', { agentPoolProfiles: [pool({ count: 'RAW' })] }), text);
    expect((await only(loading, 'error wrong-type')).path).toBe('spec.properties.agentPoolProfiles[0].count');
  });

  it('sends a price unrounded', async () => {
    const spot = {
      mode: 'User',
      count: 1,
      vmSize: 'Standard_D4ds_v5',
      scaleSetPriority: 'Spot',
      spotMaxPrice: 0.43,
    };
    const loading = load(manifest('AgentPool', 'aks/spot', { properties: spot }));
    expect((await propertiesOf(loading, 'spot')).spotMaxPrice).toBe(0.43);
  });

  it.each([
    ['True', true],
    ['yes', true],
    ['"false"', false],
    ['off', false],
  ])('reads the flag %s', async (text, value) => {
    const loading = withSource(network('net', { enableDdosProtection: 'RAW' }), text);
    expect((await propertiesOf(loading, 'net')).enableDdosProtection).toBe(value);
  });

  it('refuses a single value where a list belongs', async () => {
    const loading = load(network('net', { addressSpace: { addressPrefixes: '10.1.0.0/16' } }));
    expect((await only(loading, 'error wrong-type')).message).toContain('takes a list');
  });

  it('refuses typographic quotes and a region that cannot be one', async () => {
    await only(
      withSource(address('ip', { dnsSettings: { reverseFqdn: 'RAW' } }), '“a.example”'),
      'error bad-value',
    );
    await only(load(manifest('RouteTable', 'rt', { location: 'westeurope.' })), 'error bad-value');
  });
});

describe('what is left out', () => {
  it('leaves out null, "" and what asks Azure to choose, and adds no default', async () => {
    const profile = { networkPlugin: 'azure', podCidr: '', serviceCidr: null };
    const resources = await resourcesOf(
      load(cluster('aks', { networkProfile: profile, agentPoolProfiles: [pool({ osDiskSizeGB: 0 })] })),
    );
    expect(named(resources, 'aks').body.properties.networkProfile).toEqual({ networkPlugin: 'azure' });
    expect(named(resources, 'system').body.properties).toEqual({
      mode: 'System',
      count: 2,
      vmSize: 'Standard_D4ds_v5',
    });
  });

  it('keeps an empty tag and an empty list', async () => {
    const spec = { tags: { empty: '' }, properties: { ipTags: [] } };
    const [ip] = await resourcesOf(load(manifest('PublicIPAddress', 'ip', spec)));
    expect(ip.body).toEqual({ ...spec, location: 'westeurope' });
  });

  it('drops read-only fields with a warning each, so that JSON from the portal works', async () => {
    const spec = {
      id: `${NETWORK}/routeTables/rt`,
      name: 'rt',
      type: 'x',
      etag: 'W/"1"',
      systemData: {},
      properties: { provisioningState: 'Succeeded' },
    };
    const desired = await load(manifest('RouteTable', 'rt', spec));
    expect(codesOf(desired)).toEqual(Array(6).fill('warning read-only'));
    expect(desired.resources[0].body).toEqual({ location: 'westeurope', properties: {} });
  });

  it('drops a field that Azure has dropped', async () => {
    const loading = load(cluster('aks', { networkProfile: { dockerBridgeCidr: '172.17.0.1/16' } }));
    await only(loading, 'warning dropped-field');
    expect(named((await loading).resources, 'aks').body.properties.networkProfile).toEqual({});
  });

  it("drops a child's needless location", async () => {
    const child = subnet('net/app');
    await only(load({ ...child, spec: { ...child.spec, location: 'westeurope' } }), 'warning no-effect');
  });

  it('reduces an expanded reference to its id, with one warning', async () => {
    const id = `${NETWORK}/routeTables/rt`;
    const loading = load(
      subnet('net/app', { routeTable: { id, location: 'westeurope', properties: { routes: [] } } }),
    );
    await only(loading, 'warning no-effect');
    expect((await loading).resources[0].body.properties.routeTable).toEqual({ id });
  });
});

describe('enums', () => {
  const withTls = (minimalTlsVersion, sslEnforcement = 'Enabled') =>
    load(
      manifest(
        'PostgreSQLServer',
        'old-db',
        { properties: { minimalTlsVersion, sslEnforcement } },
        { lifecycle: { observe: true } },
      ),
    );
  const problemsOf = async (loading) => (await loading).diagnostics.filter(({ code }) => code !== 'retired');

  it('keeps the case that was written', async () => {
    const loading = load(address('ip', { publicIPAllocationMethod: 'STATIC' }));
    expect((await propertiesOf(loading, 'ip')).publicIPAllocationMethod).toBe('STATIC');
  });

  it.each(['TLS12', 'TLS1.2', 'tls 1-2', 'TSL1_2'])('refuses %s and suggests TLS1_2', async (text) => {
    expect(await problemsOf(withTls(text))).toMatchObject([
      { severity: 'error', message: expect.stringContaining('Did you mean TLS1_2?') },
    ]);
  });

  it('only warns of a value that may be new', async () => {
    expect(await problemsOf(withTls('TLS1_3'))).toMatchObject([
      { severity: 'warning', code: 'unknown-value' },
    ]);
    await only(load(server('shop-db', { version: 19 })), 'warning unknown-value');
  });

  it('refuses any other value of a closed enum', async () => {
    expect(await problemsOf(withTls(null, 'Required'))).toMatchObject([
      { severity: 'error', code: 'bad-value' },
    ]);
  });
});

describe('fields', () => {
  it('suggests the field that was meant, at its line, with a frame and no follow-on error', async () => {
    const error = await only(
      load(manifest('Subnet', 'net/app', { properties: { adressPrefix: '10.1.1.0/24' } })),
      'error unknown-field',
    );
    expect(error).toMatchObject({ file: 'a.yaml', line: 8, column: 5, path: 'spec.properties.adressPrefix' });
    expect(error.message).toContain('Did you mean addressPrefix?');
    expect(error.frame.lines[error.line - error.frame.firstLine]).toBe('    adressPrefix: 10.1.1.0/24');
  });

  it('says where a misplaced field belongs', async () => {
    const error = await only(
      load(manifest('Subnet', 'net/app', { addressPrefix: '10.1.1.0/24' })),
      'error unknown-field',
    );
    expect(error.message).toContain('Did you mean properties.addressPrefix?');
  });

  it('treats __proto__ and constructor as keys like any other', async () => {
    const tagged = await resourcesOf(
      withSource(manifest('RouteTable', 'rt', { tags: 'RAW' }), '{ __proto__: a, constructor: b }'),
    );
    expect(JSON.stringify(tagged[0].body.tags)).toBe('{"__proto__":"a","constructor":"b"}');
    await only(
      withSource(manifest('RouteTable', 'rt', { properties: 'RAW' }), '{ __proto__: { x: 1 } }'),
      'error unknown-field',
    );
    await only(load(manifest('constructor', 'x')), 'error unknown-kind');
  });

  it('refuses a missing required field, but only warns where Azure may fill it in', async () => {
    const rule = manifest('PostgreSQLFlexibleServerFirewallRule', 'db/office', {
      properties: { startIpAddress: '203.0.113.1' },
    });
    expect((await only(load(rule), 'error missing-field')).message).toContain('endIpAddress');
    await only(load(cluster('aks', { workloadAutoScalerProfile: { keda: {} } })), 'warning missing-field');
  });

  it('refuses two entries of one name, and two tags that differ only in case', async () => {
    const probes = [80, 81].map((port) => ({ name: 'http', properties: { protocol: 'Tcp', port } }));
    await only(load(manifest('LoadBalancer', 'lb', { properties: { probes } })), 'error duplicate-entry');
    await only(load(manifest('RouteTable', 'rt', { tags: { env: 'a', Env: 'b' } })), 'error duplicate-key');
  });
});

describe('ids and names', () => {
  const id = `${NETWORK}/routeTables/rt`;
  const withId = (source) => withSource(subnet('net/app', { routeTable: { id: 'RAW' } }), source);

  it('trims an id under a block scalar', async () => {
    expect((await propertiesOf(withId(`>\n        ${id}`), 'app')).routeTable).toEqual({ id });
  });

  it.each([`>\n        ${NETWORK}\n        /routeTables/rt`, `${id}/../x`, `${id}?a=b`, 'rt'])(
    'refuses the id %j',
    async (text) => {
      await only(withId(text), 'error bad-id');
    },
  );

  it.each(['a/b', 'a\\b', 'a?b', 'a#b', 'a%2Fb', '..', '.', 'a b', 'a\nb', 'a\u200Bb', 'a\u0007b'])(
    'lets no name smuggle %j into an id',
    async (text) => {
      const documents = [
        ...['name', 'parent', 'resourceGroup', 'subscription'].map((key) =>
          subnet('net/app', {}, { metadata: { [key]: text } }),
        ),
        network('net', { subnets: [{ name: text }] }),
      ];
      for (const document of documents) await only(load(document), 'error bad-name');
    },
  );

  it('asks for a parent, a group and a location where there is none', async () => {
    expect((await only(load(subnet('app')), 'error missing-field')).message).toContain('metadata.parent');
    const without = (settings) =>
      only(loadFiles({ 'trueup.yaml': settings, 'a.yaml': yaml(network('net')) }), 'error missing-field');
    expect((await without('defaults: { location: westeurope }')).message).toContain('resourceGroup');
    expect((await without('defaults: { resourceGroup: shop }')).message).toContain('location');
  });
});
