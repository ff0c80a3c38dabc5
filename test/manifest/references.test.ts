import { describe, expect, it } from 'vitest';
import {
  address,
  codesOf,
  GROUP,
  load,
  loadFiles,
  manifest,
  named,
  network,
  NETWORK,
  only,
  resourcesOf,
  server,
  subnet,
  SUBSCRIPTION,
  yaml,
} from './support.ts';

const table = (name, resourceGroup, rest = {}) =>
  manifest('RouteTable', name, {}, { metadata: { resourceGroup }, ...rest });
const routedBy = (routeTable) => subnet('net/app', { routeTable });
const TABLE = `${NETWORK}/routeTables/rt`;

describe('a reference', () => {
  it.each([
    { id: { ref: 'RouteTable/rt' } },
    { ref: 'RouteTable/rt' },
    { ref: 'RouteTable/shop/RT' },
    { id: TABLE },
  ])('written %j is an id and a dependency', async (reference) => {
    const resources = await resourcesOf(load(routedBy(reference), table('rt')));
    expect(resources.map(({ kind }) => kind)).toEqual(['RouteTable', 'Subnet']);
    expect(resources[1]).toMatchObject({
      body: { properties: { routeTable: { id: TABLE } } },
      dependsOn: [TABLE],
    });
  });

  it('orders by a literal id in any case, and may name something outside Git', async () => {
    expect(
      named(await resourcesOf(load(routedBy({ id: TABLE.toUpperCase() }), table('rt'))), 'app').dependsOn,
    ).toEqual([TABLE]);
    expect(named(await resourcesOf(load(routedBy({ id: TABLE }))), 'app').dependsOn).toEqual([]);
  });

  it('prefers the same resource group', async () => {
    const resources = await resourcesOf(
      load(routedBy({ ref: 'RouteTable/rt' }), table('rt', 'other'), table('rt')),
    );
    expect(named(resources, 'app').dependsOn).toEqual([TABLE]);
  });

  it('lists the candidates when it is ambiguous', async () => {
    const error = await only(
      load(routedBy({ ref: 'RouteTable/rt' }), table('rt', 'a'), table('rt', 'b')),
      'error ambiguous-reference',
    );
    expect(error.message).toContain('RouteTable/a/rt, RouteTable/b/rt');
  });

  it.each(['Subnet/two/app', 'Subnet/shop/two/app'])('tells children apart as %s', async (ref) => {
    const resources = await resourcesOf(
      load(subnet('one/app'), subnet('two/app'), table('rt', 'shop', { dependsOn: [ref] })),
    );
    expect(named(resources, 'rt').dependsOn).toEqual([`${NETWORK}/virtualNetworks/two/subnets/app`]);
  });

  it('suggests the name or kind that was meant', async () => {
    const withRef = (ref) => load(routedBy({ ref }), table('egress'));
    expect((await only(withRef('RouteTable/egres'), 'error unresolved-reference')).message).toContain(
      'Did you mean RouteTable/egress?',
    );
    expect((await only(withRef('RouteTabel/egress'), 'error bad-reference')).message).toContain(
      'Did you mean RouteTable?',
    );
  });

  it('may point below the resource itself, which is no dependency', async () => {
    const rule = { name: 'r', properties: { probe: { ref: 'LoadBalancer/lb', child: 'probes/http' } } };
    const { resources } = await load(
      manifest('LoadBalancer', 'lb', { properties: { loadBalancingRules: [rule] } }),
    );
    expect(resources[0].body.properties.loadBalancingRules[0].properties.probe).toEqual({
      id: `${NETWORK}/loadBalancers/lb/probes/http`,
    });
    expect(resources[0].dependsOn).toEqual([]);
  });

  it('cannot climb out through child', async () => {
    await only(
      load(routedBy({ ref: 'RouteTable/rt', child: '../other' }), table('rt')),
      'error bad-reference',
    );
  });

  it('is only text when it is an id in a tag, or a tag named ref', async () => {
    const tags = { ref: 'RouteTable/rt', source: TABLE };
    const resources = await resourcesOf(load(manifest('NetworkSecurityGroup', 'nsg', { tags }), table('rt')));
    expect(named(resources, 'nsg')).toMatchObject({ body: { tags }, dependsOn: [] });
  });

  it('causes no second error when its target cannot be read', async () => {
    for (const broken of [
      yaml(table('rt')).replace('RouteTable', 'RouteTabel'),
      `${yaml(table('rt'))}  - [`,
    ]) {
      const { diagnostics } = await loadFiles({
        'a.yaml': yaml(routedBy({ ref: 'RouteTable/rt' })),
        'b.yaml': broken,
      });
      expect(diagnostics.map(({ file }) => file)).toEqual(['b.yaml']);
    }
  });
});

