import { contains, parseAddress, parseCidr, type Range } from '../../../catalog/cidr.ts';
import { nameOf } from '../../../core/id.ts';
import { sameJson } from '../../../core/json/value.ts';
import type { Code, Problem } from '../../diagnostics/report.ts';
import { fieldAt, type Place } from '../../source/place.ts';
import { controlPlaneSubnetOf, type Cluster } from './cluster.ts';
import {
  holdsNodes,
  MOST_OUTBOUND_ADDRESSES,
  outboundFrontends,
  PUBLIC_CLOUD,
  type Egress,
} from './defaults.ts';
import type { Field } from './field.ts';

/* What Cluster API refuses in any AzureCluster. What Azure itself refuses is left to the catalog's checks. */

type Problems = Iterable<Problem>;

export const isClusterName = (name: string): boolean => /^[a-z\d][a-z\d-]{0,42}[a-z\d]$/.test(name);

const error = (code: Code, { place }: { readonly place: Place }, message: string): Problem => ({
  severity: 'error',
  code,
  place,
  message,
});

const unused = ({ place }: Field, why: string): Problem => ({
  severity: 'warning',
  code: 'no-effect',
  place,
  message: `${fieldAt(place)} has no effect: ${why}. Remove it.`,
});

function* within(field: Field, least: number, most: number): Problems {
  if (field.number !== undefined && (field.number < least || field.number > most))
    yield error('bad-value', field, `${fieldAt(field.place)} is ${field.number}. Use ${least} to ${most}.`);
}

function* repeated(fields: readonly Field[], keyOf: (field: Field) => string): Iterable<Field> {
  const seen = new Set<string>();
  for (const field of fields) {
    const key = keyOf(field).toLowerCase();
    if (seen.has(key)) yield field;
    seen.add(key);
  }
}

const textsOf = (list: Field) => list.items.map(({ text }) => text).join(', ');

/** What does not parse is reported where it becomes a resource. */
function isOutside(range: Range | undefined, blocks: Field): boolean {
  const parsed = blocks.items.map(({ text }) => parseCidr(text));
  return range !== undefined && parsed.every((block) => block && !contains(block, range));
}

/** Cluster API fills these in from Azure, and goes by the name beside them. */
function* ids(field: Field): Problems {
  const [id, name] = [field.at('id'), field.at('name')];
  if (id.text !== '' && name.isSet && !name.is(nameOf(id.text)))
    yield unused(id, `the resource is found by its name, ${name.text}`);
  for (const item of field.items) yield* ids(item);
  for (const [key, inner] of field.entries) if (key !== 'tags') yield* ids(inner);
}

function* securityRule(rule: Field): Problems {
  const [source, sources] = [rule.at('source'), rule.at('sources')];
  if (source.isSet && sources.given)
    yield error('conflict', sources, 'A rule has source or sources, not both. Remove one.');
  if (!source.isSet && !sources.given)
    yield error('missing-field', source, 'This rule has no source. Set source or sources.');
}

function* blocksOutside(blocks: Field, space: Field): Problems {
  // The catalog's check says this too, but trusts only a range that is written.
  if (space.given) return;
  for (const block of blocks.items.filter(({ text }) => isOutside(parseCidr(text), space))) {
    const message = `${block.text} is outside the network (${textsOf(space)}). Set cidrBlocks of the subnet or of vnet so that it lies inside.`;
    yield error('bad-value', block, message);
  }
}

function* subnet(field: Field, space: Field): Problems {
  const blocks = field.at('cidrBlocks');
  yield* blocksOutside(blocks, space);
  for (const needed of [field.at('name'), blocks].filter(({ isSet }) => !isSet))
    yield error('missing-field', needed, `This subnet has no default for ${fieldAt(needed.place)}. Set it.`);

  const rules = field.at('securityGroup.securityRules');
  for (const rule of rules.items) yield* securityRule(rule);
  if (rules.given && !field.at('securityGroup.name').isSet)
    yield error('missing-field', rules, 'These rules are in no security group. Set its name.');
  if (holdsNodes(field.json ?? null) && field.at('natGateway.name').isSet) return;
  for (const setting of ['zones', 'ip.name', 'ip.dnsName', 'ip.ipTags'].flatMap(
    (path) => field.at(`natGateway.${path}`).given ?? [],
  ))
    yield unused(setting, 'no NAT gateway is made for this subnet');
}

function* network({ network }: Cluster): Problems {
  const subnets = network.at('subnets').items;
  for (const each of subnets) yield* subnet(each, network.at('vnet.cidrBlocks'));
  for (const name of repeated(
    subnets.map((each) => each.at('name')),
    ({ text }) => text,
  ))
    yield error('duplicate-entry', name, `Another subnet is named ${name.text}. Rename one.`);
  const remoteOf = (peering: Field) =>
    `${peering.at('resourceGroup').text}/${peering.at('remoteVnetName').text}`;
  for (const peering of repeated(network.at('vnet.peerings').items, remoteOf))
    yield error('duplicate-entry', peering, `${remoteOf(peering)} is peered twice. Remove one.`);
}

