import type { Schema } from '../../src/core/schema/rules.ts';

/** A schema that admits what either admits: required, read-only or closed only where both agree. */
export function merge(a: Schema, b: Schema): Schema {
  const annotations = {
    description: a.description ?? b.description,
    required: a.required && b.required,
    readOnly: a.readOnly && b.readOnly,
  };
  if (a.type === 'object' && b.type === 'object')
    return { type: 'object', ...annotations, fields: mergeFields(a.fields, b.fields) };
  if ((a.type === 'array' && b.type === 'array') || (a.type === 'map' && b.type === 'map'))
    return { type: a.type, ...annotations, items: merge(a.items, b.items) };
  if (a.type === 'string' && b.type === 'string') {
    const values = a.enum && b.enum && [...new Set([...a.enum, ...b.enum])];
    return { ...a, ...annotations, enum: values, closed: a.closed && b.closed };
  }
  return a.type === b.type ? { ...a, ...annotations } : { type: 'any', ...annotations };
}

type Fields = Readonly<Record<string, Schema>>;

function mergeFields(a: Fields, b: Fields): Fields {
  const merged = Object.entries({ ...a, ...b }).map(([name, either]): [string, Schema] => {
    const [left, right] = [a[name], b[name]];
    return [name, left && right ? merge(left, right) : { ...either, required: false }];
  });
  return Object.fromEntries(merged);
}
