import type { Finding } from '../../core/diagnostic.ts';
import { labelOf } from '../../core/id.ts';
import { regionOf } from '../region.ts';
import { ipConfigurationsOf } from './attachments.ts';
import { forEach, repeats, type Check, type Subject } from './resource-set.ts';
import type { Field } from './field.ts';
import { error, missing, warning, within } from './findings.ts';
import { isV2 } from './gateways.ts';

function* settings(address: Subject): Iterable<Finding> {
  const [sku, allocation] = [address.at('sku.name'), address.properties.at('publicIPAllocationMethod')];
  if (sku.is('Standard', 'StandardV2') && allocation.is('Dynamic'))
    yield error(allocation, 'sku-mismatch', `A ${sku.text} public IP cannot be Dynamic. Use Static.`);
  yield* within(address.properties.at('idleTimeoutInMinutes'), 4, 30);
  const [mode, plan] = ['protectionMode', 'ddosProtectionPlan'].map(address.properties.at('ddosSettings').at);
  if (plan?.isSet && mode?.is('Disabled', 'VirtualNetworkInherited'))
    yield error(
      plan,
      'conflicting-settings',
      'A protection plan needs protectionMode: Enabled. Set that, or remove the plan.',
    );
}

/** A subscription's limit can be raised, and a range of one's own can be larger still, but not without bound. */
function* prefixSize({ properties }: Subject): Iterable<Finding> {
  const [length, version] = [properties.at('prefixLength'), properties.at('publicIPAddressVersion')];
  if (length.number === undefined || version.isLookup) return;
  const bits = version.is('IPv6') ? 128 : 32;
  const usual = `Use ${bits - 4} to ${bits - 1}`;
  if (!version.isSet && length.number >= 124 && length.number < 128)
    yield missing(length, 'publicIPAddressVersion: IPv6', 'for a prefix of this length');
  else if (length.number < bits / 2 || length.number > bits)
    yield error(length, 'out-of-range', `prefixLength cannot be ${length.number}. ${usual}.`);
  else if ((length.number < bits - 4 && !properties.at('customIPPrefix').isSet) || length.number === bits)
    yield warning(
      length,
      'out-of-range',
      `Azure may refuse a /${length.number}. ${usual}, unless your subscription allows others.`,
    );
}

export function publicAddressesOf(user: Subject): Field[] {
  if (user.kind !== 'NatGateway')
    return ipConfigurationsOf(user).map((entry) => entry.at('publicIPAddress.id'));
  return ['publicIpAddresses', 'publicIpAddressesV6']
    .flatMap((list) => user.properties.at(list).entries())
    .map((reference) => reference.at('id'));
}

/** Empty where any will do, or Git does not say. */
function skuNeededBy(user: Subject): string {
  const sku = user.at('sku.name');
  if (user.kind === 'BastionHost' || user.kind === 'AzureFirewall') return 'Standard';
  if (user.kind === 'ApplicationGateway') return isV2(user) ? 'Standard' : '';
  if (user.kind === 'NatGateway') return sku.isSet ? sku.text : 'Standard';
  return sku.is('Basic', 'Standard') ? sku.text : '';
}

function* fit(user: Subject, reference: Field, address: Subject): Iterable<Finding> {
  const [needed, sku] = [skuNeededBy(user), address.at('sku.name')];
  if (needed === '') return;
  if (sku.text !== '' && !sku.is(needed)) {
    // Which services take StandardV2 is still changing, and a gateway that names no SKU may have it.
    const isCertain = !sku.is('StandardV2') || (user.kind === 'NatGateway' && user.at('sku.name').isSet);
    const message = `${labelOf(address)} is ${sku.text}, and this ${user.kind} needs a ${needed} public IP. Make the SKUs match.`;
    yield (isCertain ? error : warning)(reference, 'sku-mismatch', message);
  } else if (
    !sku.isSet &&
    needed !== 'Basic' &&
    address.properties.at('publicIPAllocationMethod').is('Dynamic')
  ) {
    const message = `${labelOf(address)} is Dynamic, and this ${user.kind} needs a ${needed} public IP. Make it ${needed} and Static.`;
    yield warning(reference, 'sku-mismatch', message);
  }
}

const users: Check = function* (resourceSet) {
  const uses = resourceSet
    .ofKind(
      'NatGateway',
      'LoadBalancer',
      'BastionHost',
      'NetworkInterface',
      'ApplicationGateway',
      'AzureFirewall',
    )
    .flatMap((user) => publicAddressesOf(user).map((reference) => ({ user, reference })));
  for (const { user, reference } of uses) {
    const address = resourceSet.find(reference.text);
    if (address) yield* fit(user, reference, address);
  }
  for (const [{ user, reference }, first] of repeats(uses, ({ reference }) => reference.text)) {
    if (user === first.user) continue;
    const message = `${labelOf(first.user)} already uses ${resourceSet.labelOfId(reference.text)}. Give each a public IP of its own.`;
    yield error(reference, 'address-in-use', message);
  }
};

const labelIn = ({ properties }: Subject) => properties.at('dnsSettings.domainNameLabel');

export const repeatedLabels: Check = function* (resourceSet) {
  // With a scope, Azure adds a hash to the name.
  const named = resourceSet
    .ofKind('PublicIPAddress')
    .filter(
      (each) => labelIn(each).text !== '' && !each.properties.at('dnsSettings.domainNameLabelScope').isSet,
    );
  for (const [address, first] of repeats(
    named,
    (each) => `${labelIn(each).text} ${regionOf(each.at('location').text)}`,
  ))
    yield error(
      labelIn(address),
      'address-in-use',
      `${labelOf(first)} already has this DNS label. Choose another.`,
    );
};

export const publicAddressChecks: Check[] = [
  forEach('PublicIPAddress', settings),
  forEach('PublicIPPrefix', prefixSize),
  forEach('NatGateway', ({ properties }) => within(properties.at('idleTimeoutInMinutes'), 4, 120)),
  users,
];
