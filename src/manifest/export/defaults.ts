import { groupNameOf, nameOf } from '../../core/id.ts';
import {
  asList,
  asText,
  own,
  sameJson,
  sameText,
  textAt,
  valueAt,
  type Json,
} from '../../core/json/value.ts';
import type { Live } from './live.ts';

/** Reads the live body by dotted path, from the nearest enclosing list entry or else from its top. */
type Neighbour = (path: string) => Json | undefined;

/** A field's default, or a test of whether its tidied value can go. */
export type Needless = Json | ((value: Json, at: Neighbour, live: Live) => boolean);

type Table = Readonly<Record<string, Needless>>;

const always: Needless = () => true;
const never: Needless = () => false;

const under = (prefix: string, table: Table): Table =>
  Object.fromEntries(Object.entries(table).map(([path, rule]) => [`${prefix}.${path}`, rule]));

const all = (paths: readonly string[], rule: Needless): Table =>
  Object.fromEntries(paths.map((path) => [path, rule]));

const NETWORK = 'properties.networkProfile';

const hasDefaultServiceRange: Needless = (_value, at) =>
  at(`${NETWORK}.serviceCidr`) === '10.0.0.0/16' && at(`${NETWORK}.dnsServiceIP`) === '10.0.0.10';

const repeats =
  (singular: string): Needless =>
  (list, at) =>
    sameJson(list, [at(singular)]);

const cluster: Table = {
  kind: 'Base',
  sku: (sku) => !sameText(valueAt(sku, 'name'), 'Automatic') && sameText(valueAt(sku, 'tier'), 'Free'),
  ...under('properties', {
    nodeResourceGroup: (name, at, { id }) =>
      sameText(name, `MC_${groupNameOf(id)}_${nameOf(id)}_${asText(at('location'))}`),
    // Unless somebody supplied an identity, AKS makes one beside the nodes.
    identityProfile: (profile, at) =>
      sameText(
        groupNameOf(textAt(profile, 'kubeletidentity.resourceId')),
        at('properties.nodeResourceGroup'),
      ),
    privateLinkResources: always,
    supportPlan: 'KubernetesOfficial',
    'servicePrincipalProfile.clientId': 'msi',
    windowsProfile: (profile) => sameJson(profile, { adminUsername: 'azureuser' }),
    'apiServerAccessProfile.privateDNSZone': 'system',
    'autoUpgradeProfile.nodeOSUpgradeChannel': 'NodeImage',
    'bootstrapProfile.artifactSource': 'Direct',
    'nodeProvisioningProfile.mode': 'Manual',
    'nodeProvisioningProfile.defaultNodePools': 'Auto',
    'windowsProfile.enableCSIProxy': true,
    ...under(
      'storageProfile',
      all(['diskCSIDriver.enabled', 'fileCSIDriver.enabled', 'snapshotController.enabled'], true),
    ),
    ...all(
      [
        'apiServerAccessProfile.enablePrivateCluster',
        'disableLocalAccounts',
        'hostedSystemProfile.enabled',
        'metricsProfile.costAnalysis.enabled',
        'oidcIssuerProfile.enabled',
        'securityProfile.workloadIdentity.enabled',
        'storageProfile.blobCSIDriver.enabled',
      ],
      false,
    ),
  }),
  ...under(NETWORK, {
    loadBalancerSku: 'standard',
    outboundType: 'loadBalancer',
    'loadBalancerProfile.backendPoolType': 'NodeIPConfiguration',
    'loadBalancerProfile.managedOutboundIPs': (counts) => sameJson(counts, { count: 1 }),
    podCidr: '10.244.0.0/16',
    podCidrs: repeats(`${NETWORK}.podCidr`),
    serviceCidrs: repeats(`${NETWORK}.serviceCidr`),
    ...all(['serviceCidr', 'dnsServiceIP'], hasDefaultServiceRange),
  }),
};

const PREMIUM_TIERS: Readonly<Record<string, string>> = {
  32: 'P4',
  64: 'P6',
  128: 'P10',
  256: 'P15',
  512: 'P20',
  1024: 'P30',
  2048: 'P40',
  4095: 'P50',
  4096: 'P50',
  8192: 'P60',
  16384: 'P70',
  32767: 'P80',
};

