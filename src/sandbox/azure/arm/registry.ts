import { managedCluster } from '../aks/managed-cluster.ts';
import { aRecord, soaRecord } from '../dns/records.ts';
import { virtualNetworkLink } from '../dns/virtual-network-link.ts';
import { privateDnsZone } from '../dns/zone.ts';
import { bastionHost } from '../network/bastion-host.ts';
import { loadBalancer } from '../network/load-balancer.ts';
import { natGateway } from '../network/nat-gateway.ts';
import { networkInterface } from '../network/network-interface.ts';
import { privateDnsZoneGroup, privateEndpoint } from '../network/private-endpoint.ts';
import { publicIpAddress } from '../network/public-ip-address.ts';
import { routeTable } from '../network/route-table.ts';
import { securityGroup } from '../network/security-group.ts';
import { virtualNetwork } from '../network/virtual-network.ts';
import { serverChildren } from '../postgres/children.ts';
import { configurations } from '../postgres/configuration.ts';
import { flexibleServer } from '../postgres/flexible-server.ts';
import { singleServer } from '../postgres/single-server.ts';
import { foreignType } from '../resources/foreign.ts';
import { resourceGroup } from '../resources/resource-group.ts';
import type { ArmId } from './ids.ts';
import type { ResourceType } from './model.ts';

const withItsParts = (type: ResourceType): ResourceType[] => [
  type,
  ...(type.parts ?? []).flatMap(withItsParts),
];

const types = [
  resourceGroup,
  virtualNetwork,
  securityGroup,
  routeTable,
  publicIpAddress,
  natGateway,
  bastionHost,
  loadBalancer,
  networkInterface,
  privateEndpoint,
  privateDnsZoneGroup,
  privateDnsZone,
  virtualNetworkLink,
  aRecord,
  soaRecord,
  managedCluster,
  flexibleServer,
  singleServer,
  ...serverChildren,
  ...configurations,
].flatMap(withItsParts);

const byName = new Map(types.map((type) => [type.name.toLowerCase(), type]));

export const typeOf = (id: ArmId): ResourceType => byName.get(id.type) ?? foreignType(id);
