import type { KindDefinition } from '../../definition.ts';

export const flexibleServerFirewallRule: KindDefinition = {
  name: 'PostgreSQLFlexibleServerFirewallRule',
  summary: 'Addresses that may reach a flexible server with public access.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/firewallRules',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['FirewallRule'] },
  parent: 'PostgreSQLFlexibleServer',
  readsParent: true,
};
