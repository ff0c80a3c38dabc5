import { textAt, valueAt } from '../../../core/json/value.ts';
import type { KindDefinition } from '../../definition.ts';

export const privateDnsZone: KindDefinition = {
  name: 'PrivateDnsZone',
  summary: 'DNS names that only linked networks can resolve.',
  type: 'Microsoft.Network/privateDnsZones',
  sdk: { package: '@azure/arm-privatedns', models: ['PrivateZone'] },
  contents: {
    path: 'ALL',
    isBuiltIn: (record) =>
      /\/SOA$/i.test(textAt(record, 'type')) || valueAt(record, 'properties.isAutoRegistered') === true,
  },
  maxTags: 15,
  implied: { location: 'global' },
};
