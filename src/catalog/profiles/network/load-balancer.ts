import { each, type Profile } from '../../profile.ts';
import { addressRules } from './ip-configuration.ts';

const ENTRIES = [
  'frontendIPConfigurations',
  'backendAddressPools',
  'loadBalancingRules',
  'probes',
  'inboundNatRules',
  'inboundNatPools',
  'outboundRules',
];

export const loadBalancer: Profile = {
  name: 'LoadBalancer',
  summary: 'A layer 4 load balancer, with its frontends, rules and probes.',
  type: 'Microsoft.Network/loadBalancers',
  sdk: { package: '@azure/arm-network', models: ['LoadBalancer'] },
  write: { patchesTags: true },
  fields: {
    sku: { immutable: true },
    'sku.tier': { default: 'Regional' },
    ...each('properties', ENTRIES, { embedded: true }),
    ...addressRules('properties.frontendIPConfigurations'),
    'properties.frontendIPConfigurations[].zones': {
      immutable: 'Add a frontend under a new name, move the rules to it, then remove this one.',
    },
    'properties.loadBalancingRules[].properties.backendAddressPools': { singular: 'backendAddressPool' },
    'properties.loadBalancingRules[].properties.loadDistribution': { default: 'Default' },
    'properties.loadBalancingRules[].properties.idleTimeoutInMinutes': { default: 4 },
    'properties.inboundNatRules[].properties.idleTimeoutInMinutes': { default: 4 },
    'properties.outboundRules[].properties.idleTimeoutInMinutes': { default: 4 },
  },
};
