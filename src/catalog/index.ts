import { GROUP_TYPE, groupOf, idKey, parseId } from '../core/id.ts';
import { own } from '../core/json/value.ts';
import { compileKind, type CatalogKind } from './compile.ts';
import { GENERATED } from './generated/index.ts';
import { DEFINITIONS } from './registry.ts';

export type { CatalogKind };

export const KINDS: readonly CatalogKind[] = DEFINITIONS.map((definition) => {
  const generated = own(GENERATED, definition.name);
  if (!generated) throw new Error(`${definition.name} has no schema. Run "npm run generate".`);
  const children = DEFINITIONS.filter(({ parent }) => parent === definition.name);
  return compileKind(definition, generated, children);
});

const byName = new Map(KINDS.map((kind) => [kind.name, kind]));
const byType = new Map(KINDS.map((kind) => [idKey(kind.type), kind]));

export const findKind = (name: string): CatalogKind | undefined => byName.get(name);

/** The kind of the resource with this id, if it is one that the catalog knows. */
export const findKindById = (id: string): CatalogKind | undefined => {
  const { scope, type = '' } = parseId(id) ?? {};
  const isInPlace = type === GROUP_TYPE ? id === groupOf(id) : scope !== '' && scope === groupOf(id);
  return isInPlace ? byType.get(idKey(type)) : undefined;
};

/** For a name that has passed validation. */
export function kindOf({ kind }: { readonly kind: string }): CatalogKind {
  const found = byName.get(kind);
  if (!found) throw new Error(`Unknown kind ${kind}.`);
  return found;
}

export const childKindsOf = (kind: CatalogKind): CatalogKind[] =>
  KINDS.filter(({ parent }) => parent === kind.name);
