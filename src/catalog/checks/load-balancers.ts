import type { Finding } from '../../core/diagnostic.ts';
import { ipConfigurationsOf } from './attachments.ts';
import { forEach, repeats, type Check, type Subject } from './resource-set.ts';
import type { Field } from './field.ts';
import { error, missing, within } from './findings.ts';

const entriesOf = ({ properties }: Subject, ...lists: string[]): Field[] =>
  lists.flatMap((list) => properties.at(list).entries());

function* frontends(balancer: Subject): Iterable<Finding> {
  for (const frontend of ipConfigurationsOf(balancer)) {
    if (!frontend.at('subnet.id').isSet || !frontend.at('publicIPAddress.id').isSet) continue;
    const message = 'A frontend is either internal or public. Keep subnet or publicIPAddress.';
    yield error(frontend.at('subnet'), 'conflicting-settings', message);
  }
}

/** Port 0 stands for every port or for a range, and is not compared. */
function listenerOf(rule: Field): string | undefined {
  const frontend = rule.at('properties.frontendIPConfiguration.id').text;
  const protocol = rule.at('properties.protocol').text;
  const port = rule.at('properties.frontendPort').number;
  return frontend && protocol && port ? `${frontend} ${protocol} ${port}` : undefined;
}

function* ports(balancer: Subject): Iterable<Finding> {
  const rules = entriesOf(balancer, 'loadBalancingRules', 'inboundNatRules');
  for (const rule of rules) {
    yield* within(rule.at('properties.frontendPort'), 0, 65534);
    yield* within(rule.at('properties.backendPort'), 0, 65535);
  }
  for (const [rule, first] of repeats(rules, listenerOf)) {
    const message = `The rule ${first.at('name').text} already listens on this port of the frontend. Use another port or frontend.`;
    yield error(rule.at('properties.frontendPort'), 'duplicate-port', message);
  }
}

function* probes(balancer: Subject): Iterable<Finding> {
  for (const probe of entriesOf(balancer, 'probes')) {
    const protocol = probe.at('properties.protocol');
    yield* within(probe.at('properties.port'), 1, 65535);
    if (protocol.is('Http', 'Https') && !probe.at('properties.requestPath').isSet)
      yield missing(protocol, 'requestPath', `for an ${protocol.text} probe`);
  }
}

export const loadBalancerChecks: Check[] = [forEach('LoadBalancer', frontends, ports, probes)];
