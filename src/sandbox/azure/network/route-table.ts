import type { Resource } from '../arm/model.ts';
import { partsOf } from '../arm/parts.ts';
import { badRequest } from '../http.ts';
import { textAt } from '../json.ts';
import { requireRange } from './addresses.ts';
import { defineNetworkType } from './define.ts';
import { SUBNET } from './names.ts';
import { checkUnused } from './references.ts';

const ROUTE_TABLE = 'Microsoft.Network/routeTables';

const route = defineNetworkType({
  name: `${ROUTE_TABLE}/routes`,
  list: 'routes',
  writable: true,
  defaults: { hasBgpOverride: false },
  required: ['addressPrefix', 'nextHopType'],
  enums: { nextHopType: ['VirtualNetworkGateway', 'VnetLocal', 'Internet', 'VirtualAppliance', 'None'] },
  complete(body, { id }) {
    // Without a slash it is a service tag, such as `Storage`.
    const prefix = textAt(body, 'properties.addressPrefix');
    if (prefix?.includes('/')) requireRange(prefix, id);
    const needsAddress = textAt(body, 'properties.nextHopType') === 'VirtualAppliance';
    if (needsAddress !== (textAt(body, 'properties.nextHopIpAddress') !== undefined)) {
      const code = needsAddress ? 'MissingNextHopIpAddress' : 'NextHopIpAddressNotAllowed';
      throw badRequest(
        code,
        `${id.path} takes a next hop address if, and only if, it is a VirtualAppliance.`,
      );
    }
    return body;
  },
});

function checkPrefixesDiffer(table: Resource): void {
  const prefixes = partsOf(table, route).map(({ body }) => textAt(body, 'properties.addressPrefix'));
  if (new Set(prefixes).size < prefixes.length) {
    throw badRequest('RouteConflict', `Two routes of ${table.id.path} have the same address prefix.`);
  }
}

export const routeTable = defineNetworkType({
  name: ROUTE_TABLE,
  parts: [route],
  defaults: { disableBgpRoutePropagation: false },
  backReferences: { subnets: { from: [SUBNET] } },
  checkWhole: checkPrefixesDiffer,
  checkDelete: (_, table) => checkUnused(table, ['subnets'], 'InUseRouteTableCannotBeDeleted'),
});
