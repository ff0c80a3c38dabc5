import { valueAt } from '../../../core/json/value.ts';
import type { Profile } from '../../profile.ts';

export const backendAddressPool: Profile = {
  name: 'BackendAddressPool',
  summary: 'The machines behind a load balancer. A NIC joins through its own IP configuration.',
  type: 'Microsoft.Network/loadBalancers/backendAddressPools',
  sdk: { package: '@azure/arm-network', models: ['BackendAddressPool'] },
  child: {
    parent: 'LoadBalancer',
    inline: { list: 'properties.backendAddressPools', sentWithParent: 'name' },
  },
  fields: {
    'properties.loadBalancerBackendAddresses': {
      mirrors: (address) =>
        ['ipAddress', 'loadBalancerFrontendIPConfiguration'].every(
          (field) => valueAt(address, `properties.${field}`) === undefined,
        ),
    },
    'properties.loadBalancerBackendAddresses[].properties.adminState': { default: 'None' },
  },
};
