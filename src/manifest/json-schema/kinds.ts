import type { CatalogType, LoadedCatalog } from '../../catalog/index.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { ASSOCIATION, ASSOCIATION_FIELDS } from '../dialects/association.ts';
import { fields, TEXT } from '../values/shapes.ts';
import { HELP } from './help.ts';
import { inAnyCase, objectOf, specOf, use } from './shapes.ts';

export const VERSION = '(@20[0-9]{2}-[0-9]{2}-[0-9]{2}(-[A-Za-z]+)?)?';

/** A kind that a schema describes. */
export interface Kind {
  readonly name: string;
  /** A pattern for each way to write it, less the version. */
  readonly spellings: string;
  /** A pattern for the targets of patches that name one. */
  readonly targets: string;
  readonly apiVersion: string;
  readonly spec: JsonObject;
}

/** More names after an ARM type than it has levels could be the type of a child. */
const targetsOf = (name: string) =>
  inAnyCase(name) + (name.includes('/') ? `(/[^/]+){1,${name.split('/').length - 1}}$` : '/');

export const kindFrom = (catalog: LoadedCatalog, type: CatalogType): Kind => ({
  name: type.name,
  spellings: [...new Set([type.name, type.type])].map(inAnyCase).join('|'),
  targets: [...new Set([type.name, type.type])].map(targetsOf).join('|'),
  apiVersion: type.apiVersion,
  spec: { ...specOf(catalog, type), description: `${type.summary} ${HELP.spec}`.trim() },
});

export const association = (): Kind => ({
  name: ASSOCIATION,
  spellings: inAnyCase(ASSOCIATION),
  targets: targetsOf(ASSOCIATION),
  apiVersion: '',
  spec: objectOf(fields(Object.fromEntries(ASSOCIATION_FIELDS.map((name) => [name, TEXT]))), 'body'),
});

export const definitionOf = ({ name }: Kind) => name.replaceAll('/', '.');
export const has = (key: string, pattern: string) => ({
  type: 'object',
  properties: { [key]: { type: 'string', pattern } },
  required: [key],
});

/** At another version than its own, a schema still completes, but marks nothing. */
export function bodyOf(kind: Kind): JsonObject {
  const spec = use(definitionOf(kind));
  return {
    if: has('kind', `^(${kind.spellings})${VERSION}$`),
    then: {
      if: has('kind', `^[^@]*(@${inAnyCase(kind.apiVersion)})?$`),
      then: { properties: { spec } },
      else: { properties: { spec: { anyOf: [spec, {}] } } },
    },
  };
}

export const patchedBodyOf = (kind: Kind): JsonObject => ({
  if: has('target', `^(${kind.targets})`),
  then: { properties: { spec: use(definitionOf(kind)) } },
});
