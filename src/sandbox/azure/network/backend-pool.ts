import { childId } from '../arm/ids.ts';
import type { Cloud, Resource, Write } from '../arm/model.ts';
import { view } from '../arm/view.ts';
import { guidOf } from '../digest.ts';
import { badRequest } from '../http.ts';
import { at, bodiesAt, type Body, textAt, without, withProperties } from '../json.ts';
import { defineNetworkType, type NetworkType } from './define.ts';
import { LOAD_BALANCER, NIC_IP_CONFIGURATION } from './names.ts';
import { checkUnused, referenceAt } from './references.ts';

const POOL = `${LOAD_BALANCER}/backendAddressPools`;
const ADDRESSES = 'properties.loadBalancerBackendAddresses';

const address = defineNetworkType({
  name: `${POOL}/loadBalancerBackendAddresses`,
  list: 'loadBalancerBackendAddresses',
  readOnly: ['inboundNatRulesPortMapping'],
  complete: (body) =>
    textAt(body, 'properties.adminState') === 'None' ? without(body, ['properties.adminState']) : body,
});

const memberOf = (entry: Body) => referenceAt(entry, 'networkInterfaceIPConfiguration');

/** A NIC's membership shows among the pool's addresses too, though it is written on the NIC. */
function withMembers(cloud: Cloud, { id, body }: Resource): Body {
  const listed = bodiesAt(body, ADDRESSES);
  const members = cloud.store
    .referrers(id, NIC_IP_CONFIGURATION)
    .filter(({ key }) => !listed.some((entry) => memberOf(entry)?.key === key))
    .map((member) => {
      const { name, path } = childId(id, address.name, guidOf(member.key));
      const properties = {
        provisioningState: 'Succeeded',
        networkInterfaceIPConfiguration: { id: member.path },
      };
      return { name, id: path, etag: body.etag, type: address.name, properties };
    });
  return members.length > 0
    ? withProperties(body, { loadBalancerBackendAddresses: [...listed, ...members] })
    : body;
}

/** Members may be sent back as they were read. Only a PUT of the pool itself objects to any other list. */
function checkMembersUntouched({ cloud, id, sent, current, nested }: Write): void {
  if (nested || at(sent, ADDRESSES) === undefined) return;
  const membersIn = (body: Body | undefined) =>
    bodiesAt(body, ADDRESSES)
      .flatMap((entry) => memberOf(entry)?.key ?? [])
      .sort()
      .join();
  if (membersIn(sent) !== membersIn(current && view(cloud, { id, body: current }))) {
    const reason = `The network interfaces in ${id.path} can only be changed on those interfaces.`;
    throw badRequest('ModificationOfNICIpConfigBackendPoolNotSupported', reason);
  }
}

const plainPool = defineNetworkType({
  name: POOL,
  list: 'backendAddressPools',
  writable: true,
  parts: [address],
  backReferences: {
    backendIPConfigurations: { from: [NIC_IP_CONFIGURATION] },
    loadBalancingRules: { from: [`${LOAD_BALANCER}/loadBalancingRules`] },
    inboundNatRules: { from: [`${LOAD_BALANCER}/inboundNatRules`] },
    outboundRules: { from: [`${LOAD_BALANCER}/outboundRules`] },
  },
  readOnly: ['outboundRule'],
  derive: withMembers,
  checkDelete: (_, pool) =>
    checkUnused(pool, ['backendIPConfigurations'], 'LoadBalancerBackendAddressPoolInUse'),
});

export const backendPool: NetworkType = {
  ...plainPool,
  build(write) {
    checkMembersUntouched(write);
    const loadBalancerBackendAddresses = bodiesAt(write.sent, ADDRESSES).filter((entry) => !memberOf(entry));
    return plainPool.build({ ...write, sent: withProperties(write.sent, { loadBalancerBackendAddresses }) });
  },
};
