import { each, type Profile } from '../../profile.ts';
import { addressRules } from './ip-configuration.ts';

const CONFIGURATION = 'properties.ipConfigurations[].properties';

export const networkInterface: Profile = {
  name: 'NetworkInterface',
  summary: "A machine's network card.",
  type: 'Microsoft.Network/networkInterfaces',
  sdk: { package: '@azure/arm-network', models: ['NetworkInterface'] },
  write: { patchesTags: true },
  fields: {
    'properties.networkSecurityGroup': { locksTarget: true },
    'properties.ipConfigurations': { embedded: true },
    ...addressRules('properties.ipConfigurations'),
    [`${CONFIGURATION}.subnet`]: { whenOmitted: 'kept', risk: 'restart' },
    [`${CONFIGURATION}.primary`]: { whenOmitted: 'kept' },
    [`${CONFIGURATION}.loadBalancerBackendAddressPools`]: { shared: true, locksTarget: true },
    ...each(CONFIGURATION, ['loadBalancerInboundNatRules', 'applicationGatewayBackendAddressPools'], {
      shared: true,
    }),
    'properties.dnsSettings.dnsServers': { ordered: true },
    'properties.enableAcceleratedNetworking': { risk: 'restart' },
    'properties.nicType': { default: 'Standard' },
    ...each('properties', ['auxiliaryMode', 'auxiliarySku'], { default: 'None' }),
    ...each('properties', ['privateLinkService', 'migrationPhase'], { readOnly: true }),
  },
};
