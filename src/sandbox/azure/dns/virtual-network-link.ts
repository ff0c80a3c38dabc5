import { isA } from '../arm/ids.ts';
import type { ResourceType } from '../arm/model.ts';
import { badRequest, Refusal } from '../http.ts';
import { VIRTUAL_NETWORK } from '../network/names.ts';
import { referenceAt } from '../network/references.ts';
import { LINK, privateDns, propertiesFor } from './provider.ts';

export const virtualNetworkLink: ResourceType = {
  name: LINK,
  provider: privateDns,
  tracked: true,
  methods: ['PUT', 'PATCH', 'DELETE'],
  build(write) {
    const { cloud, id, current } = write;
    const properties = propertiesFor(write);
    const network = referenceAt({ properties }, 'virtualNetwork');
    if (!network || !isA(network, VIRTUAL_NETWORK)) {
      throw badRequest('BadRequest', `The link '${id.name}' must name a virtual network.`);
    }
    const before = referenceAt(current, 'virtualNetwork');
    if (before && before.key !== network.key) {
      throw badRequest('BadRequest', `The virtual network of the link '${id.name}' cannot be changed.`);
    }
    if (!before && !cloud.store.get(network)) {
      throw badRequest('BadRequest', `Virtual network resource not found for '${network.path}'.`);
    }
    const twin = cloud.store
      .referrers(network, LINK)
      .find((other) => other.key !== id.key && other.parent?.key === id.parent?.key);
    if (twin)
      throw new Refusal(
        409,
        'Conflict',
        `The zone is already linked to '${network.path}' by '${twin.name}'.`,
      );

    const resolutionPolicy = id.parent?.name.toLowerCase().startsWith('privatelink.') ? 'Default' : undefined;
    const state = { provisioningState: 'Succeeded', virtualNetworkLinkState: 'Completed' };
    return { properties: { registrationEnabled: false, resolutionPolicy, ...properties, ...state } };
  },
  lingersOn: ({ id }) => id.parent,
};
