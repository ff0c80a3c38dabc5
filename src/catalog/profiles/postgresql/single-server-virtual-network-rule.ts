import type { KindDefinition } from '../../definition.ts';
import { serverHealth } from '../../health.ts';

export const singleServerVirtualNetworkRule: KindDefinition = {
  name: 'PostgreSQLServerVirtualNetworkRule',
  summary: 'A subnet that may reach a Single Server.',
  type: 'Microsoft.DBforPostgreSQL/servers/virtualNetworkRules',
  sdk: { package: '@azure/arm-postgresql', models: ['VirtualNetworkRule'] },
  parent: 'PostgreSQLServer',
  health: serverHealth('properties.state'),
};
