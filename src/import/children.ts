import { findSchema, typesOf } from '../catalog/schemas.ts';
import { idKey, nameOf, providerOf } from '../core/id.ts';
import { isList, sameText, valueAt } from '../core/json/value.ts';
import type { Catalog, ResourceType } from '../core/resource-type.ts';
import { shapeAt } from '../core/schema/walk.ts';
import type { Live } from '../manifest/export/live.ts';
import { isMadeByAService } from './managed.ts';

/** A type that somebody can make in another, and the path from that one's id to its collection. */
export interface ChildType {
  readonly type: ResourceType;
  readonly path: string;
}

/** The profiled children, and all others that have a schema and can be found and deleted. */
export function childTypesOf(catalog: Catalog, parent: ResourceType): ChildType[] {
  const profiled = parent.level === 'profiled' ? catalog.childrenOf(parent) : [];
  const typed = typesOf(providerOf(parent.type)).filter((type) => {
    const { canList, canGet, canDelete, names } = findSchema(type) ?? {};
    const isBelow = idKey(type).startsWith(idKey(`${parent.type}/`));
    return isBelow && canGet && canDelete && (names ?? canList) && !catalog.shortKindOf(type);
  });
  return [...profiled.map(({ type }) => type), ...typed].flatMap((name) => {
    const via = catalog.find(name)?.child?.via ?? levelsBetween(parent.type, name);
    const type = via === undefined || isMadeByAService(name) ? undefined : catalog.find(name);
    return type ? { type, path: [via, nameOf(name)].filter(Boolean).join('/') } : [];
  });
}

/** Such as `fileServices/default`. Nothing if a level in between is a resource that somebody makes. */
function levelsBetween(outer: string, inner: string): string | undefined {
  const between = inner.slice(0, inner.lastIndexOf('/'));
  if (sameText(between, outer)) return '';
  const { names = [], canDelete } = findSchema(between) ?? {};
  const rest = names.length === 1 && !canDelete ? levelsBetween(outer, between) : undefined;
  return rest === undefined ? undefined : [rest, nameOf(between), ...names].filter(Boolean).join('/');
}

/** Its parent's manifest holds it, as a load balancer's does its rules. Two manifests would fight over it. */
export function isHeldIn({ resourceType, body }: Live, { type, path }: ChildType): boolean {
  const list = shapeAt(resourceType.shape, ['properties', path]);
  const isWrittenOut = list.type === 'array' && !list.readOnly && list.items.type === 'object';
  return type.level !== 'profiled' && isWrittenOut && isList(valueAt(body, `properties.${path}`));
}
