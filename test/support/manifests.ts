import { stringify } from 'yaml';
import { idInGroup } from '../../src/core/id.ts';
import { catalog } from './catalog.ts';

export const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';

/** `name` is `app`, or `parent/app` for a child. */
export function manifest(kind, name, spec = {}, rest = {}) {
  const [own, parent] = name.split('/').reverse();
  return { apiVersion: 'trueup/v1', kind, metadata: { name: own, parent }, spec, ...rest };
}

export function idOf(kind, name, resourceGroup = 'rg') {
  const { type } = catalog.typeOf({ kind });
  return idInGroup(SUBSCRIPTION, kind === 'ResourceGroup' ? name : resourceGroup, type, name.split('/'));
}

/** The files of a repository that holds these manifests, in the group `rg`. */
export function filesOf(manifests, settings = {}) {
  return {
    'trueup.yaml': stringify({ defaults: { resourceGroup: 'rg', location: 'uksouth' }, ...settings }),
    'manifests.yaml': manifests
      .map((document) => stringify(document, { aliasDuplicateObjects: false }))
      .join('---\n'),
  };
}

const withProperties =
  (kind, base, outer = {}) =>
  (name, { tags, sku, ...properties } = {}, rest = {}) =>
    manifest(
      kind,
      name,
      { ...outer, tags, ...(sku && { sku }), properties: { ...base, ...properties } },
      rest,
    );

export const ref = (target) => ({ ref: target });
export const group = (tags, rest) => manifest('ResourceGroup', 'rg', { tags }, rest);
export const vnet = withProperties('VirtualNetwork', { addressSpace: { addressPrefixes: ['10.1.0.0/16'] } });
export const subnet = (name, addressPrefix, properties, rest) =>
  withProperties('Subnet', { addressPrefix })(name, properties, rest);
export const nsg = withProperties('NetworkSecurityGroup', {});
export const publicIp = withProperties(
  'PublicIPAddress',
  { publicIPAllocationMethod: 'Static' },
  { sku: { name: 'Standard' } },
);

export const ruleProperties = (priority, more) => ({
  priority,
  direction: 'Inbound',
  access: 'Allow',
  protocol: 'Tcp',
  sourceAddressPrefix: '10.0.0.0/8',
  sourcePortRange: '*',
  destinationAddressPrefix: '*',
  destinationPortRange: '443',
  ...more,
});
export const rule = (name, priority, more, rest) =>
  manifest('SecurityRule', name, { properties: ruleProperties(priority, more) }, rest);

export const server = withProperties(
  'PostgreSQLFlexibleServer',
  {
    version: '16',
    administratorLogin: 'keeper',
    administratorLoginPassword: { secret: 'db-password', generate: true },
    storage: { storageSizeGB: 64 },
  },
  { sku: { name: 'Standard_D2ds_v5', tier: 'GeneralPurpose' } },
);
export const database = withProperties('PostgreSQLFlexibleServerDatabase', {});
export const parameter = (name, value) =>
  manifest('PostgreSQLFlexibleServerConfiguration', name, { properties: { value } });

export const systemPool = { name: 'system', mode: 'System', vmSize: 'Standard_D4ds_v5', count: 1 };
export const cluster = withProperties(
  'ManagedCluster',
  { kubernetesVersion: '1.35', dnsPrefix: 'aks', agentPoolProfiles: [systemPool] },
  { identity: { type: 'SystemAssigned' } },
);
export const pool = withProperties('AgentPool', { mode: 'User', vmSize: 'Standard_D4ds_v5', count: 1 });
