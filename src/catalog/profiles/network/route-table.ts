import type { Profile } from '../../profile.ts';

export const routeTable: Profile = {
  name: 'RouteTable',
  summary: 'Routes for the subnets that use it.',
  type: 'Microsoft.Network/routeTables',
  sdk: { package: '@azure/arm-network', models: ['RouteTable'] },
  write: { patchesTags: true },
  delete: { usedBy: ['properties.subnets'] },
  fields: { 'properties.routes': { embedded: true } },
};
