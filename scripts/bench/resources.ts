import { stringify } from 'yaml';
import type { Azure } from '../../src/sandbox/azure/azure.ts';

export const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';
export const RESOURCES_PER_GROUP = 11;
export const LOCATION = 'uksouth';

/** One resource as trueup, the emulator and OpenTofu each know it. */
export interface Member {
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  readonly parent?: string;
  readonly body: object;
  /** The azurerm resource type, and its arguments besides the name and the place. */
  readonly azurerm: readonly [type: string, values: object];
}

export const groupNames = (groups: number): string[] =>
  Array.from({ length: groups }, (_, index) => `group-${index}`);

/** A group with a network of four subnets, a security group with two rules, a route table and a public address. */
export function membersOf(group: string): Member[] {
  const groupId = `/subscriptions/${SUBSCRIPTION}/resourceGroups/${group}`;
  const at = (path: string) => ({
    id: `${groupId}/providers/Microsoft.Network/${path}`,
    name: path.slice(path.lastIndexOf('/') + 1),
  });
  const location = LOCATION;
  const tags = { team: 'shop' };
  const addressPrefixes = ['10.1.0.0/16'];

  const subnet = (index: number): Member => ({
    ...at(`virtualNetworks/network/subnets/subnet-${index}`),
    kind: 'Subnet',
    parent: 'network',
    body: { properties: { addressPrefix: `10.1.${index}.0/24` } },
    azurerm: [
      'azurerm_subnet',
      {
        virtual_network_name: `\${azurerm_virtual_network.${group}-network.name}`,
        address_prefixes: [`10.1.${index}.0/24`],
      },
    ],
  });

  const rule = (name: string, priority: number, port: string): Member => {
    const common = { priority, direction: 'Inbound', access: 'Allow', protocol: 'Tcp' };
    const ends = { sourceAddressPrefix: '10.0.0.0/8', sourcePortRange: '*', destinationAddressPrefix: '*' };
    return {
      ...at(`networkSecurityGroups/web/securityRules/${name}`),
      kind: 'SecurityRule',
      parent: 'web',
      body: { properties: { ...common, ...ends, destinationPortRange: port } },
      azurerm: [
        'azurerm_network_security_rule',
        {
          ...common,
          network_security_group_name: `\${azurerm_network_security_group.${group}-web.name}`,
          source_address_prefix: ends.sourceAddressPrefix,
          source_port_range: ends.sourcePortRange,
          destination_address_prefix: ends.destinationAddressPrefix,
          destination_port_range: port,
        },
      ],
    };
  };

  return [
    {
      id: groupId,
      kind: 'ResourceGroup',
      name: group,
      body: { location, tags },
      azurerm: ['azurerm_resource_group', { location, tags }],
    },
    {
      ...at('virtualNetworks/network'),
      kind: 'VirtualNetwork',
      body: { location, properties: { addressSpace: { addressPrefixes } } },
      azurerm: ['azurerm_virtual_network', { location, address_space: addressPrefixes }],
    },
    ...[0, 1, 2, 3].map(subnet),
    {
      ...at('networkSecurityGroups/web'),
      kind: 'NetworkSecurityGroup',
      body: { location },
      azurerm: ['azurerm_network_security_group', { location }],
    },
    rule('http', 100, '80'),
    rule('https', 101, '443'),
    {
      ...at('routeTables/egress'),
      kind: 'RouteTable',
      body: { location },
      azurerm: ['azurerm_route_table', { location }],
    },
    {
      ...at('publicIPAddresses/front'),
      kind: 'PublicIPAddress',
      body: { location, sku: { name: 'Standard' }, properties: { publicIPAllocationMethod: 'Static' } },
      azurerm: ['azurerm_public_ip', { location, sku: 'Standard', allocation_method: 'Static' }],
    },
  ];
}

/** trueup's manifests, one file a group. */
export function manifestsOf(groups: number): Record<string, string> {
  const fileOf = (group: string) =>
    membersOf(group)
      .map(({ kind, name, parent, body }) => {
        const resourceGroup = kind === 'ResourceGroup' ? undefined : group;
        return stringify({
          apiVersion: 'trueup/v1',
          kind,
          metadata: { name, parent, resourceGroup },
          spec: body,
        });
      })
      .join('---\n');
  return Object.fromEntries(groupNames(groups).map((group) => [`${group}.yaml`, fileOf(group)]));
}

const FIRST_FILE = 'group-0.yaml';
const EDITS = {
  'a tag': (turn: number) => ['team: shop', `team: shop-${turn}`],
  "a subnet's range": (turn: number) => ['10.1.3.0/24', `10.1.${10 + turn}.0/24`],
  "a rule's port": (turn: number) => ['"443"', `"${8443 + turn}"`],
} satisfies Record<string, (turn: number) => [string, string]>;

export type LineEdit = keyof typeof EDITS;
export const LINE_EDITS = Object.keys(EDITS) as LineEdit[];

/** Each call gives the first group's file with one more line changed than the last did. */
export function lineEditor(): (edit: LineEdit) => Record<string, string> {
  const original = manifestsOf(1)[FIRST_FILE] ?? '';
  const turns = new Map<LineEdit, number>();
  return (edit) => {
    turns.set(edit, (turns.get(edit) ?? 0) + 1);
    return {
      [FIRST_FILE]: [...turns].reduce((text, [each, turn]) => text.replace(...EDITS[each](turn)), original),
    };
  };
}

/** The same in OpenTofu's language. With `imports`, an apply adopts what exists and creates nothing. */
export function configurationOf(groups: number, { imports = false } = {}): string {
  const blocks = (group: string, { id, kind, name, azurerm: [type, values] }: Member) => {
    const isGroup = kind === 'ResourceGroup';
    const label = isGroup ? group : `${group}-${name}`;
    const place = isGroup ? {} : { resource_group_name: `\${azurerm_resource_group.${group}.name}` };
    const lines = Object.entries({ name, ...place, ...values }).map(
      ([key, value]) => `  ${key} = ${JSON.stringify(value)}\n`,
    );
    const resource = `resource "${type}" "${label}" {\n${lines.join('')}}\n`;
    return imports ? `${resource}import {\n  to = ${type}.${label}\n  id = "${id}"\n}\n` : resource;
  };
  return groupNames(groups)
    .flatMap((group) => membersOf(group).map((member) => blocks(group, member)))
    .join('');
}

/** Puts the resources into the emulator, with all of Azure's defaults and without a request. */
export function seed(azure: Pick<Azure, 'put'>, groups: number): void {
  for (const { id, body } of groupNames(groups).flatMap(membersOf)) azure.put(id, body);
}
