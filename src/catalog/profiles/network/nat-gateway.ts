import type { KindDefinition } from '../../definition.ts';

export const natGateway: KindDefinition = {
  name: 'NatGateway',
  summary: 'Outbound Internet access for subnets.',
  type: 'Microsoft.Network/natGateways',
  sdk: { package: '@azure/arm-network', models: ['NatGateway'] },
  patchesTags: true,
  usedBy: ['properties.subnets'],
  fields: {
    sku: { immutable: true },
    zones: { immutable: true },
    // Each address may be attached by an association of its own.
    'properties.publicIpAddresses': { shared: true },
    'properties.idleTimeoutInMinutes': { default: 4 },
  },
};
