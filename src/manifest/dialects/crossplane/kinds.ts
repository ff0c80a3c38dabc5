import { READ, under, type FieldTable } from '../field-table.ts';
import { linkFields } from '../managed-resource.ts';
import { completeCluster } from './cluster.ts';
import type { CrossplaneKind } from './translate.ts';
import { completeServer } from './server.ts';

/** Fields that keep their name, in the body's object at `target`. */
const into = (target: string, ...names: readonly string[]): FieldTable =>
  Object.fromEntries(names.map((name) => [name, target === '' ? name : `${target}.${name}`]));

const NETWORK = 'network.azure.crossplane.io/v1alpha3';
const DATABASE = 'database.azure.crossplane.io/v1beta1';
const DATABASE_ALPHA = 'database.azure.crossplane.io/v1alpha3';

export const CROSSPLANE_KINDS: Readonly<Record<string, CrossplaneKind>> = {
  ResourceGroup: {
    apiVersion: 'azure.crossplane.io/v1alpha3',
    declares: 'ResourceGroup',
    parameters: 'spec',
    fields: into('', 'location'),
  },
  VirtualNetwork: {
    apiVersion: NETWORK,
    declares: 'VirtualNetwork',
    parameters: 'spec',
    fields: {
      ...into('', 'location', 'tags'),
      ...under(
        'properties',
        into('properties', 'addressSpace.addressPrefixes', 'enableDdosProtection', 'enableVmProtection'),
      ),
    },
  },
  Subnet: {
    apiVersion: NETWORK,
    declares: 'Subnet',
    parameters: 'spec',
    parent: 'virtualNetworkName',
    fields: under('properties', into('properties', 'addressPrefix', 'serviceEndpoints')),
  },
  PublicIPAddress: {
    apiVersion: NETWORK,
    declares: 'PublicIPAddress',
    parameters: 'spec.forProvider',
    fields: {
      ...into('', 'location', 'tags', 'sku.name'),
      ...into('properties', 'ipTags', 'dnsSettings.domainNameLabel', 'dnsSettings.reverseFqdn'),
      allocationMethod: 'properties.publicIPAllocationMethod',
      version: 'properties.publicIPAddressVersion',
      publicIPPrefixID: 'properties.publicIPPrefix.id',
      tcpIdleTimeoutInMinutes: 'properties.idleTimeoutInMinutes',
    },
  },
  AKSCluster: {
    apiVersion: 'compute.azure.crossplane.io/v1alpha3',
    declares: 'ManagedCluster',
    parameters: 'spec',
    fields: {
      location: 'location',
      version: 'properties.kubernetesVersion',
      dnsNamePrefix: 'properties.dnsPrefix',
      disableRBAC: READ,
      nodeCount: READ,
      nodeVMSize: READ,
      ...linkFields('vnetSubnetID'),
    },
    complete: completeCluster,
  },
  PostgreSQLServer: {
    apiVersion: DATABASE,
    declares: 'PostgreSQLServer',
    parameters: 'spec.forProvider',
    fields: {
      ...into('', 'location', 'tags', 'sku.tier', 'sku.family', 'sku.capacity', 'sku.size'),
      ...into(
        'properties',
        'administratorLogin',
        'createMode',
        'minimalTlsVersion',
        'publicNetworkAccess',
        'restorePointInTime',
        'sslEnforcement',
        'version',
      ),
      ...under(
        'storageProfile',
        into(
          'properties.storageProfile',
          'backupRetentionDays',
          'geoRedundantBackup',
          'storageAutogrow',
          'storageMB',
        ),
      ),
      sourceServerID: 'properties.sourceServerId',
    },
    complete: completeServer,
  },
  PostgreSQLServerConfiguration: {
    apiVersion: DATABASE,
    declares: 'PostgreSQLServerConfiguration',
    parameters: 'spec.forProvider',
    parent: 'serverName',
    name: 'name',
    fields: into('properties', 'value'),
  },
  PostgreSQLServerFirewallRule: {
    apiVersion: DATABASE_ALPHA,
    declares: 'PostgreSQLServerFirewallRule',
    parameters: 'spec.forProvider',
    parent: 'serverName',
    fields: under('properties', into('properties', 'startIpAddress', 'endIpAddress')),
  },
  PostgreSQLServerVirtualNetworkRule: {
    apiVersion: DATABASE_ALPHA,
    declares: 'PostgreSQLServerVirtualNetworkRule',
    parameters: 'spec',
    parent: 'serverName',
    fields: under('properties', into('properties', 'ignoreMissingVnetServiceEndpoint')),
    links: { 'properties.virtualNetworkSubnetId': 'Subnet' },
  },
};
