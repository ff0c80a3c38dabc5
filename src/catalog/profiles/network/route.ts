import { sameText, valueAt, withValue } from '../../../core/json/value.ts';
import type { KindDefinition } from '../../definition.ts';

export const route: KindDefinition = {
  name: 'Route',
  summary: 'One route of a route table.',
  type: 'Microsoft.Network/routeTables/routes',
  sdk: { package: '@azure/arm-network', models: ['Route'] },
  parent: 'RouteTable',
  inline: { list: 'properties.routes', sentWithParent: 'whole' },
  fields: { 'properties.addressPrefix': { ignoresCase: true } },
  // Azure refuses an address for any other hop, also one that it returned itself.
  prepare: (request, live) =>
    live && !sameText(valueAt(request, 'properties.nextHopType'), 'VirtualAppliance')
      ? withValue(request, 'properties.nextHopIpAddress', undefined)
      : request,
};
