import type { Json } from '../../core/json/value.ts';
import type { Budget } from '../source/budget.ts';
import { mapping, scalar, type Node, type Scalar } from '../source/node.ts';
import type { Place } from '../source/place.ts';
import { Unresolved } from './template.ts';

/** A number only if it can be written back the same, so that `1.30` and `007` stay what they are. */
function typed({ text, style }: Scalar): string | boolean | bigint | number {
  if (style !== 'plain') return text;
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const number = Number(text);
  if (!Number.isFinite(number) || String(number) !== text) return text;
  return Number.isSafeInteger(number) ? BigInt(number) : number;
}

/** By a list's items or a mapping's entries, which stay the same wherever it is passed. */
const values = new WeakMap<object, object>();
/** A list or a map that comes back out of an expression is still the one that was written. */
const nodes = new WeakMap<object, Node>();

/** A node as an expression sees it. */
export function toCel(node: Node): unknown {
  if (node.type === 'broken') throw new Unresolved('bad-expression');
  if (node.type === 'null') return null;
  if (node.type === 'scalar') return typed(node);
  const contents = node.type === 'list' ? node.items : node.entries;
  const known = values.get(contents);
  if (known) return known;
  const value =
    node.type === 'list'
      ? node.items.map(toCel)
      : new Map(Array.from(node.entries, ([key, inner]) => [key, toCel(inner)]));
  values.set(contents, value);
  nodes.set(value, node);
  return value;
}

/** The same, for an expression that is evaluated later. */
export function toJson(node: Node): Json {
  if (node.type === 'list') return node.items.map(toJson);
  if (node.type === 'mapping')
    return Object.fromEntries(Array.from(node.entries, ([key, inner]) => [key, toJson(inner)]));
  const value = node.type === 'scalar' ? typed(node) : null;
  return typeof value === 'bigint' ? Number(value) : value;
}

/** The result of the expression at `place`. */
export function fromCel(value: unknown, place: Place, budget: Budget): Node {
  budget.spend('madeValues', 1, place);
  if (value === null) return { type: 'null', place };
  if (typeof value === 'string') return scalar(value, place);
  const isNumber = typeof value === 'bigint' || (typeof value === 'number' && Number.isFinite(value));
  if (isNumber || typeof value === 'boolean')
    return { type: 'scalar', style: 'plain', text: String(value), place };
  const known = typeof value === 'object' ? nodes.get(value) : undefined;
  if (known) return known;
  const inner = (each: unknown) => fromCel(each, place, budget);
  if (Array.isArray(value)) return { type: 'list', items: value.map(inner), place };
  if (value instanceof Map)
    return mapping(
      place,
      Array.from(value.keys(), (key) => [String(key), inner(value.get(key))]),
    );
  if (typeof value === 'object' && value.constructor === Object)
    return mapping(
      place,
      Object.entries(value).map(([key, each]) => [key, inner(each)]),
    );
  const wayOut = 'Use orValue() on an optional value, and string() on any other.';
  throw new Unresolved('bad-expression', `This expression gives a value that YAML cannot hold. ${wayOut}`);
}
