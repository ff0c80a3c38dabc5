import { each, type KindDefinition } from '../../definition.ts';

export const flexibleServerDatabase: KindDefinition = {
  name: 'PostgreSQLFlexibleServerDatabase',
  summary: 'A database on a flexible server.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/databases',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['Database'] },
  parent: 'PostgreSQLFlexibleServer',
  readsParent: true,
  holdsData: true,
  builtIn: ['postgres', 'azure_maintenance', 'azure_sys'],
  fields: each('properties', ['charset', 'collation'], {
    ignoresCase: true,
    immutable: 'Create a database under a new name and move the data.',
  }),
};
