import type { Finding } from '../../core/diagnostic.ts';
import { contains, formatAddress, parseAddress } from '../cidr.ts';
import { CLUSTER_CONFLICTS } from '../profiles/containers/cluster-conflicts.ts';
import { declaredConflicts } from './conflicts.ts';
import { forEach, type Check, type Subject } from './resource-set.ts';
import { fieldNameOf, oneOrMany, type Field } from './field.ts';
import { error, warning, within } from './findings.ts';
import { overlapFinder } from './overlap.ts';
import { addressSyntax, blocksOf, cidrSyntax, firstOverlap, looksLikeAddress, type Block } from './ranges.ts';

export const RESERVED_BY_AKS = ['169.254.0.0/16', '172.30.0.0/16', '172.31.0.0/16', '192.0.2.0/24'];

/** AKS asks for a range smaller than this; whether it refuses exactly this is not certain. */
const WIDEST_SERVICE_PREFIX = 12;

const MOST = {
  'loadBalancerProfile.managedOutboundIPs.count': 100,
  'loadBalancerProfile.allocatedOutboundPorts': 64_000,
  'loadBalancerProfile.idleTimeoutInMinutes': 120,
  'natGatewayProfile.managedOutboundIPProfile.count': 16,
  'natGatewayProfile.idleTimeoutInMinutes': 120,
};

export const profileOf = (cluster: Subject): Field => cluster.properties.at('networkProfile');

/** `podCidrs` repeats `podCidr`, and `serviceCidrs` repeats `serviceCidr`: each range counts once. */
function rangeFields(cluster: Subject, use: 'pod' | 'service'): Field[] {
  const [one, many] = [profileOf(cluster).at(`${use}Cidr`), profileOf(cluster).at(`${use}Cidrs`)];
  return oneOrMany(one, many).filter((field) => field === one || !field.is(one.text));
}

/** Without an overlay, Azure CNI gives pods addresses from a subnet. */
const hasNoPodRange = (cluster: Subject): boolean =>
  profileOf(cluster).at('networkPlugin').is('azure') && !profileOf(cluster).at('networkPluginMode').isSet;

export const podBlocks = (cluster: Subject): Block[] =>
  hasNoPodRange(cluster) ? [] : blocksOf(rangeFields(cluster, 'pod'));
export const serviceBlocks = (cluster: Subject): Block[] => blocksOf(rangeFields(cluster, 'service'));

function* plugin(cluster: Subject): Iterable<Finding> {
  const [podCidr] = rangeFields(cluster, 'pod');
  if (podCidr && hasNoPodRange(cluster) && cluster.isComplete) {
    const message = `With networkPlugin azure, pods take their addresses from the subnet and there is no pod range. Remove ${fieldNameOf(podCidr)}, or add networkPluginMode: overlay.`;
    yield error(podCidr, 'pod-cidr-not-allowed', message);
  }
}

function* settings(cluster: Subject): Iterable<Finding> {
  yield* declaredConflicts(cluster, CLUSTER_CONFLICTS, 'conflicting-settings');
  const identities = cluster.at('identity.userAssignedIdentities');
  const [, second] = identities.members();
  if (second)
    yield error(
      second[1],
      'conflicting-settings',
      'A cluster takes one user-assigned identity. Remove the others.',
    );
  else if (identities.members().length > 0 && cluster.at('identity.type').is('SystemAssigned'))
    yield error(
      identities,
      'conflicting-settings',
      'The type SystemAssigned takes no identities. Remove this one, or use UserAssigned.',
    );
}

function* egress(cluster: Subject): Iterable<Finding> {
  const { at } = profileOf(cluster);
  for (const [path, most] of Object.entries(MOST)) yield* within(at(path), 0, most);
  const ports = at('loadBalancerProfile.allocatedOutboundPorts');
  if ((ports.number ?? 0) % 8 !== 0)
    yield error(ports, 'out-of-range', 'Azure hands out ports in eights. Use a multiple of 8.');
}

function* ranges(cluster: Subject): Iterable<Finding> {
  const authorized = cluster.properties
    .at('apiServerAccessProfile.authorizedIPRanges')
    .entries()
    .filter(({ text }) => looksLikeAddress(text) && !parseAddress(text));
  for (const field of [...rangeFields(cluster, 'pod'), ...rangeFields(cluster, 'service'), ...authorized])
    yield* cidrSyntax(field, warning);

  const [pods, services] = [podBlocks(cluster), serviceBlocks(cluster)];
  for (const block of [...pods, ...services]) {
    const reserved = firstOverlap(block, RESERVED_BY_AKS);
    if (!reserved) continue;
    const message = `${block.field.text} overlaps ${reserved}, which AKS reserves. Pick another range.`;
    yield error(block.field, 'reserved-range', message);
  }
  const podRangeAt = overlapFinder(pods);
  for (const service of services) {
    const { field, family, prefixLength } = service;
    const pod = podRangeAt(service);
    if (pod) {
      const message = `The service range ${field.text} overlaps the pod range ${pod.field.text}. Move one of them.`;
      yield error(field, 'cluster-range-overlap', message);
    }
    if (family === 'ipv4' && prefixLength <= WIDEST_SERVICE_PREFIX) {
      const report = prefixLength < WIDEST_SERVICE_PREFIX ? error : warning;
      const message = `${field.text} is too large for services. Use a /${WIDEST_SERVICE_PREFIX + 1} or smaller.`;
      yield report(field, 'service-cidr-size', message);
    }
  }
}

function* dnsService(cluster: Subject): Iterable<Finding> {
  const field = profileOf(cluster).at('dnsServiceIP');
  yield* addressSyntax(field);
  const address = parseAddress(field.text);
  const services = serviceBlocks(cluster).filter(({ family }) => family === address?.family);
  const range = services.find((service) => address && contains(service, address)) ?? services[0];
  if (!address || !range) return;

  const remedy = `Use another address inside it, such as ${formatAddress(range.family, range.first + 10n)}.`;
  if (!contains(range, address))
    yield error(
      field,
      'dns-service-ip',
      `${field.text} is outside the service range ${range.field.text}. ${remedy}`,
    );
  else if (address.first <= range.first + 1n)
    yield error(
      field,
      'dns-service-ip',
      `Kubernetes keeps ${field.text} of ${range.field.text} for itself. ${remedy}`,
    );
}

export const clusterProfileChecks: Check[] = [
  forEach('ManagedCluster', plugin, settings, egress, ranges, dnsService),
];
