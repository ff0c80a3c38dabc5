import type { Finding } from '../../core/diagnostic.ts';
import { labelOf } from '../../core/id.ts';
import { forEach, repeats, type Check, type Subject } from './resource-set.ts';
import { error, warning } from './findings.ts';
import { addressSyntax, cidrSyntax, looksLikeAddress } from './ranges.ts';

const destinationOf = (route: Subject) => route.properties.at('addressPrefix');

function* destination(route: Subject): Iterable<Finding> {
  if (looksLikeAddress(destinationOf(route).text)) yield* cidrSyntax(destinationOf(route), warning);
}

function* nextHop({ properties, isComplete }: Subject): Iterable<Finding> {
  const [type, address] = [properties.at('nextHopType'), properties.at('nextHopIpAddress')];
  yield* addressSyntax(address);
  if (type.is('VirtualAppliance') && !address.isSet && isComplete)
    yield error(
      type,
      'next-hop',
      "A VirtualAppliance route needs the appliance's address. Add nextHopIpAddress.",
    );
  if (type.is('VirtualNetworkGateway', 'VnetLocal', 'Internet', 'None') && address.isSet) {
    const message = `A next hop of type ${type.text} takes no address. Remove it, or use VirtualAppliance.`;
    yield error(address, 'next-hop', message);
  }
}

const duplicates: Check = function* (resourceSet) {
  for (const routes of resourceSet.siblings('Route')) {
    for (const [route, first] of repeats(routes, (each) => destinationOf(each).text)) {
      const message = `${labelOf(first)} already routes ${destinationOf(first).text}. Keep one route for each prefix.`;
      yield error(destinationOf(route), 'duplicate-route', message);
    }
  }
};

export const routeChecks: Check[] = [forEach('Route', destination, nextHop), duplicates];
