import type { Shape } from '../../../core/schema/rules.ts';
import { fields, FLAG, LABELS, oneOf, TEXT, TEXTS } from '../../values/shapes.ts';

const NUMBER: Shape = { type: 'number' };
/** Configures Kubernetes or its machines, and so is accepted unread. */
const KUBERNETES_ONLY: Shape = { type: 'any' };

const needed = (shape: Shape): Shape => ({ ...shape, required: true });
const listOf = (shapes: Readonly<Record<string, Shape>>): Shape => ({ type: 'array', items: fields(shapes) });

const PUBLIC_IP = { name: TEXT, dnsName: TEXT, ipTags: listOf({ type: needed(TEXT), tag: needed(TEXT) }) };

const SECURITY_RULES = listOf({
  name: needed(TEXT),
  description: TEXT,
  protocol: needed(oneOf('Tcp', 'Udp', 'Icmp', '*')),
  direction: needed(oneOf('Inbound', 'Outbound')),
  action: oneOf('Allow', 'Deny'),
  priority: needed(NUMBER),
  source: TEXT,
  sources: TEXTS,
  sourcePorts: needed(TEXT),
  destination: needed(TEXT),
  destinationPorts: needed(TEXT),
});

const PRIVATE_ENDPOINTS = listOf({
  name: needed(TEXT),
  location: TEXT,
  customNetworkInterfaceName: TEXT,
  manualApproval: FLAG,
  privateIPAddresses: TEXTS,
  applicationSecurityGroups: TEXTS,
  privateLinkServiceConnections: needed(
    listOf({ name: TEXT, privateLinkServiceID: needed(TEXT), groupIDs: TEXTS, requestMessage: TEXT }),
  ),
});

const ROLE = oneOf('node', 'control-plane', 'bastion', 'cluster');

const SUBNET = {
  id: TEXT,
  name: TEXT,
  role: ROLE,
  cidrBlocks: TEXTS,
  securityGroup: fields({ id: TEXT, name: TEXT, tags: LABELS, securityRules: SECURITY_RULES }),
  routeTable: fields({ id: TEXT, name: TEXT }),
  natGateway: fields({ id: TEXT, name: TEXT, zones: TEXTS, ip: fields(PUBLIC_IP) }),
  serviceEndpoints: listOf({ service: needed(TEXT), locations: TEXTS }),
  privateEndpoints: PRIVATE_ENDPOINTS,
};

const BALANCER = fields({
  id: TEXT,
  name: TEXT,
  sku: oneOf('Standard'),
  type: oneOf('Public', 'Internal'),
  idleTimeoutInMinutes: NUMBER,
  availabilityZones: TEXTS,
  backendPool: fields({ name: TEXT }),
  frontendIPsCount: NUMBER,
  frontendIPs: listOf({
    name: needed(TEXT),
    privateIP: TEXT,
    publicIP: fields({ ...PUBLIC_IP, name: needed(TEXT) }),
  }),
});

export const PEERING_FLAGS = [
  'allowForwardedTraffic',
  'allowGatewayTransit',
  'allowVirtualNetworkAccess',
  'useRemoteGateways',
];
const PEERING = fields(Object.fromEntries(PEERING_FLAGS.map((flag) => [flag, FLAG])));

/** Every field of an AzureCluster's spec. */
export const SPEC = fields({
  subscriptionID: TEXT,
  resourceGroup: TEXT,
  location: needed(TEXT),
  extendedLocation: fields({ name: needed(TEXT), type: needed(oneOf('EdgeZone')) }),
  azureEnvironment: TEXT,
  additionalTags: LABELS,
  controlPlaneEnabled: FLAG,
  controlPlaneEndpoint: fields({ host: TEXT, port: { ...NUMBER, leftToAzure: 0 } }),
  identityRef: KUBERNETES_ONLY,
  cloudProviderConfigOverrides: KUBERNETES_ONLY,
  failureDomains: KUBERNETES_ONLY,
  bastionSpec: fields({
    azureBastion: fields({
      name: TEXT,
      sku: oneOf('Basic', 'Standard'),
      enableTunneling: FLAG,
      publicIP: fields(PUBLIC_IP),
      subnet: fields(SUBNET),
    }),
  }),
  networkSpec: fields({
    vnet: fields({
      id: TEXT,
      name: TEXT,
      resourceGroup: TEXT,
      cidrBlocks: TEXTS,
      tags: LABELS,
      peerings: listOf({
        remoteVnetName: needed(TEXT),
        resourceGroup: TEXT,
        forwardPeeringProperties: PEERING,
        reversePeeringProperties: PEERING,
      }),
    }),
    subnets: listOf({ ...SUBNET, role: needed(ROLE) }),
    apiServerLB: BALANCER,
    nodeOutboundLB: BALANCER,
    controlPlaneOutboundLB: BALANCER,
    additionalAPIServerLBPorts: listOf({ name: needed(TEXT), port: needed(NUMBER) }),
    privateDNSZone: oneOf('System', 'None'),
    privateDNSZoneName: TEXT,
    privateDNSZoneResourceGroup: TEXT,
  }),
});
