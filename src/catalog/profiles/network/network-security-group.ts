import type { Profile } from '../../profile.ts';

export const networkSecurityGroup: Profile = {
  name: 'NetworkSecurityGroup',
  summary: 'A firewall for subnets and network interfaces.',
  type: 'Microsoft.Network/networkSecurityGroups',
  sdk: { package: '@azure/arm-network', models: ['NetworkSecurityGroup'] },
  write: { patchesTags: true },
  delete: { usedBy: ['properties.subnets', 'properties.networkInterfaces'] },
  fields: { 'properties.securityRules': { embedded: true } },
};