describe('a lookup', () => {
  const record = (ipv4Address) =>
    manifest('PrivateDnsARecord', 'shop.internal/www', {
      properties: { ttl: 60, aRecords: [{ ipv4Address }] },
    });

  it('names its target by id and comes after it', async () => {
    const id = `${NETWORK}/publicIPAddresses/ip`;
    const resources = await resourcesOf(
      load(record({ ref: 'PublicIPAddress/ip', field: 'properties.ipAddress' }), address('ip')),
    );
    expect(named(resources, 'www')).toMatchObject({
      body: { properties: { aRecords: [{ ipv4Address: { ref: id, field: 'properties.ipAddress' } }] } },
      dependsOn: [id],
    });
  });

  it('may stand for a list', async () => {
    const prefixes = { ref: 'VirtualNetwork/net', field: 'properties.addressSpace.addressPrefixes' };
    const resources = await resourcesOf(
      load(network('net'), manifest('Subnet', 'net/all', { properties: { addressPrefixes: prefixes } })),
    );
    expect(named(resources, 'all').body.properties.addressPrefixes.field).toBe(prefixes.field);
  });

  it.each([
    ['properties.fullyQualifiedDomainNme', 'Did you mean fullyQualifiedDomainName?'],
    ['properties.administratorLoginPassword', 'never read back'],
    ['properties.storage', 'further fields'],
    ['properties.storage.storageSizeGB', 'of type number'],
  ])('cannot read %s', async (field, reason) => {
    const loading = load(record({ ref: 'PostgreSQLFlexibleServer/shop-db', field }), server('shop-db'));
    expect((await only(loading, 'error bad-reference')).message).toContain(reason);
  });

  it('cannot read the resource that it is part of', async () => {
    await only(
      load(
        address('ip', {
          dnsSettings: { reverseFqdn: { ref: 'PublicIPAddress/ip', field: 'properties.ipAddress' } },
        }),
      ),
      'error cycle',
    );
  });
});

