import type { Profile } from '../../profile.ts';

export const flexibleServerAdministrator: Profile = {
  name: 'PostgreSQLFlexibleServerAdministrator',
  summary: 'A Microsoft Entra administrator of a flexible server, named by its object id.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/administrators',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['AdministratorMicrosoftEntra'] },
  child: { parent: 'PostgreSQLFlexibleServer', readsParent: true },
  fields: {
    properties: { immutable: true },
    'properties.objectId': { readOnly: true },
    'properties.principalName': { ignoresCase: true },
    'properties.tenantId': { ignoresCase: true },
  },
};
