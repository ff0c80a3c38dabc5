import type { Profile } from '../../profile.ts';

export const privateDnsZoneGroup: Profile = {
  name: 'PrivateDnsZoneGroup',
  summary: "Keeps a private endpoint's records in private DNS zones.",
  type: 'Microsoft.Network/privateEndpoints/privateDnsZoneGroups',
  sdk: { package: '@azure/arm-network', models: ['PrivateDnsZoneGroup'] },
  child: { parent: 'PrivateEndpoint' },
  fields: { 'properties.privateDnsZoneConfigs[].properties.privateDnsZoneId': { unique: 'inParent' } },
};
