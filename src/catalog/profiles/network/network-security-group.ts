import type { KindDefinition } from '../../definition.ts';

export const networkSecurityGroup: KindDefinition = {
  name: 'NetworkSecurityGroup',
  summary: 'A firewall for subnets and network interfaces.',
  type: 'Microsoft.Network/networkSecurityGroups',
  sdk: { package: '@azure/arm-network', models: ['NetworkSecurityGroup'] },
  patchesTags: true,
  usedBy: ['properties.subnets', 'properties.networkInterfaces'],
  fields: { 'properties.securityRules': { embedded: true } },
};
