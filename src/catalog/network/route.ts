import type { KindDefinition } from '../definition.ts';

export const route: KindDefinition = {
  name: 'Route',
  summary: 'One route of a route table.',
  type: 'Microsoft.Network/routeTables/routes',
  sdk: { package: '@azure/arm-network', models: ['Route'] },
  parent: 'RouteTable',
  inline: { list: 'properties.routes', sentWithParent: 'whole' },
  fields: { 'properties.addressPrefix': { ignoresCase: true } },
};
