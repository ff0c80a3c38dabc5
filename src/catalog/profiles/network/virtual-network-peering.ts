import { sameText, valueAt } from '../../../core/json/value.ts';
import { each, type Profile } from '../../profile.ts';

export const virtualNetworkPeering: Profile = {
  name: 'VirtualNetworkPeering',
  summary: 'One direction of a link between two virtual networks.',
  type: 'Microsoft.Network/virtualNetworks/virtualNetworkPeerings',
  sdk: { package: '@azure/arm-network', models: ['VirtualNetworkPeering'] },
  child: { parent: 'VirtualNetwork', inline: { list: 'properties.virtualNetworkPeerings' } },
  observe: {
    defect: (live) =>
      sameText(valueAt(live, 'properties.peeringState'), 'Disconnected')
        ? 'It is Disconnected, because the other direction was deleted. Delete this one in Azure too, and both are made again.'
        : undefined,
  },
  fields: {
    'properties.remoteVirtualNetwork': { immutable: true, locksTarget: true, unique: 'inParent' },
    'properties.peerCompleteVnets': { immutable: true, default: true },
    'properties.allowVirtualNetworkAccess': { default: true },
    ...each('properties', ['peeringState', 'peeringSyncLevel'], { readOnly: true }),
    ...each(
      'properties',
      [
        'localAddressSpace',
        'localVirtualNetworkAddressSpace',
        'remoteAddressSpace',
        'remoteVirtualNetworkAddressSpace',
        'remoteBgpCommunities',
      ],
      { ownedByAzure: () => 'Azure copies it from the peered networks' },
    ),
  },
};
