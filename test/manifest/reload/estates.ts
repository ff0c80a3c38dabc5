import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { manifestsOf } from '../../../scripts/bench/resources.ts';
import { createEstate, filesFor } from '../../green-plan/estate.ts';
import { azureCluster } from '../cluster-api-support.ts';
import { address, cluster, manifest, NETWORK, network, pool, server, SETTINGS, subnet } from '../support.ts';
import * as upbound from '../upbound-support.ts';

// Each gives the files that stay as they are, documents to start with, and a way to draw one more.

const documentsIn = (text) => parseAllDocuments(text).flatMap((each) => each.toJS() ?? []);
const isSettings = (path) => path.endsWith('trueup.yaml');

function fromFiles(files, dice, path = '.') {
  const entries = Object.entries(files);
  const documents = entries.flatMap(([name, text]) => (isSettings(name) ? [] : documentsIn(text)));
  const fixed = Object.fromEntries(entries.filter(([name]) => isSettings(name)));
  return { path, fixed, documents, draw: () => dice.pick(documents) };
}

function example(name, dice, path) {
  const root = join(import.meta.dirname, '../../../examples', name);
  const paths = readdirSync(root, { recursive: true }).filter((each) => each.endsWith('.yaml'));
  return fromFiles(
    Object.fromEntries(paths.map((at) => [at, readFileSync(join(root, at), 'utf8')])),
    dice,
    path,
  );
}

/** Few names, so that documents often meet. */
const crowd =
  (makers, settings = SETTINGS) =>
  (dice) => {
    const tools = {
      ...dice,
      name: () => dice.pick(['a', 'b', 'c']),
      maybe: (value) => dice.pick([value, undefined]),
    };
    return {
      path: '.',
      fixed: { 'trueup.yaml': settings },
      documents: [],
      draw: () => dice.pick(makers)(tools),
    };
  };

const ref = (text, field) => ({ ref: text, field });
const x = (source) => `\${{ ${source} }}`;
const native = (kind, rest) => ({ apiVersion: 'trueup/v1', kind, ...rest });
const anywhere = ({ pick }) => ({ metadata: { resourceGroup: pick([undefined, undefined, 'a', 'b', 'A']) } });
const prefix = ({ between }) => ({ addressPrefix: `10.1.${between(0, 40)}.0/24` });
const route = (tools) => ({ properties: { ...prefix(tools), nextHopType: 'None' } });
const table = (t) => manifest('RouteTable', t.pick([t.name(), 'A']), {}, anywhere(t));
const group = (t) => manifest('ResourceGroup', t.pick(['a', 'b', 'A', 'shop']));

const REFERENCES = [
  group,
  table,
  (t) => network(t.name(), { subnets: t.maybe([{ name: t.name(), properties: prefix(t) }]) }, anywhere(t)),
  (t) => network(t.name(), {}, { lifecycle: { ignore: [`properties.subnets[${t.name()}]`] } }),
  (t) =>
    subnet(
      `${t.name()}/${t.name()}`,
      { ...prefix(t), routeTable: ref(`RouteTable/${t.name()}`) },
      anywhere(t),
    ),
  (t) =>
    subnet(`${t.name()}/${t.name()}`, {
      ...prefix(t),
      routeTable: { id: `${NETWORK}/routeTables/${t.name()}` },
    }),
  (t) => manifest('Route', `${t.name()}/${t.name()}`, route(t), anywhere(t)),
  (t) => manifest('RouteTable', t.name(), {}, { dependsOn: [`${NETWORK}/routeTables/${t.name()}`] }),
  (t) => manifest('RouteTable', t.name(), {}, { dependsOn: [`VirtualNetwork/${t.name()}/${t.name()}`] }),
  (t) => address(t.name(), { dnsSettings: { domainNameLabel: `shop-${t.name()}` } }, anywhere(t)),
];

const pools = (t) => `${NETWORK}/loadBalancers/lb/backendAddressPools/${t.name()}`;
const inSubnet = (t) => `${NETWORK}/virtualNetworks/a/subnets/${t.name()}`;
const principalOf = (t) => ref(`UserAssignedIdentity/app-${t.name()}`, 'properties.principalId');
const SHARING = [
  (t) => subnet(`a/${t.name()}`, prefix(t)),
  (t) =>
    manifest('NetworkInterface', t.name(), {
      properties: { ipConfigurations: [{ name: t.name(), properties: { subnet: { id: inSubnet(t) } } }] },
    }),
  (t) =>
    manifest('NetworkInterfaceBackendAddressPoolAssociation', 'link', {
      networkInterfaceId: `${NETWORK}/networkInterfaces/${t.name()}`,
      ipConfigurationName: t.name(),
      backendAddressPoolId: pools(t),
    }),
  (t) =>
    server(
      `db-${t.name()}`,
      { administratorLoginPassword: { secret: t.name(), generate: t.chance(0.5) } },
      { connectionSecret: t.maybe(t.name()) },
    ),
  (t) => cluster(`aks-${t.name()}`, { agentPoolProfiles: [pool({ vnetSubnetID: inSubnet(t) })] }),
  (t) =>
    manifest('AgentPool', `aks-${t.name()}/${t.name()}`, {
      properties: pool({ name: undefined, mode: 'User' }),
    }),
  (t) => manifest('UserAssignedIdentity', `app-${t.name()}`),
  (t) =>
    manifest('RoleDefinition', `role-${t.name()}`, {
      properties: { permissions: [{ actions: ['*/read'] }] },
    }),
  (t) =>
    manifest(
      'RoleAssignment',
      t.name(),
      {
        properties: {
          roleDefinitionId: { role: t.pick(['Owner', `role-${t.name()}`]) },
          principalId: t.pick([principalOf(t), '11111111-1111-1111-1111-111111111111']),
        },
      },
      { metadata: { scope: t.maybe(ref(`Subnet/${t.name()}`)) } },
    ),
];

