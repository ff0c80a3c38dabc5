import { ARM_TYPE } from '../../catalog/defaults.ts';
import type { CatalogType, LoadedCatalog } from '../../catalog/index.ts';
import { providers, typesOf } from '../../catalog/schemas.ts';
import { asList, sameText, type JsonObject } from '../../core/json/value.ts';
import { ASSOCIATION } from '../dialects/association.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { splitKind } from '../dialects/native/kind.ts';
import type { DocumentKind } from '../expand/documents.ts';
import { SETTINGS_FILE } from '../settings.ts';
import {
  ANY_API_VERSION,
  anyDocumentOf,
  DOCUMENT_KINDS,
  documentOf,
  kindField,
  resourceOf,
} from './documents.ts';
import { association, definitionOf, kindFrom, type Kind } from './kinds.ts';
import { IS_SETTINGS, SETTINGS } from './settings.ts';
import { DEFINITIONS, inAnyCase, use, withProperties } from './shapes.ts';

const whole = (schema: JsonObject, kinds: readonly Kind[] = [], more: JsonObject = {}): JsonObject => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'trueup',
  ...schema,
  definitions: {
    ...DEFINITIONS,
    ...more,
    ...Object.fromEntries(kinds.map((kind) => [definitionOf(kind), kind.spec])),
  },
});

/** Every name that has a schema: the short kinds, the documents that are no resource, and the other ARM types. */
export const kindNames = (catalog: LoadedCatalog): string[] => [
  ...catalog.kinds,
  ASSOCIATION,
  ...DOCUMENT_KINDS,
  ...providers()
    .flatMap(typesOf)
    .filter((type) => catalog.shortKindOf(type) === undefined),
];

/** The bodies of all types would be too much for an editor, so it gets those of the short kinds and of `more`. */
function kindsOf(catalog: LoadedCatalog, more: readonly CatalogType[] = []): Kind[] {
  const types = new Map([...catalog.types, ...more].map((type) => [type.name, type]));
  return [...Array.from(types.values(), (type) => kindFrom(catalog, type)), association()];
}

function anyDocument(catalog: LoadedCatalog, kinds: readonly Kind[]): JsonObject {
  const accepted = [
    ...[...catalog.kinds, ASSOCIATION].map(inAnyCase),
    ...DOCUMENT_KINDS,
    ARM_TYPE.source.slice(1, -1).replaceAll('a-z', 'a-zA-Z'),
  ];
  const hint =
    'Write a short kind such as Subnet, or an ARM type such as Microsoft.ServiceBus/namespaces@2024-01-01.';
  return anyDocumentOf(kinds, kindField(kindNames(catalog), accepted.join('|'), hint));
}

/** Ours is the value of some key, even if that key is a slip for `apiVersion`. */
const IS_MANIFEST: JsonObject = {
  type: 'object',
  anyOf: [
    { properties: { apiVersion: { const: NATIVE_API_VERSION } }, required: ['apiVersion'] },
    {
      not: {
        anyOf: [
          { required: ['apiVersion'] },
          { additionalProperties: { not: { const: NATIVE_API_VERSION } } },
        ],
      },
    },
  ],
};

/** One schema for a whole folder. It leaves alone what is in another dialect, or not ours. */
export function folderSchema(catalog: LoadedCatalog, more: readonly CatalogType[] = []): JsonObject {
  const kinds = kindsOf(catalog, more);
  const schema: JsonObject = {
    properties: { apiVersion: ANY_API_VERSION },
    allOf: [
      { if: IS_MANIFEST, then: use('document') },
      { if: IS_SETTINGS, then: SETTINGS },
    ],
  };
  return whole(schema, kinds, { document: anyDocument(catalog, kinds) });
}

const only = (name: string, spellings: string, schema: JsonObject): JsonObject => ({
  ...withProperties(schema, {
    apiVersion: { enum: [NATIVE_API_VERSION] },
    kind: kindField([name], spellings, `This is the schema of ${name}.`),
  }),
  required: ['apiVersion', 'kind', ...asList(schema.required)],
});

function documentSchema(catalog: LoadedCatalog, name: DocumentKind): JsonObject {
  const kinds = name === 'ModuleInstance' ? [] : kindsOf(catalog);
  const more: JsonObject = name === 'Module' ? { document: anyDocument(catalog, kinds) } : {};
  return whole(only(name, name, documentOf(name, kinds)), kinds, more);
}

/** The schema of trueup.yaml, or of one kind, written as in a manifest. Nothing, if it is neither. */
export function singleSchema(catalog: LoadedCatalog, written: string): JsonObject | undefined {
  if (sameText(written, SETTINGS_FILE)) return whole(SETTINGS);
  const document = DOCUMENT_KINDS.find((name) => sameText(written, name));
  if (document) return documentSchema(catalog, document);
  const type = catalog.find(splitKind(written).name);
  const kind = type ? kindFrom(catalog, type) : sameText(written, ASSOCIATION) && association();
  return kind ? whole(only(kind.name, kind.spellings, resourceOf([kind])), [kind]) : undefined;
}
