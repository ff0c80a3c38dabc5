import type { KindDefinition } from '../definition.ts';

export const privateDnsZone: KindDefinition = {
  name: 'PrivateDnsZone',
  summary: 'DNS names that only linked networks can resolve.',
  type: 'Microsoft.Network/privateDnsZones',
  sdk: { package: '@azure/arm-privatedns', models: ['PrivateZone'] },
  implied: { location: 'global' },
};
