import { each, type Profile } from '../../profile.ts';

export const flexibleServerDatabase: Profile = {
  name: 'PostgreSQLFlexibleServerDatabase',
  summary: 'A database on a flexible server.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/databases',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['Database'] },
  child: {
    parent: 'PostgreSQLFlexibleServer',
    readsParent: true,
    builtIn: ['postgres', 'azure_maintenance', 'azure_sys'],
  },
  delete: { holdsData: true },
  fields: each('properties', ['charset', 'collation'], {
    ignoresCase: true,
    immutable: 'Create a database under a new name and move the data.',
  }),
};
