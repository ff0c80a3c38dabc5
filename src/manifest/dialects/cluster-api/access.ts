import { usualZoneOf, type Cluster } from './cluster.ts';
import type { Field } from './field.ts';
import { peeringsOf, peerOf } from './network.ts';
import {
  inClusterGroup,
  linkTo,
  placed,
  publicAddress,
  subnetOf,
  tagsOf,
  vnetOf,
  type Piece,
} from './piece.ts';

/* The private ways into and out of a cluster's network. */

function privateDns(cluster: Cluster): Piece[] {
  const { spec, network } = cluster;
  const balancer = network.at('apiServerLB');
  if (!balancer.at('type').is('Internal') || network.at('privateDNSZone').is('None')) return [];
  const name =
    network.at('privateDNSZoneName').given ?? network.at('privateDNSZoneName').becomes(usualZoneOf(cluster));
  const group = network.at('privateDNSZoneResourceGroup').given ?? spec.at('resourceGroup');
  const zone = { kind: 'PrivateDnsZone', group, names: [name] };
  const aRecords = balancer
    .at('frontendIPs')
    .items.map((frontend) => ({ ipv4Address: frontend.at('privateIP') }));
  const tags = tagsOf(cluster);
  return [
    { ...zone, body: { tags }, goesWith: zone },
    {
      kind: 'PrivateDnsARecord',
      group,
      names: [name, name.becomes('apiserver')],
      body: { properties: { aRecords } },
      initial: { properties: { ttl: 300 } },
    },
    ...[vnetOf(cluster), ...peeringsOf(cluster).map(peerOf)].map((vnet) => ({
      kind: 'PrivateDnsZoneLink',
      group,
      names: [name, ...vnet.names.map((each) => each.becomes(`${each.text}-link`))],
      body: { tags, properties: { virtualNetwork: linkTo(cluster, vnet) } },
    })),
  ];
}

function bastion(cluster: Cluster): Piece[] {
  const host = cluster.spec.at('bastionSpec.azureBastion');
  if (!host.isSet) return [];
  const [name, sku] = [host.at('name'), host.at('sku')];
  const address = publicAddress(cluster, host.at('publicIP'));
  const configuration = {
    name: `${name.text}-bastionIP`,
    properties: {
      subnet: linkTo(cluster, subnetOf(cluster, host.at('subnet'))),
      publicIPAddress: linkTo(cluster, address),
    },
  };
  return [
    address,
    {
      ...inClusterGroup(cluster, 'BastionHost', name),
      body: {
        ...placed(cluster),
        sku: { name: sku.given },
        properties: { ipConfigurations: [configuration], enableTunneling: host.at('enableTunneling').given },
      },
      initial: { sku: { name: sku } },
    },
  ];
}

function privateEndpoint(cluster: Cluster, subnet: Field, endpoint: Field): Piece {
  const name = endpoint.at('name');
  const connections = endpoint.at('privateLinkServiceConnections').items.map((each) => ({
    name: each.at('name').given ?? name,
    properties: {
      privateLinkServiceId: each.at('privateLinkServiceID'),
      groupIds: each.at('groupIDs'),
      requestMessage: each.at('requestMessage'),
    },
  }));
  const list =
    endpoint.at('manualApproval').json === true
      ? 'manualPrivateLinkServiceConnections'
      : 'privateLinkServiceConnections';
  const ipConfigurations = endpoint.at('privateIPAddresses').items.map((privateIPAddress, position) => ({
    name: `ipconfig${position + 1}`,
    properties: { privateIPAddress },
  }));
  return {
    ...inClusterGroup(cluster, 'PrivateEndpoint', name),
    body: {
      location: endpoint.at('location').given ?? cluster.spec.at('location'),
      tags: tagsOf(cluster),
      properties: {
        subnet: linkTo(cluster, subnetOf(cluster, subnet)),
        customNetworkInterfaceName: endpoint.at('customNetworkInterfaceName'),
        applicationSecurityGroups: endpoint.at('applicationSecurityGroups').items.map((id) => ({ id })),
        [list]: connections,
      },
    },
    // Cluster API leaves these unnamed, so those of an existing endpoint cannot be matched.
    initial: { properties: { ipConfigurations } },
  };
}

export const accessPieces = (cluster: Cluster): Piece[] => [
  ...privateDns(cluster),
  ...bastion(cluster),
  ...cluster.network
    .at('subnets')
    .items.flatMap((subnet) =>
      subnet.at('privateEndpoints').items.map((each) => privateEndpoint(cluster, subnet, each)),
    ),
];
