import { asList, asText, textAt, valueAt, type Json } from '../../../core/json/value.ts';
import type { FieldRule } from '../../../core/schema/rules.ts';
import { contains, parseCidr } from '../../cidr.ts';
import type { Profile } from '../../profile.ts';

const rangesIn = (...values: readonly (Json | undefined)[]) =>
  values.flat().flatMap((text) => parseCidr(asText(text)) ?? []);

/** The network is written before its subnets, so at that moment it must hold them where they are. */
const strandsASubnet: FieldRule['refuses'] = (from, to, { live }) => {
  const holds = (space: Json | undefined, subnet: Json) =>
    rangesIn(
      valueAt(subnet, 'properties.addressPrefix'),
      valueAt(subnet, 'properties.addressPrefixes'),
    ).every((range) => rangesIn(space).some((outer) => contains(outer, range)));
  const stranded = asList(live('properties.subnets')).find(
    (subnet) => holds(from, subnet) && !holds(to, subnet),
  );
  return stranded
    ? `The subnet ${textAt(stranded, 'name')} lies in a range that would go. Keep that range until the subnet has moved or gone, and remove it in a later change.`
    : undefined;
};

export const virtualNetwork: Profile = {
  name: 'VirtualNetwork',
  summary: 'A private address space.',
  type: 'Microsoft.Network/virtualNetworks',
  sdk: { package: '@azure/arm-network', models: ['VirtualNetwork'] },
  write: { patchesTags: true },
  fields: {
    'properties.subnets': { embedded: true },
    'properties.virtualNetworkPeerings': { embedded: true },
    'properties.addressSpace.addressPrefixes': {
      ignoresCase: true,
      whenOmitted: 'kept',
      refuses: strandsASubnet,
    },
    'properties.dhcpOptions.dnsServers': { ordered: true },
    'properties.privateEndpointVNetPolicies': { default: 'Disabled' },
  },
};
