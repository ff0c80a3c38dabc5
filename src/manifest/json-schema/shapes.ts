import type { CatalogType } from '../../catalog/index.ts';
import { asObject, own, type JsonObject } from '../../core/json/value.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Shape, ShapeOf } from '../../core/schema/rules.ts';
import { fields, TEXT } from '../values/shapes.ts';
import { described, HELP } from './help.ts';

/** Where `{ ref }` and `{ secret }` may stand in for a value: in a body, and not in trueup's own fields. */
type Where = 'body' | 'envelope';

/** `${NAME}` or `${{ }}`. */
const VARIABLE = '\\$\\{';
/** Any mapping of a Kustomize patch may have this key. */
export const DIRECTIVE: JsonObject = { '^\\$patch$': {} };
export const use = (name: string): JsonObject => ({ $ref: `#/definitions/${name}` });

/** JSON Schema has no flag for case. */
export const inAnyCase = (word: string) =>
  word
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);

/** Text that the loader reads as the wanted type, a variable, or nothing. */
export const spelt = (pattern: string): JsonObject => ({
  type: ['string', 'null'],
  pattern: `^(${pattern})?$|${VARIABLE}`,
});

const ANY_TEXT: JsonObject = { type: ['string', 'number', 'boolean', 'null'] };

/** One of these types, nothing, or an expression, which may give anything. */
export const orExpression = (...types: ('object' | 'array')[]): JsonObject => ({
  type: [...types, 'null', 'string'],
  pattern: '^\\s*\\$\\{\\{',
  patternErrorMessage: `Expected ${types.map((type) => (type === 'array' ? 'a list' : 'a mapping')).join(' or ')}.`,
});

const NUMERAL = spelt('[-+]?[0-9.]+([eE][-+]?[0-9]+)?');

/** Most fields are one of these, so each is written once. */
const SCALARS = {
  text: [ANY_TEXT],
  integer: [{ type: 'integer' }, NUMERAL],
  number: [{ type: 'number' }, NUMERAL],
  flag: [{ type: 'boolean' }, spelt(['true', 'false', 'yes', 'no', 'on', 'off'].map(inAnyCase).join('|'))],
} satisfies Record<string, JsonObject[]>;

function alternatives(shape: Shape, where: Where): JsonObject[] {
  const ref = where === 'body' ? [use('ref')] : [];
  const scalar = (name: keyof typeof SCALARS) => use(where === 'body' ? `${name}OrRef` : name);
  switch (shape.type) {
    case 'string': {
      const secret = shape.cautious && shape.secret !== false && where === 'body' ? [use('secretText')] : [];
      return [...(shape.enum ? [...choices(shape.enum, shape.closed), ...ref] : [scalar('text')]), ...secret];
    }
    case 'number':
      return [scalar((shape.float ?? shape.cautious) ? 'number' : 'integer')];
    case 'boolean':
      return [scalar('flag')];
    case 'reference':
      // No schema tells a field that points at a resource from one that holds it.
      return [use('reference'), ...(shape.cautious ? [{ type: 'object' }] : [])];
    case 'array':
      return [{ ...orExpression('array'), items: schemaOf(shape.items, where) }, ...ref];
    case 'map':
      return [
        {
          ...orExpression('object'),
          patternProperties: DIRECTIVE,
          additionalProperties: schemaOf(shape.items, where),
        },
      ];
    case 'object':
      return [
        objectOf(shape, where),
        ...(shape.cautious && shape.fields.id && !shape.fields.id.readOnly ? [use('ref')] : []),
      ];
    case 'any':
      return [{}];
  }
}

/**
 * The known values, in any case. An open enum also takes several with commas, and what Azure is likely
 * to add to it: the same word with other digits, or with a version after it, as in `TLS1_4` and `StandardV3`.
 */
function choices(values: readonly string[], isClosed = false): JsonObject[] {
  const words = values.map(inAnyCase);
  const families = new Set(words.map((word) => word.replace(/\d+/g, '\\d+')));
  const pattern = isClosed ? words.join('|') : `((${[...families].join('|')})(_?[vV]\\d+)?(, *|$))+`;
  // YAML reads these as something other than text.
  const unquoted = values.flatMap((value): JsonObject[] => {
    if (/^(true|false)$/i.test(value)) return [{ type: 'boolean' }];
    if (!/^\d+(\.\d+)?$/.test(value)) return [];
    return [isClosed ? { const: Number(value), doNotSuggest: true } : { type: 'number' }];
  });
  const distinct = new Map(unquoted.map((each) => [JSON.stringify(each), each]));
  return [{ enum: values }, spelt(pattern), ...distinct.values()];
}

