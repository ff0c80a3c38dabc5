import type { KindDefinition } from '../../definition.ts';

export const routeTable: KindDefinition = {
  name: 'RouteTable',
  summary: 'Routes for the subnets that use it.',
  type: 'Microsoft.Network/routeTables',
  sdk: { package: '@azure/arm-network', models: ['RouteTable'] },
  patchesTags: true,
  usedBy: ['properties.subnets'],
  fields: { 'properties.routes': { embedded: true } },
};
