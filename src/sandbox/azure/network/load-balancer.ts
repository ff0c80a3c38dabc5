import { badRequest } from '../http.ts';
import { at, bodiesAt, type Body, withProperties } from '../json.ts';
import { assignAddresses } from './addresses.ts';
import { backendPool } from './backend-pool.ts';
import { defineNetworkType } from './define.ts';
import { FRONTEND, LOAD_BALANCER, NIC_IP_CONFIGURATION } from './names.ts';
import { checkPublicIpFree, withSku } from './public-ip-address.ts';
import { referenceAt } from './references.ts';

const listed = (list: string) => ({ name: `${LOAD_BALANCER}/${list}`, list });

const usedBy = (...lists: string[]) =>
  Object.fromEntries(lists.map((list) => [list, { from: [listed(list).name] }]));

const protocol = ['Tcp', 'Udp', 'All', 'Http', 'Https'];

const forwarding = {
  idleTimeoutInMinutes: 4,
  enableFloatingIP: false,
  enableDestinationServiceEndpoint: false,
  enableTcpReset: false,
  allowBackendPortConflict: false,
};

const frontend = defineNetworkType({
  name: FRONTEND,
  list: 'frontendIPConfigurations',
  defaults: { privateIPAllocationMethod: 'Dynamic' },
  enums: { privateIPAllocationMethod: ['Static', 'Dynamic'], privateIPAddressVersion: ['IPv4', 'IPv6'] },
  backReferences: usedBy('loadBalancingRules', 'inboundNatRules', 'inboundNatPools', 'outboundRules'),
  complete(body, write) {
    if (!['subnet', 'publicIPAddress', 'publicIPPrefix'].some((property) => referenceAt(body, property))) {
      const reason = `${write.id.path} must refer to a subnet, a public address or a public prefix.`;
      throw badRequest('FrontendIPConfigurationHasNoSubnetOrPublicIPAddressOrPublicIPPrefix', reason);
    }
    checkPublicIpFree(write, referenceAt(body, 'publicIPAddress'));
    return { ...body, zones: write.sent.zones };
  },
});

/** A rule's pool reads back in both the singular and the plural property, whichever was sent. */
function withBothPoolForms(body: Body): Body {
  const single = at(body, 'properties.backendAddressPool');
  const several = bodiesAt(body, 'properties.backendAddressPools');
  if (several.length > 1 || (!single && several.length === 0)) return body;
  const pool = single ?? several[0] ?? null;
  return withProperties(body, { backendAddressPool: pool, backendAddressPools: [pool] });
}

const balancingRule = defineNetworkType({
  ...listed('loadBalancingRules'),
  defaults: { ...forwarding, loadDistribution: 'Default', disableOutboundSnat: false },
  required: ['frontendIPConfiguration', 'protocol', 'frontendPort'],
  enums: { protocol, loadDistribution: ['Default', 'SourceIP', 'SourceIPProtocol'] },
  complete: withBothPoolForms,
});

const probe = defineNetworkType({
  ...listed('probes'),
  defaults: { intervalInSeconds: 15, numberOfProbes: 2, probeThreshold: 1 },
  required: ['protocol', 'port'],
  enums: { protocol },
  backReferences: usedBy('loadBalancingRules'),
});

const natRule = defineNetworkType({
  ...listed('inboundNatRules'),
  writable: true,
  defaults: forwarding,
  enums: { protocol },
  backReferences: { backendIPConfiguration: { from: [NIC_IP_CONFIGURATION], single: true } },
});

const natPool = defineNetworkType({
  ...listed('inboundNatPools'),
  defaults: forwarding,
  enums: { protocol },
});

const outboundRule = defineNetworkType({
  ...listed('outboundRules'),
  defaults: { allocatedOutboundPorts: 1024, enableTcpReset: false, idleTimeoutInMinutes: 4 },
  required: ['backendAddressPool', 'frontendIPConfigurations', 'protocol'],
  enums: { protocol },
});

export const loadBalancer = defineNetworkType({
  name: LOAD_BALANCER,
  parts: [frontend, backendPool, balancingRule, probe, natRule, outboundRule, natPool],
  immutable: { 'sku.name': 'LoadBalancerSkuCannotBeChanged', 'sku.tier': 'LoadBalancerSkuCannotBeChanged' },
  complete: (body, write) => assignAddresses(withSku(body, write, 'Standard'), write, frontend),
});
