import { describe, expect, it } from 'vitest';
import { ASSOCIATION } from '../../src/manifest/dialects/association.ts';
import { mergeValues } from '../../src/manifest/assemble/merge.ts';
import { Report } from '../../src/manifest/diagnostics/report.ts';
import { Budget } from '../../src/manifest/source/budget.ts';
import { decode } from '../../src/manifest/source/decode.ts';
import { parseFile } from '../../src/manifest/source/parse.ts';
import { readFields } from '../../src/manifest/values/read.ts';
import { catalog } from '../support/catalog.ts';
import { load, manifest, named, NETWORK, only, resourcesOf } from './support.ts';

const NIC = `${NETWORK}/networkInterfaces/vm`;
const poolId = (name) => `${NETWORK}/loadBalancers/lb/backendAddressPools/${name}`;
const FIELDS = { networkInterfaceId: NIC, ipConfigurationName: 'main', backendAddressPoolId: poolId('web') };

const association = (fields = {}, rest = {}) => manifest(ASSOCIATION, 'link', { ...FIELDS, ...fields }, rest);
const upbound = (forProvider, { metadata, spec, group = 'network.azure.upbound.io' } = {}) => ({
  apiVersion: `${group}/v1beta1`,
  kind: ASSOCIATION,
  metadata: { name: 'link', ...metadata },
  spec: { forProvider, ...spec },
});
const nic = (name, rest = {}) =>
  manifest(
    'NetworkInterface',
    'vm',
    {
      properties: {
        ipConfigurations: [
          { name, properties: { subnet: { id: `${NETWORK}/virtualNetworks/net/subnets/app` } } },
        ],
      },
    },
    rest,
  );
const poolsOf = ({ body }) => body.properties.ipConfigurations[0].properties.loadBalancerBackendAddressPools;

describe('an association', () => {
  it('is only a part of a NIC that is not in Git', async () => {
    expect(await resourcesOf(load(association()))).toEqual([
      {
        id: NIC,
        kind: 'NetworkInterface',
        type: 'Microsoft.Network/networkInterfaces',
        apiVersion: catalog.find('NetworkInterface').apiVersion,
        body: {
          properties: {
            ipConfigurations: [
              { name: 'main', properties: { loadBalancerBackendAddressPools: [{ id: poolId('web') }] } },
            ],
          },
        },
        partial: true,
        anchors: ['properties.ipConfigurations[main]'],
        dependsOn: [],
        lifecycle: { deletion: 'delete', drift: 'correct' },
      },
    ]);
  });

  it('merges with others into a NIC in Git, each keeping its line', async () => {
    const second = association({
      networkInterfaceId: { ref: 'NetworkInterface/vm' },
      ipConfigurationName: 'MAIN',
      backendAddressPoolId: { ref: 'BackendAddressPool/api' },
    });
    const loading = load(association(), second, nic('main'), manifest('BackendAddressPool', 'lb/api'));
    const merged = named(await resourcesOf(loading), 'vm');
    expect(poolsOf(merged)).toEqual([{ id: poolId('web') }, { id: poolId('api') }]);
    expect(Object.keys(merged)).toEqual([
      'id',
      'kind',
      'type',
      'apiVersion',
      'body',
      'dependsOn',
      'lifecycle',
    ]);
    expect(merged.dependsOn).toEqual([poolId('api')]);
    const path = [
      'properties',
      'ipConfigurations',
      { entry: 'main' },
      'properties',
      'loadBalancerBackendAddressPools',
      { entry: poolId('api') },
    ];
    expect((await loading).locate(NIC, path)).toMatchObject({ line: 18, path: 'spec.backendAddressPoolId' });
  });

  it('keeps its anchor, with a warning, when the NIC in Git lacks that configuration', async () => {
    const loading = load(association(), nic('other'));
    await only(loading, 'warning missing-anchor');
    expect((await loading).resources[0].anchors).toEqual(['properties.ipConfigurations[main]']);
  });

  it('is refused when declared twice, incomplete, or pointing at the wrong kind', async () => {
    await only(load(association(), upbound(FIELDS)), 'error duplicate-resource');
    await only(load(association({ ipConfigurationName: undefined })), 'error missing-field');
    await only(load(association({ backendAddressPoolId: NIC })), 'error bad-id');
  });

  it('cannot write to a NIC that is only observed', async () => {
    await only(load(association(), nic('main', { lifecycle: { observe: true } })), 'error conflict');
  });
});

describe('an Upbound association', () => {
  const withName = (name) =>
    load(upbound(FIELDS, { metadata: { annotations: { 'crossplane.io/external-name': name } } }));

  it.each(['network.azure.upbound.io', 'network.azure.m.upbound.io'])(
    'of %s means what the native one does',
    async (group) => {
      expect(await resourcesOf(load(upbound(FIELDS, { group })))).toEqual(
        await resourcesOf(load(association())),
      );
    },
  );

  it('is made although its external name is no id', async () => {
    const loading = withName('vm-association');
    await only(loading, 'warning external-name');
    expect(poolsOf((await loading).resources[0])).toEqual([{ id: poolId('web') }]);
  });

  it('accepts an external name that agrees with the fields, and refuses one that contradicts them', async () => {
    expect(await resourcesOf(withName(`${NIC}/ipConfigurations/main|${poolId('WEB')}`))).toHaveLength(1);
    await only(withName(`${NIC}/ipConfigurations/main|${poolId('api')}`), 'error external-name');
  });

  it('finds its NIC by selector and an inline pool by name', async () => {
    const fields = {
      networkInterfaceIdSelector: { matchLabels: { role: 'web' } },
      backendAddressPoolIdRef: { name: 'web' },
      ipConfigurationName: 'main',
    };
    const balancer = manifest('LoadBalancer', 'lb', {
      properties: { backendAddressPools: [{ name: 'web' }] },
    });
    const resources = await resourcesOf(
      load(upbound(fields), nic('main', { metadata: { labels: { role: 'web' } } }), balancer),
    );
    expect(poolsOf(named(resources, 'vm'))).toEqual([{ id: poolId('web') }]);
  });

  it('honours management policies, or refuses them by name', async () => {
    const withPolicies = (managementPolicies) => load(upbound(FIELDS, { spec: { managementPolicies } }));
    expect((await resourcesOf(withPolicies(['Observe'])))[0].lifecycle.observe).toBe(true);
    expect((await resourcesOf(withPolicies(['Observe', 'Create', 'Update'])))[0].lifecycle.deletion).toBe(
      'orphan',
    );
    await only(withPolicies(['Observe', 'Delete']), 'error unsupported-field');
  });
});

it('two parts that contradict each other are an error that names both', () => {
  const [{ shape }, report] = [catalog.typeOf({ kind: 'LoadBalancer' }), new Report()];
  const part = (file, port) => {
    const text = `properties: { probes: [{ name: http, properties: { port: ${port} } }] }`;
    return readFields(parseFile(decode(file, Buffer.from(text)), new Budget()).documents[0].root, shape, {
      report,
    });
  };
  mergeValues(shape, [part('a.yaml', 80), part('b.yaml', 80), part('c.yaml', 81)], report);
  expect(report.problems).toMatchObject([
    { code: 'conflict', message: expect.stringMatching(/port.*a\.yaml:1.*c\.yaml:1/) },
  ]);
});
