import { agentPool } from './containers/agent-pool.ts';
import { managedCluster } from './containers/managed-cluster.ts';
import { backendAddressPool } from './network/backend-address-pool.ts';
import { bastionHost } from './network/bastion-host.ts';
import { loadBalancer } from './network/load-balancer.ts';
import { natGateway } from './network/nat-gateway.ts';
import { networkInterface } from './network/network-interface.ts';
import { networkSecurityGroup } from './network/network-security-group.ts';
import { privateDnsARecord } from './network/private-dns-a-record.ts';
import { privateDnsZoneGroup } from './network/private-dns-zone-group.ts';
import { privateDnsZoneLink } from './network/private-dns-zone-link.ts';
import { privateDnsZone } from './network/private-dns-zone.ts';
import { privateEndpoint } from './network/private-endpoint.ts';
import { publicIpAddress } from './network/public-ip-address.ts';
import { routeTable } from './network/route-table.ts';
import { route } from './network/route.ts';
import { securityRule } from './network/security-rule.ts';
import { subnet } from './network/subnet.ts';
import { virtualNetworkPeering } from './network/virtual-network-peering.ts';
import { virtualNetwork } from './network/virtual-network.ts';
import { flexibleServerAdministrator } from './postgresql/flexible-server-administrator.ts';
import { flexibleServerConfiguration } from './postgresql/flexible-server-configuration.ts';
import { flexibleServerDatabase } from './postgresql/flexible-server-database.ts';
import { flexibleServerFirewallRule } from './postgresql/flexible-server-firewall-rule.ts';
import { flexibleServer } from './postgresql/flexible-server.ts';
import { singleServerConfiguration } from './postgresql/single-server-configuration.ts';
import { singleServerFirewallRule } from './postgresql/single-server-firewall-rule.ts';
import { singleServerVirtualNetworkRule } from './postgresql/single-server-virtual-network-rule.ts';
import { singleServer } from './postgresql/single-server.ts';
import { resourceGroup } from './resources/resource-group.ts';
import type { KindDefinition } from './definition.ts';

/** After adding a line here, run `npm run generate`. */
export const DEFINITIONS: readonly KindDefinition[] = [
  resourceGroup,
  backendAddressPool,
  bastionHost,
  loadBalancer,
  natGateway,
  networkInterface,
  networkSecurityGroup,
  privateDnsARecord,
  privateDnsZone,
  privateDnsZoneGroup,
  privateDnsZoneLink,
  privateEndpoint,
  publicIpAddress,
  route,
  routeTable,
  securityRule,
  subnet,
  virtualNetwork,
  virtualNetworkPeering,
  agentPool,
  managedCluster,
  flexibleServer,
  flexibleServerAdministrator,
  flexibleServerConfiguration,
  flexibleServerDatabase,
  flexibleServerFirewallRule,
  singleServer,
  singleServerConfiguration,
  singleServerFirewallRule,
  singleServerVirtualNetworkRule,
];