/** An inline child is read as its own kind is. */
function withInlineChildren(catalog: Catalog, parent: ShapeOf<'object'>): ShapeOf<'object'> {
  const expand = (field: Shape): Shape => {
    if (field.type === 'object') return withInlineChildren(catalog, field);
    if (field.type !== 'array' || field.children === undefined) return field;
    const { shape, child } = catalog.typeOf({ kind: field.children });
    const body = child?.inline?.flat ? shape.fields.properties : shape;
    return body?.type === 'object'
      ? { ...field, items: expand(fields({ ...body.fields, name: TEXT })) }
      : field;
  };
  const expanded = Object.entries(parent.fields).map(([name, field]) => [name, expand(field)] as const);
  return { ...parent, fields: Object.fromEntries(expanded) };
}

const leftOut = (deprecationMessage: string): JsonObject => ({ deprecationMessage, doNotSuggest: true });
const READ_ONLY = leftOut('Azure sets this itself, so it is left out. Remove it.');

export function objectOf(shape: ShapeOf<'object'>, where: Where): JsonObject {
  const properties = Object.entries(shape.fields).map(
    ([name, field]) => [name, schemaOf(field, where)] as const,
  );
  return {
    ...orExpression('object'),
    properties: Object.fromEntries(properties),
    patternProperties: { [VARIABLE]: {}, ...DIRECTIVE },
    additionalProperties: shape.open === true,
  };
}

function schemaOf(shape: Shape, where: Where): JsonObject {
  if (shape.readOnly) return READ_ONLY;
  const anyOf = shape.secret ? [use('secret')] : alternatives(shape, where);
  const [only] = anyOf;
  const help = [shape.description, shape.immutable && 'It cannot change after creation.'].filter(Boolean);
  return {
    ...(help.length > 0 && { description: help.join(' ') }),
    ...(anyOf.length === 1 && only && !('$ref' in only) ? only : { anyOf }),
  };
}

/** `prefix` is what the paths of its fields begin with in `HELP`. */
export const ownFields = (shape: ShapeOf<'object'>, prefix = '') =>
  objectOf(described(shape, prefix), 'envelope');

const SECRET = fields({ secret: TEXT, version: TEXT, generate: { type: 'boolean' } });

const NO_LITERAL = 'A secret cannot be written in Git. Write { secret: name }.';

/** A mapping that stands in for a value, and is known by one key. */
const markedBy = (key: string, shape: ShapeOf<'object'>): JsonObject => {
  const { properties = {}, patternProperties = {} } = ownFields(shape);
  return { type: 'object', properties, patternProperties, additionalProperties: false, required: [key] };
};

export const DEFINITIONS: JsonObject = {
  ...Object.fromEntries(
    Object.entries(SCALARS).flatMap(([name, anyOf]): [string, JsonObject][] => [
      [name, { anyOf }],
      [`${name}OrRef`, { anyOf: [...anyOf, use('ref')] }],
    ]),
  ),
  ref: markedBy('ref', fields({ ref: TEXT, child: TEXT, field: TEXT })),
  secret: {
    ...ownFields(SECRET),
    required: ['secret'],
    errorMessage: NO_LITERAL,
    patternErrorMessage: NO_LITERAL,
  },
  secretText: markedBy('secret', SECRET),
  role: markedBy('role', fields({ role: TEXT })),
  reference: objectOf(
    fields({ ...described(fields({ ref: TEXT, child: TEXT, field: TEXT })).fields, id: TEXT }),
    'body',
  ),
};

const ROLE = { description: HELP.role, anyOf: [ANY_TEXT, use('role'), use('ref')] };

/** What is pasted from Azure and dropped with a warning is no error in the editor either. */
export function specOf(
  catalog: Catalog,
  { name: kind, shape, child, dropped = {} }: CatalogType,
): JsonObject {
  const pasted = [
    'id',
    'name',
    'type',
    'etag',
    'systemData',
    'apiVersion',
    ...(child ? ['location', 'tags'] : []),
  ];
  const absent = pasted.filter((name) => own(shape.fields, name) === undefined);
  const notes = [
    ...absent.map((name) => [name, READ_ONLY] as const),
    ...Object.entries(dropped).map(([path, why]) => [path, leftOut(`${why} Remove it.`)] as const),
    ...(kind === 'RoleAssignment' ? [['properties.roleDefinitionId', ROLE] as const] : []),
  ];
  return withProperties(objectOf(withInlineChildren(catalog, shape), 'body'), Object.fromEntries(notes));
}

/** The schema with these in place of the properties at some dotted paths. */
export const withProperties = (schema: JsonObject, values: Record<string, JsonObject>): JsonObject =>
  Object.entries(values).reduce((all, [path, value]) => withProperty(all, path.split('.'), value), schema);

function withProperty(schema: JsonObject, [name, ...rest]: readonly string[], value: JsonObject): JsonObject {
  if (name === undefined) return value;
  const properties = asObject(schema.properties);
  return {
    ...schema,
    properties: { ...properties, [name]: withProperty(asObject(properties[name]), rest, value) },
  };
}
