import { idsIn } from '../arm/ids.ts';
import { checkRange } from '../arm/rules.ts';
import { badRequest } from '../http.ts';
import { at, merge, textAt } from '../json.ts';
import { defineNetworkType } from './define.ts';
import { NAT_GATEWAY, SUBNET } from './names.ts';
import { checkPublicIpFree } from './public-ip-address.ts';
import { checkUnused } from './references.ts';

export const natGateway = defineNetworkType({
  name: NAT_GATEWAY,
  defaults: { idleTimeoutInMinutes: 4 },
  backReferences: { subnets: { from: [SUBNET] } },
  immutable: {
    'sku.name': 'NatGatewaySkuCannotBeChanged',
    zones: 'ResourceAvailabilityZonesCannotBeModified',
  },
  complete(body, write) {
    checkRange(body, 'properties.idleTimeoutInMinutes', [4, 120], 'NatGatewayIdleTimeoutIsOutOfRange');
    for (const address of idsIn(at(body, 'properties.publicIpAddresses'))) {
      checkPublicIpFree(write, address);
      if (textAt(write.cloud.store.get(address), 'sku.name') === 'Basic') {
        throw badRequest('NatGatewayCannotUseBasicSkuPublicIP', `${address.path} must be of a Standard SKU.`);
      }
    }
    return merge({ sku: { name: 'Standard', tier: 'Regional' } }, body);
  },
  checkDelete: (_, gateway) => checkUnused(gateway, ['subnets'], 'InUseNatGatewayCannotBeDeleted'),
});
