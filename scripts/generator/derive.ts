import type { Generated } from '../../src/catalog/compile.ts';
import type { Profile } from '../../src/catalog/profile.ts';
import type { Schema } from '../../src/core/schema/rules.ts';
import type { SdkType } from './declarations.ts';
import { merge } from './merge.ts';
import type { Sdk } from './sdk.ts';

const RESOURCE_BASE = /^(Sub|Proxy|Tracked)?Resource$/;

/** A field, and the keys that lead to it from the top of its model's JSON. */
interface Placed {
  readonly keys: readonly string[];
  readonly schema: Schema;
}

/** A kind's API version, and its body as it is on the wire. */
export function derive(sdk: Sdk, profile: Profile, children: readonly Profile[]): Generated {
  const { models } = profile.sdk;
  const apiVersion = sdk.apiVersionOf(models[0], profile.type);
  if (!apiVersion) throw new Error(`No operation of ${profile.sdk.package} reads ${models[0]}.`);
  const expanded = new Set(['', ...embeddedLists(profile, children).map((list) => `${list}[]`)]);

  function schemaOf(type: SdkType, path: string, enclosing: readonly string[]): Schema {
    switch (type.is) {
      case 'string':
      case 'number':
      case 'boolean':
        return { type: type.is };
      case 'date':
        return { type: 'string', format: 'date-time' };
      case 'unknown':
        return { type: 'any' };
      case 'enum':
        return { type: 'string', enum: type.values, closed: type.closed };
      case 'array':
        return { type: 'array', items: schemaOf(type.of, `${path}[]`, enclosing) };
      case 'map':
        return { type: 'map', items: schemaOf(type.of, `${path}.*`, enclosing) };
      case 'model':
        return type.names.map((name) => modelSchema(name, path, enclosing)).reduce(merge);
    }
  }

  function modelSchema(name: string, path: string, enclosing: readonly string[]): Schema {
    const { ancestors, properties, description } = sdk.model(name);
    // The SDKs type a reference as the whole resource that it points at.
    const isResource = [name, ...ancestors].some((model) => RESOURCE_BASE.test(model));
    if (isResource && !expanded.has(path)) return { type: 'reference' };
    if (enclosing.includes(name)) return { type: 'any' };

    const placed = properties.map((property): Placed => {
      const keys = sdk.pathOf(name, property.name);
      if (!keys) throw new Error(`${name}.${property.name} has no name on the wire.`);
      const below = [path, ...keys].filter(Boolean).join('.');
      const schema = schemaOf(property.type, below, [...enclosing, name]);
      const { readOnly } = property;
      const required = property.required && !readOnly;
      return {
        keys,
        schema: { ...schema, description: property.description ?? schema.description, required, readOnly },
      };
    });
    return { ...nest(placed), description };
  }

  return { apiVersion, schema: schemaOf({ is: 'model', names: models }, '', []) };
}

/** The lists whose entries are written out in this kind's body: its own, its children, and theirs. */
function embeddedLists({ fields = {} }: Profile, children: readonly Profile[]): string[] {
  const own = Object.keys(fields).filter((path) => fields[path]?.embedded);
  const inherited = children.flatMap((profile) => {
    if (!profile.child?.inline) return [];
    const { list, flat } = profile.child.inline;
    const inEntry = (path: string) => `${list}[].${flat ? path.replace(/^properties\./, '') : path}`;
    return [list, ...embeddedLists(profile, []).map(inEntry)];
  });
  return [...own, ...inherited];
}

/** Puts back the objects, above all `properties`, that the SDK's client flattens away. */
function nest(placed: readonly Placed[]): Schema {
  const names = [...new Set(placed.map(({ keys }) => keys[0] ?? ''))];
  if (names.join() === 'id') return { type: 'reference' };
  const fields = names.map((name): [string, Schema] => {
    const inside = placed
      .filter(({ keys }) => keys[0] === name)
      .map(({ keys, schema }) => ({ keys: keys.slice(1), schema }));
    const whole = inside.find(({ keys }) => keys.length === 0);
    return [
      name,
      whole?.schema ?? { ...nest(inside), required: inside.some(({ schema }) => schema.required) },
    ];
  });
  return { type: 'object', fields: Object.fromEntries(fields) };
}