const moduleOf = (t, resources) =>
  native('Module', {
    metadata: { name: t.name() },
    spec: { inputs: { name: { type: 'string' } }, resources },
  });
const instance = (t, name) => native('ModuleInstance', { spec: { module: t.name(), inputs: { name } } });
const MODULES = [
  group,
  table,
  (t) =>
    moduleOf(t, [manifest('RouteTable', x('inputs.name'), { etag: t.maybe('1'), tags: { a: t.name() } })]),
  (t) => moduleOf(t, [network(x('inputs.name')), instance(t, x('inputs.name'))]),
  (t) =>
    moduleOf(t, [
      manifest('Route', `${x('inputs.name')}/r`, route(t), { lifecycle: { deletion: x('"orphan"') } }),
    ]),
  (t) => instance(t, `${t.name()}${t.pick(['', 1, 2])}`),
  (t) => ({ ...instance(t, x('each.value')), forEach: x('vars.names') }),
  (t) =>
    manifest('RouteTable', t.name(), {
      tags: t.maybe(x('vars.tags')),
      properties: t.maybe(x('vars.readOnly')),
    }),
  (t) =>
    native('Patch', {
      target: `RouteTable/${t.name()}`,
      spec: { tags: { [t.name()]: t.pick(['a', 'b', null]) } },
    }),
  (t) =>
    native('Patch', {
      target: `RouteTable/${t.name()}`,
      spec: { properties: { routes: [{ name: t.name(), ...route(t) }] } },
    }),
  (t) => manifest('Route', `${t.name()}/${t.name()}`, route(t)),
];
const VARIABLES = 'variables: { names: [x, y], tags: { a: b }, readOnly: { provisioningState: a } }';

const labelled = (t) => ({
  metadata: { labels: { tier: t.name() } },
  externalName: t.maybe(`in-azure-${t.name()}`),
});
const operator = (service, kind, name, spec, metadata) => ({
  apiVersion: `${service}.azure.com/v1api20240301`,
  kind,
  metadata: { name, ...metadata },
  spec,
});
const CROSSPLANE = [
  (t) => network(t.name()),
  (t) => upbound.vnet(t.name(), {}, labelled(t)),
  (t) =>
    upbound.subnet(t.name(), {
      virtualNetworkNameRef: { name: t.name() },
      addressPrefixes: [prefix(t).addressPrefix],
    }),
  (t) =>
    upbound.subnet(t.name(), {
      virtualNetworkNameRef: undefined,
      virtualNetworkNameSelector: { matchLabels: { tier: t.name() }, matchControllerRef: t.chance(0.5) },
    }),
  (t) => upbound.publicIp(t.name(), {}, { providerConfigRef: { name: t.pick(['default', 'other']) } }),
  (t) => ({
    apiVersion: 'azure.upbound.io/v1beta1',
    kind: 'ProviderConfig',
    metadata: { name: t.pick(['default', 'other']) },
    spec: { subscriptionID: `${t.between(1, 2)}1111111-1111-1111-1111-111111111111` },
  }),
];

const config = (t) => ({ name: 'ids', key: t.name() });
const skipped = { annotations: { 'serviceoperator.azure.com/reconcile-policy': 'skip' } };
const OPERATORS = [
  group,
  (t) =>
    operator('resources', 'ResourceGroup', t.name(), { location: 'westeurope', azureName: t.maybe('shop') }),
  (t) => operator('network', 'RouteTable', t.name(), { owner: { name: t.name() } }),
  (t) =>
    operator('network', 'RouteTablesRoute', t.name(), { owner: { name: t.name() }, ...route(t).properties }),
  (t) =>
    operator('managedidentity', 'UserAssignedIdentity', `app-${t.name()}`, {
      owner: { name: t.name() },
      operatorSpec: { configMaps: { principalId: config(t) } },
    }),
  (t) =>
    operator('authorization', 'RoleAssignment', t.name(), {
      owner: { group: 'resources.azure.com', kind: 'ResourceGroup', name: t.name() },
      principalIdFromConfig: config(t),
      roleDefinitionReference: { wellKnownName: 'Reader' },
    }),
  (t) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default', ...t.maybe(skipped) } }),
  (t) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'ids' },
    data: { [t.name()]: '11111111-1111-1111-1111-111111111111' },
  }),
  (t) => azureCluster({ resourceGroup: t.name() }, { name: `cluster-${t.name()}` }),
];

export const ESTATES = {
  'references and children': crowd(REFERENCES),
  'parts, secrets and roles': crowd(SHARING),
  'modules and patches': crowd(MODULES, SETTINGS + VARIABLES),
  Crossplane: crowd(CROSSPLANE),
  'the operators': crowd(OPERATORS),
  'the shop': (dice) => example('shop', dice),
  'the platform': (dice) => example('platform', dice),
  'every kind': (dice) => example('everything', dice),
  'an environment': (dice) => example('environments', dice, 'prod'),
  'the benchmark': (dice) => fromFiles(manifestsOf(3), dice),
  'green plans': (dice) => fromFiles(filesFor(createEstate(dice)), dice),
};
