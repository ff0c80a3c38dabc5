import { asList } from '../../../core/json/value.ts';
import { each, type Profile } from '../../profile.ts';

export const publicIpAddress: Profile = {
  name: 'PublicIPAddress',
  summary: 'An address on the Internet. Once released it cannot be had again.',
  type: 'Microsoft.Network/publicIPAddresses',
  sdk: { package: '@azure/arm-network', models: ['PublicIPAddress'] },
  write: {
    patchesTags: true,
    availability: {
      'properties.dnsSettings.domainNameLabel': { create: 'dns-label', update: 'dns-label', isName: true },
    },
  },
  delete: { holdsData: true, usedBy: ['properties.ipConfiguration', 'properties.natGateway'] },
  fields: {
    sku: { immutable: true },
    'sku.tier': { default: 'Regional' },
    zones: {
      immutable: true,
      // Asked for several zones, Azure makes the address redundant across all of them.
      azureAdds: (_zone, { desired }, wasApplied) => !wasApplied && asList(desired('zones')).length > 1,
    },
    ...each('properties', ['publicIPAddressVersion', 'publicIPPrefix', 'ipTags'], { immutable: true }),
    ...each('properties', ['natGateway', 'servicePublicIPAddress', 'migrationPhase'], { readOnly: true }),
    'properties.ipAddress': { createOnly: true },
    'properties.publicIPAllocationMethod': { whenOmitted: 'kept', risk: 'irreversible' },
    'properties.idleTimeoutInMinutes': { default: 4 },
    'properties.dnsSettings.domainNameLabel': { ignoresCase: true },
    'properties.dnsSettings.fqdn': { readOnly: true },
  },
};
