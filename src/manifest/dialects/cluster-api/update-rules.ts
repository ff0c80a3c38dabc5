import {
  asList,
  asObject,
  canonical,
  isList,
  isObject,
  sameText,
  type Json,
  type JsonObject,
} from '../../../core/json/value.ts';
import type { Fault } from '../../diagnostics/report.ts';
import { fieldAt } from '../../source/place.ts';
import { ownershipTagOf, usualZoneOf, type Cluster } from './cluster.ts';
import type { Field } from './field.ts';

/** A field that may not change, under a key that finds it again in the next commit. */
interface Pin {
  readonly key: string;
  readonly field: Field;
  /** While unset, it may be given a value. */
  readonly isSetOnce?: boolean;
  /** Unset means this, which another field decides. */
  readonly usually?: string;
}

const BALANCER_FIELDS = ['name', 'sku', 'type', 'idleTimeoutInMinutes', 'availabilityZones'];

/** Cluster API learns this from Azure. A manifest only hints at it, by pointing at a network that lies elsewhere. */
function ownsNetwork(cluster: Cluster): boolean {
  const vnet = cluster.network.at('vnet');
  if (vnet.at('tags').entries.some(([key, value]) => key === ownershipTagOf(cluster) && value.is('owned')))
    return true;
  return !vnet.at('id').isSet && vnet.at('resourceGroup').is(cluster.spec.at('resourceGroup').text);
}

function subnetPins(subnet: Field, isOwned: boolean): Pin[] {
  const pin = (path: string) => ({
    key: `subnets[${subnet.at('name').text.toLowerCase()}].${path}`,
    field: subnet.at(path),
  });
  return [
    ...(isOwned ? [pin('cidrBlocks')] : []),
    pin('routeTable.name'),
    pin('securityGroup.name'),
    { ...pin('natGateway.name'), isSetOnce: true },
  ];
}

/** A key that only one of two commits has pins nothing, which is how a subnet or a balancer may come and go. */
function pinsOf(cluster: Cluster, isOwned: boolean): Pin[] {
  const { spec, network } = cluster;
  const pin = (key: string) => ({ key, field: spec.at(key) });
  const balancerPins = (name: string) =>
    network.at(name).isSet ? BALANCER_FIELDS.map((field) => pin(`networkSpec.${name}.${field}`)) : [];
  const privateAddresses = network
    .at('apiServerLB.frontendIPs')
    .items.map((frontend) => frontend.at('privateIP'));
  const outboundCount = network.at('nodeOutboundLB.frontendIPsCount').number;
  return [
    ...['resourceGroup', 'subscriptionID', 'location', 'azureEnvironment'].map(pin),
    ...['controlPlaneEndpoint.host', 'controlPlaneEndpoint.port', 'bastionSpec.azureBastion'].map((key) => ({
      ...pin(key),
      isSetOnce: true,
    })),
    { ...pin('networkSpec.privateDNSZoneName'), usually: usualZoneOf(cluster) },
    { ...pin('networkSpec.privateDNSZoneResourceGroup'), usually: spec.at('resourceGroup').text },
    pin('networkSpec.privateDNSZone'),
    pin('networkSpec.controlPlaneOutboundLB'),
    ...network.at('subnets').items.flatMap((subnet) => subnetPins(subnet, isOwned)),
    ...balancerPins('apiServerLB'),
    ...privateAddresses
      .filter(({ isSet }) => isSet)
      .map((field) => ({ key: 'apiServerLB.privateIP', field })),
    ...balancerPins('nodeOutboundLB'),
    ...(outboundCount === undefined
      ? []
      : [
          {
            ...pin('networkSpec.nodeOutboundLB.frontendIPs'),
            key: `nodeOutboundLB.frontendIPs(${outboundCount})`,
          },
        ]),
  ];
}

/** A value less what Azure would not tell apart: case, spaces, order, what is empty, and ids that were read back. */
function meaningOf(value: Json | undefined): Json {
  if (typeof value === 'string') return value.toLowerCase().replaceAll(' ', '');
  if (isList(value)) return value.length > 0 ? value.map((item) => canonical(meaningOf(item))).sort() : null;
  if (!isObject(value)) return value ?? null;
  const entries = Object.entries(value)
    .map(([key, inner]): [string, Json] => [key, key === 'id' ? null : meaningOf(inner)])
    .filter(([, inner]) => inner !== null);
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

const valueOf = ({ field, usually }: Pin): Json =>
  sameText(field.json, usually) ? null : (field.json ?? null);

/** What the next commit is held to. */
export function previousValueOf(cluster: Cluster): JsonObject {
  const pins = pinsOf(cluster, ownsNetwork(cluster));
  return Object.fromEntries(pins.map((pin) => [pin.key, valueOf(pin)]));
}

function describe(value: Json): string | undefined {
  if (meaningOf(value) === null) return 'nothing';
  if (isObject(value) || asList(value).some(isObject)) return undefined;
  return isList(value) ? value.map((item) => JSON.stringify(item)).join(', ') : JSON.stringify(value);
}

export function forbiddenEdits(cluster: Cluster, previousValue: Json | undefined): Fault[] {
  const before = asObject(previousValue);
  // Whether the network is owned is for the earlier commit to say, which it did by pinning ranges or not.
  return pinsOf(cluster, true).flatMap((pin) => {
    const [from, to] = [before[pin.key], valueOf(pin)];
    if (from === undefined || canonical(meaningOf(from)) === canonical(meaningOf(to))) return [];
    if (pin.isSetOnce && from === null) return [];
    const { place, given, isSet } = pin.field;
    const [was, is] = [describe(from), describe(to)];
    const edit =
      was && is
        ? `goes from ${was} to ${is}${isSet && !given ? ' by default' : ''}`
        : from === null
          ? 'is added'
          : isSet
            ? 'is changed'
            : 'is removed';
    const message = `${fieldAt(place)} ${edit}, which Cluster API forbids once ${pin.isSetOnce ? 'it is set' : 'a cluster exists'}. Put it back, or declare a new AzureCluster under another name.`;
    return [{ code: 'forbidden-edit', place, message }];
  });
}