function* apiServer(cluster: Cluster): Problems {
  const balancer = cluster.network.at('apiServerLB');
  if (!balancer.isSet) {
    for (const field of [balancer.given, cluster.network.at('additionalAPIServerLBPorts').given])
      if (field) yield unused(field, 'controlPlaneEnabled is false');
    return;
  }
  yield* within(balancer.at('idleTimeoutInMinutes'), 4, 30);
  const [frontends, count] = [balancer.at('frontendIPs'), balancer.at('frontendIPsCount')];
  if (count.isSet && count.number !== 1)
    yield error('bad-value', count, 'The API server has one frontend. Remove frontendIPsCount.');

  const addressesOf = (frontend: Field) =>
    ['publicIP', 'privateIP'].filter((key) => frontend.at(key).isSet).join('+');
  const layout = frontends.items.map(addressesOf).sort().join(' ');
  if (balancer.at('type').is('Internal')) {
    if (layout !== 'privateIP')
      yield error(
        'bad-value',
        frontends,
        'An Internal API server has exactly one frontend, with a privateIP and no publicIP. Write that one.',
      );
  } else if (layout !== 'publicIP' && layout !== 'privateIP publicIP') {
    yield error(
      'bad-value',
      frontends,
      'A Public API server has exactly one frontend with a publicIP, and no privateIP in it. Write that one.',
    );
  }

  const blocks = controlPlaneSubnetOf(cluster)?.at('cidrBlocks');
  for (const address of frontends.items.map((frontend) => frontend.at('privateIP'))) {
    if (blocks && !blocks.given && isOutside(parseAddress(address.text), blocks))
      yield error(
        'bad-value',
        address,
        `${address.text} is outside the control-plane subnet (${textsOf(blocks)}). Pick an address inside it.`,
      );
  }
}

function* outbound(balancer: Field, { name }: Cluster, egress: Egress): Problems {
  if (!balancer.isSet) return;
  yield* within(balancer.at('idleTimeoutInMinutes'), 4, 30);
  yield* within(balancer.at('frontendIPsCount'), 0, MOST_OUTBOUND_ADDRESSES);
  if (!balancer.at('type').is('Public'))
    yield unused(balancer.at('type'), 'an outbound balancer is always Public');
  const frontends = balancer.at('frontendIPs');
  if (!sameJson(frontends.json, outboundFrontends(balancer.json, name.text, egress)))
    yield unused(
      frontends,
      'Cluster API names the frontends of an outbound balancer itself, by frontendIPsCount',
    );
}

function* privateCluster({ network }: Cluster): Problems {
  const [zone, zoneGroup] = [network.at('privateDNSZoneName'), network.at('privateDNSZoneResourceGroup')];
  for (const field of [network.at('controlPlaneOutboundLB'), zone]) {
    if (field.isSet && !network.at('apiServerLB.type').is('Internal'))
      yield error(
        'conflict',
        field,
        `${fieldAt(field.place)} needs an Internal API server. Set apiServerLB.type to Internal, or remove this.`,
      );
  }
  if (zoneGroup.isSet && !zone.isSet)
    yield error(
      'missing-field',
      zoneGroup,
      'privateDNSZoneResourceGroup needs privateDNSZoneName. Set that, or remove this.',
    );
  if (zone.isSet && network.at('privateDNSZone').is('None')) yield unused(zone, 'privateDNSZone is None');
}

/** Of the bastion's subnet, Cluster API reads only the range, the service endpoints and the names of what is attached. */
const NOT_FOR_BASTION = [
  'natGateway.name',
  'natGateway.zones',
  'natGateway.ip.name',
  'natGateway.ip.dnsName',
  'natGateway.ip.ipTags',
  'privateEndpoints',
  'securityGroup.securityRules',
  'securityGroup.tags',
];

function* bastion({ spec, network }: Cluster): Problems {
  const host = spec.at('bastionSpec.azureBastion');
  if (host.at('enableTunneling').json === true && !host.at('sku').is('Standard'))
    yield error(
      'conflict',
      host.at('enableTunneling'),
      'Tunnelling needs a Standard bastion. Set sku to Standard, or remove this.',
    );
  for (const field of NOT_FOR_BASTION.flatMap((path) => host.at(`subnet.${path}`).given ?? [])) {
    const message = `${fieldAt(field.place)} is not supported here: Cluster API makes nothing of it for the bastion's subnet. Remove it, or declare that resource in a manifest of its own.`;
    yield error('unsupported-field', field, message);
  }
  yield* blocksOutside(host.at('subnet.cidrBlocks'), network.at('vnet.cidrBlocks'));
}

export function* problemsIn(cluster: Cluster): Problems {
  const { name, spec } = cluster;
  if (!isClusterName(name.text))
    yield error(
      'bad-name',
      name,
      "A cluster's name has 2 to 44 lower-case letters, digits and inner hyphens. Rename it.",
    );
  if (!spec.at('azureEnvironment').is(PUBLIC_CLOUD)) {
    const message =
      'trueup works in the cloud that TRUEUP_CLOUD names, whatever azureEnvironment says. Make sure that they agree.';
    yield { ...error('no-effect', spec.at('azureEnvironment'), message), severity: 'warning' };
  }
  yield* ids(cluster.network);
  yield* network(cluster);
  yield* apiServer(cluster);
  yield* outbound(cluster.network.at('nodeOutboundLB'), cluster, 'node');
  yield* outbound(cluster.network.at('controlPlaneOutboundLB'), cluster, 'controlplane');
  yield* privateCluster(cluster);
  yield* bastion(cluster);
}