const flexibleServer = under('properties', {
  ...all(['replica', 'replicationRole'], always),
  'storage.type': 'Premium_LRS',
  'storage.autoGrow': 'Disabled',
  'storage.tier': (tier, at) =>
    sameText(tier, own(PREMIUM_TIERS, String(Number(at('properties.storage.storageSizeGB'))))),
  // On Premium SSD it follows from the tier.
  'storage.iops': (_iops, at) => !/^(PremiumV2|UltraSSD)/i.test(asText(at('properties.storage.type'))),
  'dataEncryption.type': 'SystemManaged',
  'backup.backupRetentionDays': 7,
  'highAvailability.mode': 'Disabled',
  maintenanceWindow: (window) => !sameText(valueAt(window, 'customWindow'), 'Enabled'),
  authConfig: (config) =>
    !sameText(valueAt(config, 'activeDirectoryAuth'), 'Enabled') &&
    !sameText(valueAt(config, 'passwordAuth'), 'Disabled'),
});

const loadBalancer = under('properties', {
  // Azure makes one such rule for each machine behind a NAT pool.
  'inboundNatRules[]': (rule, _at, { body }) =>
    asList(valueAt(body, 'properties.inboundNatPools')).some((pool) =>
      textAt(rule, 'name').startsWith(`${textAt(pool, 'name')}.`),
    ),
  'inboundNatRules[].properties.frontendPort': 0,
  'inboundNatPools[].properties.idleTimeoutInMinutes': 4,
  ...under('probes[].properties', { intervalInSeconds: 15, numberOfProbes: 2, probeThreshold: 1 }),
});

const parameter: Table = { 'properties.source': always };

/**
 * What Azure fills in on a create, beyond what the kinds say. A default that varies with the region, the size
 * or the year is not here: such a value is written down, so that a resource comes back as it was.
 */
export const NEEDLESS: Readonly<Record<string, Table>> = {
  ManagedCluster: cluster,
  AgentPool: under('properties', {
    powerState: always,
    type: 'VirtualMachineScaleSets',
    osType: 'Linux',
    osSKU: 'Ubuntu',
    kubeletDiskType: 'OS',
    scaleDownMode: 'Delete',
    workloadRuntime: 'OCIContainer',
    'securityProfile.sshAccess': 'LocalUser',
    'upgradeSettings.maxSurge': '10%',
    'upgradeSettings.maxUnavailable': '0',
    // Both start switched on.
    ...all(['kubeletConfig.cpuCfsQuota', 'kubeletConfig.failSwapOn'], never),
  }),
  PostgreSQLFlexibleServer: {
    ...flexibleServer,
    ...under('identity.userAssignedIdentities.*', all(['principalId', 'clientId'], always)),
    'identity.principalId': always,
  },
  PostgreSQLServer: {
    ...under('sku', all(['tier', 'family', 'capacity'], always)),
    ...under('properties', {
      replicationRole: always,
      infrastructureEncryption: 'Disabled',
      'storageProfile.backupRetentionDays': 7,
      'storageProfile.geoRedundantBackup': 'Disabled',
    }),
  },
  PostgreSQLFlexibleServerConfiguration: parameter,
  PostgreSQLServerConfiguration: parameter,
  // Azure may refuse to be sent a day that has passed.
  MaintenanceConfiguration: {
    'properties.maintenanceWindow.startDate': (day) => Date.parse(asText(day)) <= Date.now(),
  },
  // A create gives these another value than the one that their absence means.
  KeyVault: under(
    'properties',
    all(['enableRbacAuthorization', 'enableSoftDelete', 'accessPolicies'], never),
  ),
  StorageAccount: under(
    'properties',
    all(['supportsHttpsTrafficOnly', 'minimumTlsVersion', 'allowCrossTenantReplication'], never),
  ),
  LogAnalyticsWorkspace: { 'properties.features.enableLogAccessUsingOnlyResourcePermissions': never },
  LoadBalancer: loadBalancer,
  BastionHost: { 'properties.ipConfigurations[].properties.privateIPAllocationMethod': 'Dynamic' },
  NetworkInterface: {
    'properties.ipConfigurations[].properties.primary': (isPrimary, _at, { body }) =>
      !isPrimary || asList(valueAt(body, 'properties.ipConfigurations')).length === 1,
  },
  PrivateEndpoint: { 'properties.ipVersionType': 'IPv4' },
  PublicIPAddress: under('properties', {
    publicIPAddressVersion: 'IPv4',
    'ddosSettings.protectionMode': 'VirtualNetworkInherited',
  }),
  Subnet: under('properties', {
    // Its default depends on the API version that made the network, and Azure shows it only once it is set.
    defaultOutboundAccess: never,
    // AKS adds its delegation to a pod subnet, but expects to find it on an API server's.
    delegations: never,
  }),
};
