import type { Finding } from '../../core/diagnostic.ts';
import { labelOf, nameOf } from '../../core/id.ts';
import { parseAddress } from '../cidr.ts';
import { FLEXIBLE_SERVERS, servicesOf } from './delegations.ts';
import { forEach, type Check, type ResourceSet, type Subject } from './resource-set.ts';
import { error, noEffect, warning } from './findings.ts';
import { addressSyntax, knownBlocks } from './ranges.ts';

const SUBNET = 'properties.network.delegatedSubnetResourceId';
const ZONE = 'properties.network.privateDnsZoneArmResourceId';
const PUBLIC_ACCESS = 'properties.network.publicNetworkAccess';
const SINGLE_SERVER_PUBLIC_ACCESS = 'properties.publicNetworkAccess';

/** The rest of the name differs from cloud to cloud. */
const ZONE_NAME = /\.postgres\.database\./i;
const LONGEST_PREFIX = 28;

function* privateAccess(server: Subject): Iterable<Finding> {
  const [subnet, zone, publicAccess] = [server.at(SUBNET), server.at(ZONE), server.at(PUBLIC_ACCESS)];
  if (!subnet.isSet) {
    if (zone.isSet && server.isComplete)
      yield noEffect(zone, 'outside a network', 'add delegatedSubnetResourceId');
    return;
  }
  if (publicAccess.is('Enabled')) {
    const message =
      'A server in a subnet has no public access. Set it to Disabled, or remove delegatedSubnetResourceId.';
    yield error(publicAccess, 'private-access', message);
  }
  if (!zone.isSet && server.isComplete) {
    // A copy may take the zone from its source.
    const report = server.properties.at('sourceServerResourceId').isSet ? warning : error;
    const message = 'A server in a subnet needs a private DNS zone. Add privateDnsZoneArmResourceId.';
    yield report(subnet, 'private-access', message);
  }
  if (zone.text !== '' && !ZONE_NAME.test(nameOf(zone.text))) {
    const message = `A server cannot register in ${nameOf(zone.text)}. Use a zone that ends in .postgres.database.azure.com.`;
    yield warning(zone, 'private-access', message);
  }
}

function* delegatedSubnet(server: Subject, resourceSet: ResourceSet): Iterable<Finding> {
  const reference = server.at(SUBNET);
  const subnet = resourceSet.find(reference.text);
  if (subnet?.kind !== 'Subnet') return;
  const services = [subnet.properties.at('delegations'), ...servicesOf(subnet)];
  if (subnet.isComplete && !services.some((service) => service.isLookup || service.is(FLEXIBLE_SERVERS))) {
    const message = `${labelOf(subnet)} is not delegated to ${FLEXIBLE_SERVERS}. Add a delegation with that serviceName to it.`;
    yield error(reference, 'missing-delegation', message);
  }
  if (
    knownBlocks(subnet).some(({ family, prefixLength }) => family === 'ipv4' && prefixLength > LONGEST_PREFIX)
  ) {
    const message = `${labelOf(subnet)} is too small for a server. Use a /${LONGEST_PREFIX} or larger.`;
    yield warning(reference, 'subnet-size', message);
  }
}

function* firewallRange({ properties }: Subject): Iterable<Finding> {
  const [start, end] = [properties.at('startIpAddress'), properties.at('endIpAddress')];
  yield* addressSyntax(start, 'ipv4');
  yield* addressSyntax(end, 'ipv4');
  const [from, to] = [parseAddress(start.text), parseAddress(end.text)];
  if (from && from.family === to?.family && from.first > to.first)
    yield error(
      end,
      'firewall-range',
      `The range ends at ${end.text}, before its start at ${start.text}. Swap the two.`,
    );
}

function* firewallApplies(rule: Subject, resourceSet: ResourceSet): Iterable<Finding> {
  const server = resourceSet.parentOf(rule);
  if (!server) return;
  if (server.at(SUBNET).isSet) {
    const message = `${labelOf(server)} is in a subnet, and has no firewall. Remove this rule, and use a security rule on the subnet.`;
    yield error(rule, 'private-access', message);
  } else if ([PUBLIC_ACCESS, SINGLE_SERVER_PUBLIC_ACCESS].some((path) => server.at(path).is('Disabled'))) {
    const message = `This rule has no effect while publicNetworkAccess of ${labelOf(server)} is Disabled, and Azure may refuse it. Remove it, or enable public access.`;
    yield warning(rule, 'no-effect', message);
  }
}

export const serverAccessChecks: Check[] = [
  forEach('PostgreSQLFlexibleServer', privateAccess, delegatedSubnet),
  forEach('PostgreSQLFlexibleServerFirewallRule', firewallRange, firewallApplies),
  forEach('PostgreSQLServerFirewallRule', firewallRange, firewallApplies),
];
