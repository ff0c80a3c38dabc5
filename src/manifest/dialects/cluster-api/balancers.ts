import { controlPlaneSubnetOf, type Cluster } from './cluster.ts';
import { outboundFrontends, type Egress } from './defaults.ts';
import type { Field, ObjectTemplate } from './field.ts';
import { idOf, inClusterGroup, linkTo, placed, publicAddress, subnetOf, type Piece } from './piece.ts';

const PROBE = 'HTTPSProbe';

interface Balancer {
  readonly spec: Field;
  readonly name: Field;
  readonly pool: Field;
  /** All public, or all private. */
  readonly frontends: readonly Field[];
  readonly servesApi: boolean;
}

const isPublic = (frontend: Field) => frontend.at('publicIP').isSet;

function fnv1a(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
}

function apiServerLabel({ spec, ownerName }: Cluster, address: Field): string {
  const path = [spec.at('subscriptionID'), spec.at('resourceGroup'), address.at('name')].map(
    ({ text }) => text,
  );
  return `${ownerName}-${fnv1a(path.join('/')).toString(16)}`;
}

function frontendOf(cluster: Cluster, frontend: Field, zones: Field): ObjectTemplate {
  const name = frontend.at('name');
  const address = inClusterGroup(cluster, 'PublicIPAddress', frontend.at('publicIP.name'));
  if (isPublic(frontend)) return { name, properties: { publicIPAddress: linkTo(cluster, address) } };
  const subnet = controlPlaneSubnetOf(cluster);
  return {
    name,
    zones,
    properties: {
      subnet: subnet && linkTo(cluster, subnetOf(cluster, subnet)),
      privateIPAllocationMethod: 'Static',
      privateIPAddress: frontend.at('privateIP'),
    },
  };
}

function balancerPieces(cluster: Cluster, { spec, name, pool, frontends, servesApi }: Balancer): Piece[] {
  const address = inClusterGroup(cluster, 'LoadBalancer', name);
  const part = (list: string, entry: string) => ({ id: `${idOf(cluster, address)}/${list}/${entry}` });
  const frontendIds = frontends.map((frontend) => part('frontendIPConfigurations', frontend.at('name').text));
  const shared = {
    backendAddressPool: part('backendAddressPools', pool.text),
    idleTimeoutInMinutes: spec.at('idleTimeoutInMinutes'),
  };
  const rule = (ruleName: Field | string, port: Field | number) => ({
    name: ruleName,
    properties: {
      ...shared,
      protocol: 'Tcp',
      frontendPort: port,
      backendPort: port,
      disableOutboundSnat: true,
      frontendIPConfiguration: frontendIds[0],
      probe: part('probes', PROBE),
    },
  });
  const morePorts = cluster.network.at('additionalAPIServerLBPorts').items;
  const api = {
    loadBalancingRules: [
      rule('LBRuleHTTPS', cluster.apiServerPort),
      ...morePorts.map((each) => rule(each.at('name'), each.at('port'))),
    ],
    probes: [
      { name: PROBE, properties: { protocol: 'Https', port: cluster.apiServerPort, requestPath: '/readyz' } },
    ],
  };
  const outboundRule = {
    name: 'OutboundNATAllProtocols',
    properties: { ...shared, protocol: 'All', frontendIPConfigurations: frontendIds },
  };

  const zones = spec.at('availabilityZones');
  const edge = { extendedLocation: cluster.spec.at('extendedLocation') };
  const publicAddresses = frontends.filter(isPublic).map((frontend) => frontend.at('publicIP'));
  const properties = {
    frontendIPConfigurations: frontends.map((frontend) => frontendOf(cluster, frontend, zones)),
    backendAddressPools: [{ name: pool }],
    ...(servesApi && api),
    outboundRules: publicAddresses.length > 0 ? [outboundRule] : [],
  };
  const pace = { probes: [{ name: PROBE, properties: { intervalInSeconds: 15, probeThreshold: 1 } }] };
  return [
    // A public frontend has no zones of its own: they are its address's.
    ...publicAddresses.map((each) =>
      publicAddress(cluster, each, edge, {
        zones,
        label: servesApi ? apiServerLabel(cluster, each) : undefined,
      }),
    ),
    {
      ...address,
      body: { ...placed(cluster), ...edge, sku: { name: spec.at('sku') }, properties },
      initial: { properties: servesApi ? pace : {} },
    },
  ];
}

/** A private frontend beside the public one asks for a second, internal balancer. */
function apiServerBalancers(spec: Field): Balancer[] {
  const frontends = spec.at('frontendIPs').items;
  const sides = [frontends.filter(isPublic), frontends.filter((each) => !isPublic(each))];
  return sides
    .filter((side) => side.length > 0)
    .map((side, position) => {
      const named = (field: Field) => (position === 0 ? field : field.becomes(`${field.text}-internal`));
      return {
        spec,
        name: named(spec.at('name')),
        pool: named(spec.at('backendPool.name')),
        frontends: side,
        servesApi: true,
      };
    });
}

function outboundBalancers(cluster: Cluster, spec: Field, egress: Egress): Balancer[] {
  if (!spec.isSet) return [];
  const frontends = spec
    .at('frontendIPs')
    .becomes(outboundFrontends(spec.json, cluster.name.text, egress)).items;
  return [{ spec, name: spec.at('name'), pool: spec.at('backendPool.name'), frontends, servesApi: false }];
}

export function balancersOf(cluster: Cluster): Piece[] {
  const { network } = cluster;
  return [
    ...apiServerBalancers(network.at('apiServerLB')),
    ...outboundBalancers(cluster, network.at('nodeOutboundLB'), 'node'),
    ...outboundBalancers(cluster, network.at('controlPlaneOutboundLB'), 'controlplane'),
  ].flatMap((balancer) => balancerPieces(cluster, balancer));
}
