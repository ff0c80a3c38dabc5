import { containerOf, nameOf } from '../core/id.ts';
import { own, sameText, textAt, valueAt } from '../core/json/value.ts';
import type { Live } from './live.ts';

type Rule = (live: Live) => string | false;

const isTrue = ({ body }: Live, path: string) => valueAt(body, path) === true;

/** Built-in databases, and parameters that nobody set or may set. A server has hundreds, so they go unlisted. */
export function comesWithParent(live: Live): boolean {
  const { child, setting } = live.resourceType;
  if (child?.builtIn?.some((name) => sameText(name, nameOf(live.id)))) return true;
  if (!setting) return false;
  const hasDefaultValue =
    textAt(live.body, 'properties.value') === valueAt(live.body, 'properties.defaultValue');
  return setting.isAtDefault(live.body) || hasDefaultValue || isTrue(live, 'properties.isReadOnly');
}

/** Services that run in a customer's subnet put rules and routes there under such names. */
const byIntentPolicy: Rule = ({ id }) =>
  /^Microsoft\.[\w-]+_UseOnly_/i.test(nameOf(id)) && 'An Azure service in the subnet manages it.';

const emptyParameter: Rule = ({ body }) =>
  textAt(body, 'properties.value') === '' && 'Its value is empty, which a manifest cannot declare.';

const RULES: Readonly<Record<string, Rule>> = {
  NetworkInterface: ({ body }) =>
    ['privateEndpoint', 'privateLinkService'].some((owner) => valueAt(body, `properties.${owner}`)) &&
    'Azure manages it, for Private Link.',
  SecurityRule: byIntentPolicy,
  Route: (live) =>
    byIntentPolicy(live) ||
    (/^aks-.+-vmss[\da-z]{6}/i.test(nameOf(live.id)) && 'AKS manages it, for a node.'),
  PrivateDnsARecord(live) {
    if (isTrue(live, 'properties.isAutoRegistered')) return 'Azure registered it for a machine.';
    if (/^created by private endpoint/i.test(textAt(live.body, 'properties.metadata.creator')))
      return "Azure keeps it for a private endpoint's DNS zone group.";
    const isServerZone = /\.postgres\.database\./i.test(nameOf(containerOf(live.id) ?? ''));
    return isServerZone && /^[\da-f]{12}$/.test(nameOf(live.id)) && 'Azure keeps it for a flexible server.';
  },
  PostgreSQLFlexibleServerConfiguration: emptyParameter,
  PostgreSQLServerConfiguration: emptyParameter,
};

/** Why a resource should get no manifest, if it should not. */
export function whyNotOurs(live: Live): string | undefined {
  const manager = textAt(live.body, 'managedBy');
  if (manager.startsWith('/')) return `Azure manages it, for ${manager.split('/').slice(-2).join('/')}.`;
  return own(RULES, live.kind)?.(live) || undefined;
}
