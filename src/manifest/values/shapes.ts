import type { Shape, ShapeOf } from '../../core/schema/rules.ts';

/** For describing trueup's own fields, which are then read just as a body is. */
export const TEXT: Shape = { type: 'string' };
export const FLAG: Shape = { type: 'boolean' };
export const TEXTS: Shape = { type: 'array', items: TEXT };
export const LABELS: Shape = { type: 'map', items: TEXT };

export const oneOf = (...values: readonly string[]): Shape => ({
  type: 'string',
  enum: values,
  closed: true,
});
export const fields = (shapes: Readonly<Record<string, Shape>>): ShapeOf<'object'> => ({
  type: 'object',
  fields: shapes,
});

export const fieldNamesOf = (shape: Shape): string[] =>
  shape.type === 'object'
    ? Object.entries(shape.fields).flatMap(([name, field]) => [name, ...fieldNamesOf(field)])
    : [];
