import type { KindDefinition } from '../../definition.ts';

export const singleServerFirewallRule: KindDefinition = {
  name: 'PostgreSQLServerFirewallRule',
  summary: 'Addresses that may reach a Single Server.',
  type: 'Microsoft.DBforPostgreSQL/servers/firewallRules',
  sdk: { package: '@azure/arm-postgresql', models: ['FirewallRule'] },
  parent: 'PostgreSQLServer',
};
