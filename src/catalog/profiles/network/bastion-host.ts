import { sameText, type Json } from '../../../core/json/value.ts';
import type { Profile } from '../../profile.ts';

const SKUS = ['Developer', 'Basic', 'Standard', 'Premium'];
const rank = (sku: Json | undefined) => SKUS.findIndex((name) => sameText(name, sku));

export const bastionHost: Profile = {
  name: 'BastionHost',
  summary: 'SSH and RDP to machines that have no public address.',
  type: 'Microsoft.Network/bastionHosts',
  sdk: { package: '@azure/arm-network', models: ['BastionHost'] },
  fields: {
    sku: { whenOmitted: 'kept' },
    'sku.name': {
      risk: 'irreversible',
      refuses: (from, to) =>
        rank(to) >= 0 && rank(to) < rank(from)
          ? 'A bastion cannot move to a lower SKU. Keep the SKU, or set lifecycle.replace: true.'
          : undefined,
    },
    zones: { immutable: true },
    properties: { risk: 'restart' },
    'properties.dnsName': { readOnly: true },
    'properties.scaleUnits': { default: 2 },
    'properties.ipConfigurations': { embedded: true, shared: false, immutable: true },
    'properties.ipConfigurations[].properties.subnet': { unique: 'anywhere' },
    'properties.ipConfigurations[].properties.publicIPAddress': { unique: 'anywhere' },
  },
};
