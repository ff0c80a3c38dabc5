import { isList, isObject, sameText, type Json } from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { Report } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';
import { scalar } from '../source/node.ts';
import { NOWHERE } from '../source/place.ts';
import { readScalar } from '../values/scalars.ts';

const BESIDE = { ref: ['child', 'field'], secret: ['version', 'generate'] };

/** Where any fields are allowed, the loader would take it for `{ ref }` or `{ secret }`. */
const passesForOurs = (keys: readonly string[]) =>
  Object.entries(BESIDE).some(
    ([own, others]) => keys.includes(own) && keys.every((key) => key === own || closest(key, others)),
  );

/** Whether the loader would read this live value back as it is, leaving aside what lies below it. */
export function fits(shape: Shape, value: Json): boolean {
  if (shape.type === 'any') return !isObject(value) || !passesForOurs(Object.keys(value));
  if (isList(value)) return shape.type === 'array';
  if (isObject(value)) return ['object', 'map', 'reference'].includes(shape.type);
  if (typeof value !== shape.type) return false;
  const isOpen = typeof value === 'string' && shape.type === 'string' && !shape.enum;
  return isOpen || readScalar(scalar(String(value), NOWHERE), shape, new Report()) !== undefined;
}

/** Services and their schemas disagree on the space in `SystemAssigned, UserAssigned`. */
export function asKnown(shape: Shape, value: Json): Json {
  if (shape.type !== 'string' || typeof value !== 'string' || fits(shape, value)) return value;
  return shape.enum?.find((known) => sameText(known.replaceAll(' ', ''), value.replaceAll(' ', ''))) ?? value;
}
