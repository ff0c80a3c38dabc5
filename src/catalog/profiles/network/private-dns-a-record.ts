import type { Profile } from '../../profile.ts';

export const privateDnsARecord: Profile = {
  name: 'PrivateDnsARecord',
  summary: 'A name and its IPv4 addresses in a private DNS zone.',
  type: 'Microsoft.Network/privateDnsZones/A',
  sdk: { package: '@azure/arm-privatedns', models: ['RecordSet'] },
  child: { parent: 'PrivateDnsZone' },
  fields: {
    'properties.ttl': { whenOmitted: 'kept' },
    'properties.metadata': { ignoresCase: true },
  },
};
