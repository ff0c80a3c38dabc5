import { labelOf, nameOf, sameId } from '../../../core/id.ts';
import {
  asList,
  asText,
  isSet,
  sameText,
  textAt,
  valueAt,
  withValue,
  type JsonObject,
} from '../../../core/json/value.ts';
import {
  makesAnew,
  writesTo,
  type Edit,
  type Objection,
  type Surroundings,
} from '../../../core/plan/edit.ts';
import { parseCidr } from '../../cidr.ts';
import { subnetsOf } from './egress.ts';
import { poolsIn, poolsOf } from './family.ts';
import { BALANCER, NETWORK, OUTBOUND_TYPE, SUBNET } from './paths.ts';
import { standsInFor } from './pool-rotation.ts';
import { COUNT, inheritedCount, mostNodesOf, nodesOf, numberAt, peakNodesOf } from './pool-size.ts';

// Whether the nodes of a cluster have enough outbound ports and subnet addresses.

const PORTS = `${BALANCER}.allocatedOutboundPorts`;
const PREFIXES = ['properties.addressPrefix', 'properties.addressPrefixes'];
const PORTS_PER_ADDRESS = 64_000;
const RESERVED_PER_RANGE = 5;
const DEFAULT_MAX_PODS = 30;

type Pools = readonly JsonObject[];
type Measure = (pool: JsonObject | undefined) => number;

const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);
const grewIn = (edit: Edit, measure: Measure) =>
  edit.after !== undefined && (makesAnew(edit) || measure(edit.after) > measure(edit.before));

export const takesMoreRoom = (pool: Edit): boolean => grewIn(pool, peakNodesOf) || grewIn(pool, nodesOf);

/** Why these pools would lack ports. A prefix's size is not in the cluster's body, so it is not judged. */
function lackOfPorts(cluster: JsonObject | undefined, pools: Pools): string | undefined {
  const isBalanced = sameText(textAt(cluster, OUTBOUND_TYPE) || 'loadBalancer', 'loadBalancer');
  if (!isBalanced || isSet(valueAt(cluster, `${BALANCER}.outboundIPPrefixes.publicIPPrefixes`)))
    return undefined;
  const own = asList(valueAt(cluster, `${BALANCER}.outboundIPs.publicIPs`)).length;
  const addresses = Math.max(own, numberAt(cluster, `${BALANCER}.managedOutboundIPs.count`) ?? 0, 1);
  const [nodes, ports] = [sum(pools.map(peakNodesOf)), numberAt(cluster, PORTS) ?? 0];
  return nodes * ports > addresses * PORTS_PER_ADDRESS
    ? `Counting maxCount and surge, ${nodes} nodes need ${ports} outbound ports each, and the cluster's addresses have ${addresses * PORTS_PER_ADDRESS} in all. Add outbound addresses, lower allocatedOutboundPorts, or first merge smaller pools.`
    : undefined;
}

/** Without an overlay or a pod subnet, Azure CNI sets an address aside for every pod that a node may run. */
function addressesPerNode(cluster: JsonObject | undefined, pool: JsonObject): number {
  const isFlat =
    sameText(valueAt(cluster, `${NETWORK}.networkPlugin`), 'azure') &&
    !isSet(valueAt(cluster, `${NETWORK}.networkPluginMode`)) &&
    !isSet(valueAt(pool, 'properties.podSubnetID'));
  const pods = numberAt(pool, 'properties.maxPods') ?? 0;
  return isFlat ? 1 + (pods > 0 ? pods : DEFAULT_MAX_PODS) : 1;
}

const addressesIn = (subnet: JsonObject | undefined) =>
  sum(
    [...new Set(PREFIXES.flatMap((path) => valueAt(subnet, path) ?? []))]
      .map((range) => parseCidr(asText(range)))
      .map((cidr) => (cidr?.family === 'ipv4' ? 2 ** (32 - cidr.prefixLength) - RESERVED_PER_RANGE : 0)),
  );

/** Azure has refused a maxCount that does not fit, but not always. */
async function lackOfAddresses(
  cluster: JsonObject | undefined,
  pools: Pools,
  id: string,
  around: Surroundings,
): Promise<Objection[]> {
  const subnet = await around.find(id);
  const room = addressesIn(subnet?.after);
  const inside = pools.filter((pool) => sameId(textAt(pool, SUBNET), id));
  const [now = 0, most = 0] = [nodesOf, mostNodesOf].map((count) =>
    sum(inside.map((pool) => count(pool) * addressesPerNode(cluster, pool))),
  );
  if (!subnet || room === 0 || Math.max(now, most) <= room) return [];
  const need = now > room ? `The pools need ${now}` : `At their maxCount the pools need ${most}`;
  const message = `${need} addresses in ${labelOf(subnet)}, which has ${room}. Use fewer nodes, a lower maxPods or a larger subnet.`;
  return [{ severity: now > room ? 'error' : 'warning', message }];
}

/** An update is written before its pools, so it is the pools as they are now that must fit. */
export async function clusterCapacity(edit: Edit, around: Surroundings): Promise<Objection[]> {
  if (around.now === undefined || !writesTo(edit, BALANCER)) return [];
  const pools = poolsIn(makesAnew(edit) ? edit.after : edit.before);
  const message = lackOfPorts(edit.after, pools);
  const subnets = makesAnew(edit) ? subnetsOf(pools) : [];
  const addresses = await Promise.all(subnets.map((id) => lackOfAddresses(edit.after, pools, id, around)));
  return [...(message ? [{ severity: 'error', path: PORTS, message } as const] : []), ...addresses.flat()];
}

const largerOf = (a: JsonObject | undefined, b: JsonObject | undefined) =>
  (b && peakNodesOf(b) >= peakNodesOf(a) ? b : a) ?? {};

/** Pools are written in any order, so each of the others counts at its larger size. */
export async function poolCapacity(edit: Edit, cluster: Edit, around: Surroundings): Promise<Objection[]> {
  if (!edit.after || !takesMoreRoom(edit)) return [];
  const isRotated = edit.action === 'replace';
  const others = poolsOf(cluster, around)
    .filter(({ id }) => !sameId(id, edit.id))
    .map(({ before, after }) => largerOf(before, after))
    .filter((pool) => !(isRotated && sameText(standsInFor(pool), nameOf(edit.id))));
  const inherited = isRotated ? inheritedCount(edit.after, edit.before) : undefined;
  const own = inherited === undefined ? edit.after : withValue(edit.after, COUNT, inherited);
  const pools = [...others, own, ...(isRotated ? [largerOf(edit.before, own)] : [])];

  const ports = grewIn(edit, peakNodesOf) ? lackOfPorts(cluster.after, pools) : undefined;
  const [subnet] = grewIn(edit, mostNodesOf) ? subnetsOf([own]) : [];
  const objections: Objection[] = [
    ...(ports ? [{ severity: 'error', message: ports } as const] : []),
    ...(subnet ? await lackOfAddresses(cluster.after, pools, subnet, around) : []),
  ];
  const why = isRotated ? 'Its temporary pool needs room too. ' : '';
  return objections.map((each) => ({ ...each, message: `${why}${each.message}` }));
}

/** A pool grows only once its subnet has. */
export const roomFirst = (edit: Edit, { changingOfKind }: Surroundings): string[] =>
  (takesMoreRoom(edit) ? changingOfKind('Subnet') : [])
    .filter(({ id }) => sameId(id, textAt(edit.after, SUBNET)))
    .filter(({ before, after }) => before && addressesIn(after) > addressesIn(before))
    .map(({ id }) => id);
