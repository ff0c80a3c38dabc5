import type { Profile } from '../../profile.ts';
import { serverParameter } from './server-parameter.ts';

export const singleServerConfiguration: Profile = {
  name: 'PostgreSQLServerConfiguration',
  summary: 'A parameter of a Single Server. It is reset when it leaves Git.',
  type: 'Microsoft.DBforPostgreSQL/servers/configurations',
  sdk: { package: '@azure/arm-postgresql', models: ['Configuration'] },
  child: { parent: 'PostgreSQLServer' },
  ...serverParameter,
};
