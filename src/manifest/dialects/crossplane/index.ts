import type { LoadedCatalog } from '../../../catalog/index.ts';
import type { Dialect } from '../dialect.ts';
import { fieldNamesIn } from '../field-table.ts';
import { LINK_FIELD_NAMES } from '../links.ts';
import { PROVIDER_KINDS } from '../managed-resource.ts';
import { CROSSPLANE_KINDS } from './kinds.ts';
import { readerOf, tableOf } from './translate.ts';

export function crossplane(catalog: LoadedCatalog): Dialect {
  const kinds = Object.entries(CROSSPLANE_KINDS).flatMap(([name, entry]) => {
    const type = catalog.find(entry.declares);
    return type ? [{ name, entry, type }] : [];
  });
  return {
    name: 'Crossplane',
    owns: (apiVersion) => /(^|\.)azure\.(jet\.)?crossplane\.io(\/|$)/.test(apiVersion),
    kinds: Object.fromEntries(kinds.map(({ name, entry, type }) => [name, readerOf(type, entry)])),
    skips: PROVIDER_KINDS,
    fields: [...kinds.flatMap(({ entry, type }) => fieldNamesIn(tableOf(type, entry))), ...LINK_FIELD_NAMES],
  };
}
