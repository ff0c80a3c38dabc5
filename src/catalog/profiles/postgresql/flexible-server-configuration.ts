import type { Profile } from '../../profile.ts';
import { serverParameter } from './server-parameter.ts';

export const flexibleServerConfiguration: Profile = {
  name: 'PostgreSQLFlexibleServerConfiguration',
  summary: 'A parameter of a flexible server. It is reset when it leaves Git.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/configurations',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['Configuration'] },
  child: { parent: 'PostgreSQLFlexibleServer', readsParent: true },
  ...serverParameter,
};
