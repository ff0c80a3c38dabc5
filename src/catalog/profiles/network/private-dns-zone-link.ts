import type { KindDefinition } from '../../definition.ts';

export const privateDnsZoneLink: KindDefinition = {
  name: 'PrivateDnsZoneLink',
  summary: 'Lets a virtual network resolve a private DNS zone.',
  type: 'Microsoft.Network/privateDnsZones/virtualNetworkLinks',
  sdk: { package: '@azure/arm-privatedns', models: ['VirtualNetworkLink'] },
  parent: 'PrivateDnsZone',
  maxTags: 15,
  implied: { location: 'global', properties: { registrationEnabled: false } },
  fields: {
    'properties.virtualNetwork': { immutable: true },
    'properties.registrationEnabled': { whenOmitted: 'kept', unsetTo: false },
  },
};
