import type { Profile } from '../../profile.ts';

export const flexibleServerFirewallRule: Profile = {
  name: 'PostgreSQLFlexibleServerFirewallRule',
  summary: 'Addresses that may reach a flexible server with public access.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers/firewallRules',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['FirewallRule'] },
  child: { parent: 'PostgreSQLFlexibleServer', readsParent: true },
};
