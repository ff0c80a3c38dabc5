import { GROUP_TYPE, groupOf, idKey, parseId } from '../core/id.ts';
import type { Catalog, ResourceType } from '../core/resource-type.ts';

export function catalogOf<T extends ResourceType>(types: readonly T[]): Catalog<T> {
  const byName = new Map(types.map((type) => [type.name, type]));
  const byArmType = new Map(types.map((type) => [idKey(type.type), type]));
  const children = new Map<string, T[]>(types.map(({ name }) => [name, []]));
  for (const type of types) if (type.child) children.get(type.child.parent)?.push(type);

  return {
    types,
    find: (kind) => byName.get(kind),
    findById(id) {
      const { scope, type = '' } = parseId(id) ?? {};
      // Every type so far is a resource group or lives directly in one, so no other id can be of it.
      const group = groupOf(id);
      return group !== '' && group === (type === GROUP_TYPE ? id : scope)
        ? byArmType.get(idKey(type))
        : undefined;
    },
    typeOf({ kind }) {
      const type = byName.get(kind);
      if (!type) throw new Error(`Unknown kind ${kind}.`);
      return type;
    },
    childrenOf: ({ name }) => children.get(name) ?? [],
  };
}
