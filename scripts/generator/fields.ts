import type { Shape } from '../../src/core/schema/rules.ts';

/** A field that a manifest may write. */
export interface Writable {
  /** `[]` steps into the entries of a list and `*` into the values of a map. */
  readonly path: string;
  readonly shape: Shape;
  /** The field that holds it, from which it may have inherited rules. */
  readonly parent: Shape;
  readonly below: readonly Writable[];
}

/** The fields directly inside a shape. A list of children has none: they have a page of their own. */
export function writableIn(shape: Shape, path = '', parent = shape): Writable[] {
  if (shape.type === 'array') return shape.children ? [] : writableIn(shape.items, `${path}[]`, parent);
  if (shape.type === 'map') return writableIn(shape.items, `${path}.*`, parent);
  if (shape.type !== 'object') return [];
  return Object.entries(shape.fields)
    .filter(([, field]) => !field.readOnly)
    .map(([key, field]) => {
      const inner = path === '' ? key : `${path}.${key}`;
      return { path: inner, shape: field, parent, below: writableIn(field, inner) };
    })
    .filter((field) => field.shape.type !== 'object' || field.below.length > 0);
}

export const flatten = (fields: readonly Writable[]): Writable[] =>
  fields.flatMap((field) => [field, ...flatten(field.below)]);
