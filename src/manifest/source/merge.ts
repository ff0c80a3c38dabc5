import { own } from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { keyOf, shapeBelow, shapeFor } from '../../core/schema/walk.ts';
import { child, nodesIn, textIn, withNode, type List, type Mapping, type Node } from './node.ts';

/** Decides what stands where two values cannot be merged, or where only the upper one is. Nothing removes the key. */
export type Override = (base: Node | undefined, top: Node, shape: Shape) => Node | undefined;

/** A key that is left blank says nothing. */
const replace: Override = (base, top) =>
  base && top.type === 'null' ? (top.isBlank ? base : undefined) : top;

/** Lays `top` over `base`: mappings merge by key and keyed lists by entry, `null` removes, and the rest is replaced. */
export function mergeNodes(shape: Shape, base: Mapping, top: Mapping, override = replace): Mapping {
  const fold = (key: string) => (shape.type === 'map' && shape.ignoresCase ? key.toLowerCase() : key);
  const spellings = new Map(Array.from(base.entries.keys(), (key) => [fold(key), key]));
  const entries = new Map(base.entries);
  for (const [written, node] of top.entries) {
    const key = spellings.get(fold(written)) ?? written;
    const merged = mergeNode(shapeBelow(shape, key), entries.get(key), node, override);
    if (merged) entries.set(key, merged);
    else entries.delete(key);
  }
  return { ...base, entries };
}

function mergeNode(shape: Shape, base: Node | undefined, top: Node, override: Override): Node | undefined {
  if (base?.type === 'mapping' && top.type === 'mapping' && hasFields(shape, base) && hasFields(shape, top))
    return mergeNodes(shape, base, top, override);
  const merged = base?.type === 'list' && top.type === 'list' && mergeEntries(shape, base, top, override);
  return merged || override(base, top, shape);
}

/** `{ ref }` and `{ secret }` are one value each: half of one and half of another would name a third thing. */
function hasFields(shape: Shape, { entries }: Mapping): boolean {
  const isField = (key: string) => shape.type === 'object' && own(shape.fields, key) !== undefined;
  const isPlaceholder = ['ref', 'secret'].some((key) => entries.has(key) && !isField(key));
  return shape.type === 'map' || (shape.type !== 'reference' && !isPlaceholder);
}

/** Nothing, if the entries have no key. */
function mergeEntries(given: Shape, base: List, top: List, override: Override): List | undefined {
  const shape = shapeFor(given, []);
  const key = shape.type === 'array' ? keyOf(shape) : undefined;
  if (key === undefined) return undefined;
  const nameOf = (entry: Node) => {
    const name = child(entry, ...key.split('.')) ?? child(entry, key.split('.').at(-2) ?? '') ?? entry;
    const isNamed = name.type === 'scalar' ? name !== entry : child(name, 'ref') !== undefined;
    return isNamed ? Array.from(nodesIn(name), textIn).join('/').toLowerCase() : '';
  };
  const positions = new Map(base.items.map((entry, position) => [nameOf(entry), position]));
  positions.delete('');
  if (positions.size === 0 && base.items.length > 0) return undefined;

  const items = [...base.items];
  for (const entry of top.items) {
    const position = positions.get(nameOf(entry)) ?? items.length;
    const below = items[position];
    // A name that is given twice is left for the reader of the list to refuse.
    positions.delete(nameOf(entry));
    items[position] =
      below?.type === 'mapping' && entry.type === 'mapping' && hasFields(shapeBelow(shape, 0), entry)
        ? mergeNodes(shapeBelow(shape, 0), below, withNode(entry, key, undefined), override)
        : (below ?? entry);
  }
  return { ...base, items };
}
