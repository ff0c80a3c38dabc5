import type { KindDefinition } from '../definition.ts';

export const virtualNetwork: KindDefinition = {
  name: 'VirtualNetwork',
  summary: 'A private address space.',
  type: 'Microsoft.Network/virtualNetworks',
  sdk: { package: '@azure/arm-network', models: ['VirtualNetwork'] },
  patchesTags: true,
  fields: {
    'properties.subnets': { embedded: true },
    'properties.virtualNetworkPeerings': { embedded: true },
    'properties.addressSpace.addressPrefixes': { ignoresCase: true, whenOmitted: 'kept' },
    'properties.dhcpOptions.dnsServers': { ordered: true },
    'properties.privateEndpointVNetPolicies': { default: 'Disabled' },
  },
};
