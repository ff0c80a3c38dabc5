import type { KindDefinition } from '../../definition.ts';
import { serverParameter } from './server-parameter.ts';

export const flexibleServerConfiguration: KindDefinition = {
  name: 'PostgreSQLFlexibleServerConfiguration',
  summary: 'A parameter of a flexible server. It is reset when it leaves Git.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/configurations',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['Configuration'] },
  parent: 'PostgreSQLFlexibleServer',
  readsParent: true,
  ...serverParameter,
};
