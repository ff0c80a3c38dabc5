import type { KindDefinition } from '../../definition.ts';

export const privateDnsARecord: KindDefinition = {
  name: 'PrivateDnsARecord',
  summary: 'A name and its IPv4 addresses in a private DNS zone.',
  type: 'Microsoft.Network/privateDnsZones/A',
  sdk: { package: '@azure/arm-privatedns', models: ['RecordSet'] },
  parent: 'PrivateDnsZone',
  fields: {
    'properties.ttl': { whenOmitted: 'kept' },
    'properties.metadata': { ignoresCase: true },
  },
};