describe('the desired state', () => {
  it('puts a resource after its nearest container in Git', async () => {
    const group = manifest('ResourceGroup', 'shop');
    expect(named(await resourcesOf(load(subnet('net/app'), group)), 'app').dependsOn).toEqual([GROUP]);
    expect(named(await resourcesOf(load(subnet('net/app'), network('net'), group)), 'app').dependsOn).toEqual(
      [`${NETWORK}/virtualNetworks/net`],
    );
  });

  it('reports a cycle once, at a line that makes it', async () => {
    const error = await only(
      load(
        table('a', 'shop', { dependsOn: ['RouteTable/b'] }),
        table('b', 'shop', { dependsOn: ['RouteTable/a'] }),
      ),
      'error cycle',
    );
    expect(error).toMatchObject({
      path: 'dependsOn[0]',
      message: expect.stringContaining('RouteTable/a → RouteTable/b → RouteTable/a'),
    });
  });

  it('refuses one id declared twice, naming both files', async () => {
    const loading = loadFiles({ 'a.yaml': yaml(table('rt')), 'b/c.yaml': yaml(table('RT', 'SHOP')) });
    expect((await only(loading, 'error duplicate-resource')).message).toMatch(/a\.yaml:4.*b\/c\.yaml:4/);
  });

  it('is the same however the files are named and arranged', async () => {
    const documents = [network('net'), routedBy({ ref: 'RouteTable/rt' }), table('rt'), address('ip')];
    const scattered = Object.fromEntries(documents.map((each, at) => [`${9 - at}/x.yml`, yaml(each)]));
    expect(await resourcesOf(loadFiles(scattered))).toEqual(await resourcesOf(load(...documents)));
  });

  it('takes the subscription from the manifest, then trueup.yaml, then the caller', async () => {
    const idWith = async (subscription, defaults, options) => {
      const files = {
        'trueup.yaml': yaml({ defaults }),
        'a.yaml': yaml(
          manifest('ResourceGroup', 'g', { location: 'uksouth' }, { metadata: { subscription } }),
        ),
      };
      return (await resourcesOf(loadFiles(files, options)))[0].id.replace('/resourceGroups/g', '');
    };
    expect(await idWith('a', { subscription: 'b' }, { subscription: 'c' })).toBe('/subscriptions/a');
    expect(await idWith(undefined, { subscription: 'b' }, { subscription: 'c' })).toBe('/subscriptions/b');
    expect(await idWith(undefined, {}, { subscription: 'c' })).toBe('/subscriptions/c');
    expect(await idWith(undefined, {}, {})).toBe(SUBSCRIPTION);
  });

  it('reports every independent mistake at once, in reading order', async () => {
    const desired = await loadFiles({
      'b.yaml': yaml(address('ip', { idleTimeoutInMinutes: 'long', publicIPAddressVersion: 'IP-v4' })),
      'a.yaml': yaml(
        network('net'),
        subnet('net/app', { addressPrefix: '192.168.0.0/24' }),
        manifest('Subnett', 'x'),
      ),
    });
    expect(codesOf(desired)).toEqual([
      'error subnet-outside-network',
      'error unknown-kind',
      'error wrong-type',
      'error bad-value',
    ]);
  });

  it('traces a path in a body to its line, or to the nearest one above it', async () => {
    const probes = ['http', 'https'].map((name) => ({ name, properties: { protocol: 'Tcp', port: 80 } }));
    const { locate, explain } = await load(manifest('LoadBalancer', 'lb', { properties: { probes } }));
    const id = `${NETWORK}/loadBalancers/LB`;
    const probe = ['properties', 'probes', { entry: 'HTTPS' }];
    expect(locate(id, [])).toEqual({ file: 'a.yaml', line: 4, column: 3, path: 'metadata.name' });
    expect(locate(id, [...probe, 'properties', 'port'])).toMatchObject({
      line: 15,
      path: 'spec.properties.probes[1].properties.port',
    });
    expect(locate(id, [...probe, 'properties', 'requestPath']).path).toBe(
      'spec.properties.probes[1].properties',
    );
    expect(locate(id, ['location'])).toMatchObject({ file: 'trueup.yaml', path: 'defaults.location' });
    expect(explain([{ id, path: probe, severity: 'error', code: 'x', message: 'y' }])[0]).toMatchObject({
      code: 'x',
      line: 12,
      frame: { firstLine: 10 },
    });
  });

  it('loads 11,000 resources in one long chain', async () => {
    const text = Array.from({ length: 11_000 }, (_, at) =>
      JSON.stringify(table(`rt${at}`, 'shop', { dependsOn: at > 0 ? [`RouteTable/rt${at - 1}`] : [] })),
    );
    const resources = await resourcesOf(loadFiles({ 'a.yaml': text.reverse().join('\n---\n') }));
    expect(resources).toHaveLength(11_000);
    expect(resources.at(-1).id).toBe(`${NETWORK}/routeTables/rt10999`);
  });
});
