import type { Profile } from '../../profile.ts';

export const privateDnsZoneLink: Profile = {
  name: 'PrivateDnsZoneLink',
  summary: 'Lets a virtual network resolve a private DNS zone.',
  type: 'Microsoft.Network/privateDnsZones/virtualNetworkLinks',
  sdk: { package: '@azure/arm-privatedns', models: ['VirtualNetworkLink'] },
  child: { parent: 'PrivateDnsZone' },
  write: { maxTags: 15, implied: { location: 'global', properties: { registrationEnabled: false } } },
  fields: {
    'properties.virtualNetwork': { immutable: true, unique: 'inParent' },
    'properties.registrationEnabled': { whenOmitted: 'kept', unsetTo: false },
  },
};
