import { rootOf } from '../arm/ids.ts';
import type { Cloud, Resource, Write } from '../arm/model.ts';
import { overlap, parseRanges } from '../cidr.ts';
import { badRequest } from '../http.ts';
import { at, type Body, textAt, withProperties } from '../json.ts';
import { addressSpaceOf } from './addresses.ts';
import { defineNetworkType } from './define.ts';
import { PEERING } from './names.ts';
import { referenceAt } from './references.ts';

const remoteOf = (body: Body | undefined) => referenceAt(body, 'remoteVirtualNetwork');

/** The peering that leads from the remote network back to this one. */
function counterpartOf(cloud: Cloud, { id, body }: Resource): Resource | undefined {
  const remote = remoteOf(body);
  const peerings = remote ? cloud.store.children(remote, PEERING) : [];
  return peerings.find((other) => remoteOf(other.body)?.key === rootOf(id).key);
}

function complete(body: Body, { cloud, id, current }: Write): Body {
  const remote = remoteOf(body);
  if (!remote || remote.key === rootOf(id).key) {
    throw badRequest(
      'VnetPeeringInvalidRemoteVirtualNetwork',
      `${id.path} must name another virtual network.`,
    );
  }
  const addressPrefixes = addressSpaceOf(cloud.store.get(remote));
  const local = parseRanges(addressSpaceOf(cloud.store.get(rootOf(id))));
  const clash = parseRanges(addressPrefixes).find((theirs) => local.some((ours) => overlap(ours, theirs)));
  if (clash && at(body, 'properties.peerCompleteVnets') === true) {
    throw badRequest('VnetAddressSpacesOverlap', `Cannot peer with ${remote.path}: ${clash.text} overlaps.`);
  }
  return withProperties(body, {
    peeringState: textAt(current, 'properties.peeringState') ?? 'Initiated',
    peeringSyncLevel: textAt(current, 'properties.peeringSyncLevel') ?? 'RemoteNotInSync',
    remoteAddressSpace: { addressPrefixes },
    remoteVirtualNetworkAddressSpace: { addressPrefixes },
  });
}

export const peering = defineNetworkType({
  name: PEERING,
  list: 'virtualNetworkPeerings',
  writable: true,
  keptWhenOmitted: () => true,
  defaults: {
    allowVirtualNetworkAccess: true,
    allowForwardedTraffic: false,
    allowGatewayTransit: false,
    useRemoteGateways: false,
    doNotVerifyRemoteGateways: false,
    peerCompleteVnets: true,
    routeServiceVips: {},
  },
  immutable: { 'properties.remoteVirtualNetwork.id': 'ChangingRemoteVirtualNetworkNotAllowed' },
  complete,
  derive: (cloud, resource) =>
    textAt(resource.body, 'properties.peeringState') === 'Initiated' && counterpartOf(cloud, resource)
      ? withProperties(resource.body, { peeringState: 'Connected', peeringSyncLevel: 'FullyInSync' })
      : resource.body,
  afterDelete(cloud, resource) {
    const other = counterpartOf(cloud, resource);
    if (other) cloud.store.set(other.id, withProperties(other.body, { peeringState: 'Disconnected' }));
  },
});
