import type { Profile } from '../../profile.ts';

export const natGateway: Profile = {
  name: 'NatGateway',
  summary: 'Outbound Internet access for subnets.',
  type: 'Microsoft.Network/natGateways',
  sdk: { package: '@azure/arm-network', models: ['NatGateway'] },
  write: { patchesTags: true },
  delete: { usedBy: ['properties.subnets'] },
  fields: {
    sku: { immutable: true },
    zones: { immutable: true },
    // Each address may be attached by an association of its own.
    'properties.publicIpAddresses': { shared: true },
    'properties.publicIpAddresses[]': { unique: 'anywhere' },
    'properties.idleTimeoutInMinutes': { default: 4 },
  },
};
