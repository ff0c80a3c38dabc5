import { badRequest } from '../http.ts';
import { isBody, type Json } from '../json.ts';

export const GROUP_TYPE = 'Microsoft.Resources/resourceGroups';

export interface ArmId {
  /** As it was spelled. */
  path: string;
  /** Case folded: the resource's identity. */
  key: string;
  /** Case folded, such as `microsoft.network/virtualnetworks/subnets`. */
  type: string;
  subscription: string;
  group: string;
  name: string;
  /** A top-level resource's parent is its group, and a group has none. */
  parent: ArmId | undefined;
}

export function groupId(subscription: string, name: string): ArmId {
  const path = `/subscriptions/${subscription}/resourceGroups/${name}`;
  const type = GROUP_TYPE.toLowerCase();
  return { path, key: path.toLowerCase(), type, subscription, group: name, name, parent: undefined };
}

/** `type` is the child's full type name. */
export function childId(parent: ArmId, type: string, name: string): ArmId {
  const step = parent.parent ? type.slice(type.lastIndexOf('/') + 1) : `providers/${type}`;
  const path = `${parent.path}/${step}/${name}`;
  return { ...parent, path, key: path.toLowerCase(), type: type.toLowerCase(), name, parent };
}

const shape =
  /^\/subscriptions\/([^/]+)\/resourcegroups\/([^/]+)(?:\/providers\/([^/]+)((?:\/[^/]+\/[^/]+)+))?$/i;

export function parseId(path: string | undefined): ArmId | undefined {
  const [, subscription, group, namespace = '', steps = ''] = shape.exec(path ?? '') ?? [];
  if (!subscription || !group) return undefined;
  let id = groupId(subscription, group);
  let type = namespace;
  for (const [, step = '', name = ''] of steps.matchAll(/\/([^/]+)\/([^/]+)/g)) {
    type += `/${step}`;
    id = childId(id, type, name);
  }
  return id;
}

export function requireId(path: string): ArmId {
  const id = parseId(path);
  if (!id) throw badRequest('LinkedInvalidPropertyId', `'${path}' is not a fully qualified resource id.`);
  return id;
}

export const groupOf = (id: ArmId): ArmId => (id.parent ? groupOf(id.parent) : id);

/** The top-level resource that `id` is or belongs to. */
export const rootOf = (id: ArmId): ArmId => (id.parent?.parent ? rootOf(id.parent) : id);

export const isWithin = (id: ArmId, outer: ArmId) =>
  id.key === outer.key || id.key.startsWith(`${outer.key}/`);

export const isA = (id: ArmId, type: string) => id.type === type.toLowerCase();

/** Every resource id that occurs in a value. */
export function idsIn(value: Json | undefined): ArmId[] {
  if (Array.isArray(value)) return value.flatMap(idsIn);
  if (isBody(value)) return Object.values(value).flatMap(idsIn);
  const id = typeof value === 'string' && value.startsWith('/') ? parseId(value) : undefined;
  return id ? [id] : [];
}

/** Rewrites the group's name and each resource's, and leaves the fixed words of an id alone. */
export const recaseNames = (path: string, recase: (name: string) => string) =>
  path
    .split('/')
    .map((step, index) => (index === 4 || (index >= 8 && index % 2 === 0) ? recase(step) : step))
    .join('/');
