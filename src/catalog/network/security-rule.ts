import { each, type KindDefinition } from '../definition.ts';

export const securityRule: KindDefinition = {
  name: 'SecurityRule',
  summary: 'One rule of a network security group.',
  type: 'Microsoft.Network/networkSecurityGroups/securityRules',
  sdk: { package: '@azure/arm-network', models: ['SecurityRule'] },
  parent: 'NetworkSecurityGroup',
  inline: { list: 'properties.securityRules', sentWithParent: 'whole' },
  fields: {
    ...each('properties', ['sourceAddressPrefix', 'destinationAddressPrefix'], { ignoresCase: true }),
    'properties.sourceAddressPrefixes': { singular: 'sourceAddressPrefix', ignoresCase: true },
    'properties.destinationAddressPrefixes': { singular: 'destinationAddressPrefix', ignoresCase: true },
    'properties.sourcePortRanges': { singular: 'sourcePortRange' },
    'properties.destinationPortRanges': { singular: 'destinationPortRange' },
  },
};
