export interface OperatorKind {
  /** Its API group, less `.azure.com`. */
  readonly service: keyof typeof VERSIONS;
  /** The catalog kind that it becomes, or is an entry of. */
  readonly becomes: string;
  /** The list under `properties` in which it lives, if trueup knows it only as an entry of its owner. */
  readonly entryOf?: string;
  /** By path in the body: values of older API versions, and what Azure calls them now. */
  readonly renamed?: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

/** One version of each group, for messages to suggest. All are read. */
export const VERSIONS = {
  resources: 'v1api20200601',
  network: 'v1api20240301',
  containerservice: 'v1api20240901',
  dbforpostgresql: 'v1api20240801',
};

const network = (becomes: string): OperatorKind => ({ service: 'network', becomes });
const postgres = (suffix: string): OperatorKind => ({
  service: 'dbforpostgresql',
  becomes: `PostgreSQLFlexibleServer${suffix}`,
});

export const OPERATOR_KINDS: Readonly<Record<string, OperatorKind>> = {
  ResourceGroup: { service: 'resources', becomes: 'ResourceGroup' },
  BastionHost: network('BastionHost'),
  LoadBalancer: network('LoadBalancer'),
  LoadBalancersInboundNatRule: { ...network('LoadBalancer'), entryOf: 'inboundNatRules' },
  NatGateway: network('NatGateway'),
  NetworkInterface: network('NetworkInterface'),
  NetworkSecurityGroup: network('NetworkSecurityGroup'),
  NetworkSecurityGroupsSecurityRule: network('SecurityRule'),
  PrivateDnsZone: network('PrivateDnsZone'),
  PrivateDnsZonesARecord: network('PrivateDnsARecord'),
  PrivateDnsZonesVirtualNetworkLink: network('PrivateDnsZoneLink'),
  PrivateEndpoint: network('PrivateEndpoint'),
  PrivateEndpointsPrivateDnsZoneGroup: network('PrivateDnsZoneGroup'),
  PublicIPAddress: network('PublicIPAddress'),
  RouteTable: network('RouteTable'),
  RouteTablesRoute: network('Route'),
  VirtualNetwork: network('VirtualNetwork'),
  VirtualNetworksSubnet: network('Subnet'),
  VirtualNetworksVirtualNetworkPeering: network('VirtualNetworkPeering'),
  ManagedCluster: {
    service: 'containerservice',
    becomes: 'ManagedCluster',
    renamed: { 'sku.name': { Basic: 'Base' }, 'sku.tier': { Paid: 'Standard' } },
  },
  ManagedClustersAgentPool: { service: 'containerservice', becomes: 'AgentPool' },
  FlexibleServer: postgres(''),
  FlexibleServersAdministrator: postgres('Administrator'),
  FlexibleServersConfiguration: postgres('Configuration'),
  FlexibleServersDatabase: postgres('Database'),
  FlexibleServersFirewallRule: postgres('FirewallRule'),
};

export const groupOfKind = ({ service }: OperatorKind): string => `${service}.azure.com`;

/** What its manifests are found under. An entry must not be taken for its owner. */
export const selectedAs = ({ becomes, entryOf }: OperatorKind): string =>
  entryOf === undefined ? becomes : `${becomes}/${entryOf}`;
