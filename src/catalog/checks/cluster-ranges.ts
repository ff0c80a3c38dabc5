import type { Finding } from '../../core/diagnostic.ts';
import { idKey, labelOf } from '../../core/id.ts';
import { overlaps } from '../cidr.ts';
import { podBlocks, profileOf, RESERVED_BY_AKS, serviceBlocks } from './cluster-profile.ts';
import { parentIdOf, type Check, type ResourceSet, type Subject } from './resource-set.ts';
import { error, warning, type Report } from './findings.ts';
import { overlapFinder, type OverlapFinder } from './overlap.ts';
import { remoteOf } from './peerings.ts';
import { firstOverlap, knownBlocks, type Block } from './ranges.ts';

const DEFAULT_SERVICE_CIDR = '10.0.0.0/16';

/** The addresses around a cluster's nodes. */
interface Surroundings {
  readonly subnetAt: OverlapFinder<Block>;
  /** The network's own address space, and its peers'. */
  readonly networkAt: OverlapFinder<Block>;
}

function surroundingsOf(networkId: string, resourceSet: ResourceSet): Surroundings {
  const peers = resourceSet
    .childrenOf(networkId, 'VirtualNetworkPeering')
    .map((peering) => remoteOf(peering).text);
  return {
    subnetAt: overlapFinder(resourceSet.childrenOf(networkId, 'Subnet').flatMap(knownBlocks)),
    networkAt: overlapFinder([networkId, ...peers].map(resourceSet.find).flatMap(knownBlocks)),
  };
}

const collision = (report: Report, use: string, { field }: Block, other: Block): Finding =>
  report(
    field,
    'cluster-range-overlap',
    `The ${use} range ${field.text} overlaps ${other.field.text} of ${labelOf(other.field)}. Pick a range that the cluster's network does not reach.`,
  );

/** AKS refuses the overlaps that it looks for. The others it accepts, and those addresses become unreachable. */
function* ranges(cluster: Subject, nodes: readonly Block[], around: Surroundings): Iterable<Finding> {
  for (const service of serviceBlocks(cluster)) {
    const subnet = around.subnetAt(service);
    const other = subnet ?? around.networkAt(service);
    if (other) yield collision(subnet ? error : warning, 'service', service, other);
  }
  for (const pod of podBlocks(cluster)) {
    const subnet = nodes.find((block) => overlaps(block, pod));
    const other = subnet ?? around.subnetAt(pod) ?? around.networkAt(pod);
    if (other) yield collision(subnet ? error : warning, 'pod', pod, other);
  }
}

function* nodeSubnets(cluster: Subject, nodes: readonly Block[]): Iterable<Finding> {
  const profile = profileOf(cluster);
  const takesDefault =
    cluster.isComplete && !profile.at('serviceCidr').isSet && !profile.at('serviceCidrs').isSet;
  for (const block of nodes) {
    const subnet = `${block.field.text} of ${labelOf(block.field)}`;
    if (takesDefault && firstOverlap(block, [DEFAULT_SERVICE_CIDR])) {
      const message = `A new cluster's service range is ${DEFAULT_SERVICE_CIDR}, which overlaps ${subnet}. Set serviceCidr and dnsServiceIP in networkProfile.`;
      yield warning(profile, 'cluster-range-overlap', message);
    }
    const reserved = firstOverlap(block, RESERVED_BY_AKS);
    if (reserved) {
      const message = `The nodes are in ${subnet}, and AKS reserves ${reserved}. Use a subnet in another range.`;
      yield warning(cluster, 'reserved-range', message);
    }
  }
}

const clusterRanges: Check = function* (resourceSet) {
  // Many clusters may share one large network, which is sorted only once.
  const networks = new Map<string, Surroundings>();
  for (const cluster of resourceSet.ofKind('ManagedCluster')) {
    const subnetIds = resourceSet
      .childrenOf(cluster.id, 'AgentPool')
      .map(({ properties }) => idKey(properties.at('vnetSubnetID').text))
      .filter(Boolean);
    // All the pools of a cluster are in one network.
    const networkId = parentIdOf(subnetIds[0] ?? '');
    if (networkId === '') continue;
    const around = networks.get(networkId) ?? surroundingsOf(networkId, resourceSet);
    networks.set(networkId, around);
    const nodes = [...new Set(subnetIds)].map(resourceSet.find).flatMap(knownBlocks);
    yield* ranges(cluster, nodes, around);
    yield* nodeSubnets(cluster, nodes);
  }
};

export const clusterRangeChecks: Check[] = [clusterRanges];
