export interface ParsedId {
  readonly subscription: string;
  readonly resourceGroup: string;
  /** As the id spells it, such as `Microsoft.Network/virtualNetworks/subnets`. */
  readonly type: string;
  /** One name for each level of the type, outermost first. */
  readonly names: readonly string[];
}

export const GROUP_TYPE = 'Microsoft.Resources/resourceGroups';
export const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const ID =
  /^\/subscriptions\/([^/]+)\/resourceGroups\/([^/]+)(?:\/providers\/([^/]+)((?:\/[^/]+\/[^/]+)+))?$/i;
const GROUP_SEGMENTS = 5;
const TOP_LEVEL_SEGMENTS = 9;

/** A resource's identity: ARM matches ids regardless of case, and answers in any. */
export const idKey = (id: string): string => id.toLowerCase();

export const sameId = (a: string, b: string): boolean => idKey(a) === idKey(b);

export const looksLikeId = (text: string): boolean => /^\/subscriptions\//i.test(text);

export function parseId(id: string): ParsedId | undefined {
  const [, subscription, resourceGroup, provider, rest = ''] = ID.exec(id) ?? [];
  if (subscription === undefined || resourceGroup === undefined) return undefined;
  if (provider === undefined)
    return { subscription, resourceGroup, type: GROUP_TYPE, names: [resourceGroup] };
  const segments = rest.split('/').slice(1);
  const types = segments.filter((_, position) => position % 2 === 0);
  const names = segments.filter((_, position) => position % 2 === 1);
  return { subscription, resourceGroup, type: [provider, ...types].join('/'), names };
}

export function formatId({ subscription, resourceGroup, type, names }: ParsedId): string {
  const group = `/subscriptions/${subscription}/resourceGroups/${resourceGroup}`;
  if (type === GROUP_TYPE) return group;
  const [provider = '', ...types] = type.split('/');
  return [group, 'providers', provider, ...types.flatMap((part, level) => [part, names[level]])].join('/');
}

const prefix = (id: string, segments: number): string => id.split('/').slice(0, segments).join('/');

export const nameOf = (id: string): string => id.slice(id.lastIndexOf('/') + 1);
export const subscriptionOf = (id: string): string => prefix(id, 3);
export const groupOf = (id: string): string => prefix(id, GROUP_SEGMENTS);

/** The outermost resource below the group: a subnet's network, a pool's cluster. */
export const topLevelOf = (id: string): string => prefix(id, TOP_LEVEL_SEGMENTS);

/** What directly contains a resource: its parent, or else its group. */
export function containerOf(id: string): string | undefined {
  const segments = id.split('/').length;
  if (segments > TOP_LEVEL_SEGMENTS) return prefix(id, segments - 2);
  return segments > GROUP_SEGMENTS ? groupOf(id) : undefined;
}

/** Everything that contains a resource, innermost first. */
export function containersOf(id: string): string[] {
  const container = containerOf(id);
  return container === undefined ? [] : [container, ...containersOf(container)];
}

export const isAtOrBelow = (id: string, scope: string): boolean =>
  `${idKey(id)}/`.startsWith(`${idKey(scope)}/`);

/** `Subnet/shop/app`: how people name a resource, in a `ref` and in messages. */
export const labelOf = ({ id, kind }: { readonly id: string; readonly kind: string }): string =>
  [kind, ...(parseId(id)?.names ?? [id])].join('/');
