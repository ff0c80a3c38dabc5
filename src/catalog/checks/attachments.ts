import type { ResourceSet, Subject } from './resource-set.ts';
import type { Field } from './field.ts';

const LISTS: Readonly<Record<string, string>> = {
  NetworkInterface: 'ipConfigurations',
  BastionHost: 'ipConfigurations',
  LoadBalancer: 'frontendIPConfigurations',
};

/** The `properties` of each place where a NIC, a bastion or a load balancer joins a network. */
export function ipConfigurationsOf({ kind, properties }: Subject): Field[] {
  const list = LISTS[kind];
  const entries = list === undefined ? [] : properties.at(list).entries();
  return entries.map((entry) => entry.at('properties'));
}

export const ipConfigurationsIn = (resourceSet: ResourceSet, ...kinds: string[]): Field[] =>
  resourceSet.ofKind(...kinds).flatMap(ipConfigurationsOf);
