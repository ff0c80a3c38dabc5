import type { Finding } from '../../core/diagnostic.ts';
import { labelOf } from '../../core/id.ts';
import { contains, formatAddress, parseAddress } from '../cidr.ts';
import { ipConfigurationsIn, ipConfigurationsOf } from './attachments.ts';
import { forEach, repeats, type Check, type ResourceSet, type Subject } from './resource-set.ts';
import type { Field } from './field.ts';
import { error, missing, noEffect } from './findings.ts';
import { addressSyntax, knownBlocks, textOf } from './ranges.ts';

/** The network address, the gateway and two for DNS. Azure keeps the last one as well. */
const RESERVED_AT_START = 4n;

interface StaticAddress {
  readonly field: Field;
  readonly subnetId: string;
}

const configurationsIn = (resourceSet: ResourceSet) =>
  ipConfigurationsIn(resourceSet, 'NetworkInterface', 'LoadBalancer', 'ApplicationGateway');

const allocation: Check = function* (resourceSet) {
  for (const configuration of configurationsIn(resourceSet)) {
    const [method, address] = [
      configuration.at('privateIPAllocationMethod'),
      configuration.at('privateIPAddress'),
    ];
    if (method.is('Static') && !address.isSet && configuration.at('subnet').isSet)
      yield missing(method, 'privateIPAddress', 'when the allocation is Static');
    if (method.is('Dynamic') && address.isSet)
      yield noEffect(address, 'while the allocation is Dynamic', 'set privateIPAllocationMethod to Static');
  }
};

/** Several members of a private endpoint's service may share one address. */
function endpointAddresses({ properties }: Subject): StaticAddress[] {
  const fields = properties
    .at('ipConfigurations')
    .entries()
    .map((entry) => entry.at('properties.privateIPAddress'));
  const distinct = new Map(fields.map((field) => [field.text, field]));
  return [...distinct.values()].map((field) => ({ field, subnetId: properties.at('subnet.id').text }));
}

function* fit(field: Field, subnet: Subject | undefined): Iterable<Finding> {
  const [address, blocks] = [parseAddress(field.text), knownBlocks(subnet)];
  if (!subnet || !address || blocks.length === 0) return;
  const block = blocks.find((candidate) => contains(candidate, address));
  if (!block) {
    const message = `${field.text} is outside ${labelOf(subnet)} (${textOf(blocks)}). Pick an address inside it.`;
    yield error(field, 'address-outside-subnet', message);
    return;
  }
  const [first, last] = [block.first + RESERVED_AT_START, block.last - 1n];
  if (block.family === 'ipv4' && !contains({ family: 'ipv4', first, last }, address)) {
    const usable = `${formatAddress('ipv4', first)} to ${formatAddress('ipv4', last)}`;
    yield error(
      field,
      'reserved-range',
      `Azure keeps ${field.text} of ${labelOf(subnet)} for itself. Use ${usable}.`,
    );
  }
}

const staticAddresses: Check = function* (resourceSet) {
  const addresses = [
    ...configurationsIn(resourceSet)
      .filter((entry) => entry.at('privateIPAllocationMethod').is('Static'))
      .map((entry) => ({ field: entry.at('privateIPAddress'), subnetId: entry.at('subnet.id').text })),
    ...resourceSet.ofKind('PrivateEndpoint').flatMap(endpointAddresses),
  ];
  for (const { field, subnetId } of addresses) {
    // A NIC may also take a whole block, written as a range.
    if (!field.text.includes('/')) yield* addressSyntax(field);
    yield* fit(field, resourceSet.find(subnetId));
  }
  const keyOf = ({ field, subnetId }: StaticAddress) => {
    const address = parseAddress(field.text);
    return address && subnetId && `${subnetId} ${address.first}`;
  };
  for (const [{ field }, first] of repeats(addresses, keyOf))
    yield error(
      field,
      'address-in-use',
      `${labelOf(first.field)} already has ${field.text}. Pick a free address.`,
    );
};

function* oneSubnet(nic: Subject): Iterable<Finding> {
  const [first, ...others] = ipConfigurationsOf(nic)
    .map((entry) => entry.at('subnet.id'))
    .filter(({ text }) => text !== '');
  for (const subnet of others.filter((other) => !other.is(first?.text ?? '')))
    yield error(
      subnet,
      'conflicting-settings',
      'All IP configurations of an interface are in one subnet. Use the same for each.',
    );
}

export const privateAddressChecks: Check[] = [
  allocation,
  forEach('NetworkInterface', oneSubnet),
  staticAddresses,
];
