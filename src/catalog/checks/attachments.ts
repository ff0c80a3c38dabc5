import type { Estate, Subject } from './estate.ts';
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

export const ipConfigurationsIn = (estate: Estate, ...kinds: string[]): Field[] =>
  estate.ofKind(...kinds).flatMap(ipConfigurationsOf);
