import type { KindDefinition } from '../../definition.ts';

export const privateDnsZoneGroup: KindDefinition = {
  name: 'PrivateDnsZoneGroup',
  summary: "Keeps a private endpoint's records in private DNS zones.",
  type: 'Microsoft.Network/privateEndpoints/privateDnsZoneGroups',
  sdk: { package: '@azure/arm-network', models: ['PrivateDnsZoneGroup'] },
  parent: 'PrivateEndpoint',
};
