// Written by "npm run generate". Do not edit.
import type { Generated } from '../compile.ts';
import { AgentPool } from './agent-pool.ts';
import { BackendAddressPool } from './backend-address-pool.ts';
import { BastionHost } from './bastion-host.ts';
import { LoadBalancer } from './load-balancer.ts';
import { ManagedCluster } from './managed-cluster.ts';
import { NatGateway } from './nat-gateway.ts';
import { NetworkInterface } from './network-interface.ts';
import { NetworkSecurityGroup } from './network-security-group.ts';
import { PostgreSQLFlexibleServer } from './postgresql-flexible-server.ts';
import { PostgreSQLFlexibleServerAdministrator } from './postgresql-flexible-server-administrator.ts';
import { PostgreSQLFlexibleServerConfiguration } from './postgresql-flexible-server-configuration.ts';
import { PostgreSQLFlexibleServerDatabase } from './postgresql-flexible-server-database.ts';
import { PostgreSQLFlexibleServerFirewallRule } from './postgresql-flexible-server-firewall-rule.ts';
import { PostgreSQLServer } from './postgresql-server.ts';
import { PostgreSQLServerConfiguration } from './postgresql-server-configuration.ts';
import { PostgreSQLServerFirewallRule } from './postgresql-server-firewall-rule.ts';
import { PostgreSQLServerVirtualNetworkRule } from './postgresql-server-virtual-network-rule.ts';
import { PrivateDnsARecord } from './private-dns-a-record.ts';
import { PrivateDnsZone } from './private-dns-zone.ts';
import { PrivateDnsZoneGroup } from './private-dns-zone-group.ts';
import { PrivateDnsZoneLink } from './private-dns-zone-link.ts';
import { PrivateEndpoint } from './private-endpoint.ts';
import { PublicIPAddress } from './public-ip-address.ts';
import { ResourceGroup } from './resource-group.ts';
import { Route } from './route.ts';
import { RouteTable } from './route-table.ts';
import { SecurityRule } from './security-rule.ts';
import { Subnet } from './subnet.ts';
import { VirtualNetwork } from './virtual-network.ts';
import { VirtualNetworkPeering } from './virtual-network-peering.ts';

export const GENERATED: Record<string, Generated> = {
  AgentPool,
  BackendAddressPool,
  BastionHost,
  LoadBalancer,
  ManagedCluster,
  NatGateway,
  NetworkInterface,
  NetworkSecurityGroup,
  PostgreSQLFlexibleServer,
  PostgreSQLFlexibleServerAdministrator,
  PostgreSQLFlexibleServerConfiguration,
  PostgreSQLFlexibleServerDatabase,
  PostgreSQLFlexibleServerFirewallRule,
  PostgreSQLServer,
  PostgreSQLServerConfiguration,
  PostgreSQLServerFirewallRule,
  PostgreSQLServerVirtualNetworkRule,
  PrivateDnsARecord,
  PrivateDnsZone,
  PrivateDnsZoneGroup,
  PrivateDnsZoneLink,
  PrivateEndpoint,
  PublicIPAddress,
  ResourceGroup,
  Route,
  RouteTable,
  SecurityRule,
  Subnet,
  VirtualNetwork,
  VirtualNetworkPeering,
};
