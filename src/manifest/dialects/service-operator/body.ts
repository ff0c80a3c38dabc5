import { own } from '../../../core/json/value.ts';
import type { Shape, ShapeOf } from '../../../core/schema/rules.ts';
import type { Report } from '../../diagnostics/report.ts';
import {
  broken,
  child,
  mapping,
  scalar,
  withNode,
  type List,
  type Mapping,
  type Node,
  type Text,
} from '../../source/node.ts';
import { describePlace, fieldAt } from '../../source/place.ts';
import { fields, TEXT } from '../../values/shapes.ts';
import { reportUnknownField } from '../../values/unknown-field.ts';
import type { OperatorKind } from './kinds.ts';

/* The operator generates its specs from Azure's schemas by a few rules. This file runs those rules backwards. */

export interface Conversion {
  readonly report: Report;
  /** Each gives nothing once it has reported why. */
  readonly readReference: (node: Node) => Text | undefined;
  readonly readSecret: (node: Mapping) => Node;
  /** Paths that the schema lacks and a later stage knows what to say about. */
  readonly leftOut: readonly string[];
  readonly renamed?: OperatorKind['renamed'];
}

/** A field of an ARM object, at its own level or under `properties`. */
interface Home {
  readonly path: string;
  readonly shape: Shape;
}

const ID = fields({ id: TEXT });
const ANY: Shape = { type: 'any' };

const fold = (name: string) => name.toLowerCase().replaceAll('-', '');
const lastName = (path: string) => path.slice(path.lastIndexOf('.') + 1);

const homesByShape = new WeakMap<Shape, ReadonlyMap<string, Home>>();

/** By folded name. Where two share a name, the one that can be written wins. */
function homesIn(shape: ShapeOf<'object'>): ReadonlyMap<string, Home> {
  const known = homesByShape.get(shape);
  if (known) return known;
  const all = Object.entries(shape.fields).flatMap(([name, field]): Home[] =>
    name === 'properties' && field.type === 'object'
      ? Object.entries(field.fields).map(([inner, at]) => ({ path: `properties.${inner}`, shape: at }))
      : [{ path: name, shape: field }],
  );
  all.sort((a, b) => Number(b.shape.readOnly ?? false) - Number(a.shape.readOnly ?? false));
  const homes = new Map(all.map((home) => [fold(lastName(home.path)), home]));
  homesByShape.set(shape, homes);
  return homes;
}

const holdsIds = (shape: Shape): boolean =>
  shape.type === 'string' || shape.type === 'reference' || (shape.type === 'array' && holdsIds(shape.items));

/** `vnetSubnetReference` stands for `vnetSubnetID`, and `dnsZoneResourceReferences` for `dnsZoneResourceIds`. */
function homeOfReference(key: string, homes: ReadonlyMap<string, Home>): Home | undefined {
  const [, stem, plural = ''] = /^(.*)reference(s?)$/.exec(fold(key)) ?? [];
  if (stem === undefined) return undefined;
  return [`id${plural}`, `resourceid${plural}`, plural, '']
    .map((suffix) => homes.get(stem + suffix))
    .find((home) => home && holdsIds(home.shape));
}

/** The ARM object that an operator's spec, or an object within it, stands for. `prefix` is its path in the body. */
export function convertObject(
  node: Mapping,
  shape: ShapeOf<'object'>,
  prefix: string,
  conversion: Conversion,
): Mapping {
  const homes = homesIn(shape);
  let converted = mapping(node.place);
  for (const entry of node.entries) {
    const [key, inner] = entry;
    const leftOutPath = [key, `properties.${key}`].find((path) => conversion.leftOut.includes(prefix + path));
    const plain =
      homes.get(fold(key)) ?? (leftOutPath === undefined ? undefined : { path: leftOutPath, shape: ANY });
    const home = plain ?? homeOfReference(key, homes);
    if (!home) refuseField(entry, homes, conversion.report);
    if (!home || inner.type === 'null') continue;

    const earlier = child(converted, ...home.path.split('.'));
    if (earlier) {
      const message = `${key} says the same as ${fieldAt(earlier.place)} at ${describePlace(earlier.place)}. Remove one.`;
      conversion.report.error('conflict', inner.place, message);
    }
    const value = plain
      ? convert(inner, home.shape, prefix + home.path, conversion)
      : convertReference(inner, home.shape, conversion);
    converted = withNode(converted, home.path, value);
  }
  return converted;
}

function refuseField(entry: readonly [string, Node], homes: ReadonlyMap<string, Home>, report: Report): void {
  const [key, { place }] = entry;
  const [, field] = /^(.+)FromConfig$/.exec(key) ?? [];
  if (field !== undefined) {
    const message = `${key} is not supported: only a cluster has ConfigMaps. Write ${field} itself, or take it from a variable in trueup.yaml.`;
    report.error('unsupported-field', place, message);
    return;
  }
  const writable = [...homes.values()]
    .filter(({ shape }) => !shape.readOnly)
    .map(({ path }) => lastName(path));
  const asReferences = writable.flatMap((name) => {
    if (name === 'id') return ['reference'];
    return /I[dD]s?$/.test(name) ? [name.replace(/I[dD](s?)$/, 'Reference$1')] : [];
  });
  reportUnknownField(entry, [...writable, ...asReferences], report);
}

/** What does not fit is left as it is, for the reading of the body to refuse. */
function convert(node: Node, shape: Shape, path: string, conversion: Conversion): Node {
  if (shape.readOnly) return node;
  if (node.type === 'scalar') {
    const text = own(own(conversion.renamed ?? {}, path) ?? {}, node.text);
    return text === undefined ? node : { ...node, text };
  }
  if (node.type === 'list' && shape.type === 'array')
    return { ...node, items: node.items.map((item) => convert(item, shape.items, path, conversion)) };
  if (node.type === 'list' && path.endsWith('.userAssignedIdentities')) return keyedById(node, conversion);
  if (node.type !== 'mapping') return node;

  if (shape.secret) return conversion.readSecret(node);
  if (shape.type === 'reference') return convertObject(node, ID, `${path}.`, conversion);
  if (shape.type === 'object') return convertObject(node, shape, `${path}.`, conversion);
  if (shape.type !== 'map') return node;
  return mapping(
    node.place,
    Array.from(node.entries, ([key, inner]) => [key, convert(inner, shape.items, path, conversion)]),
  );
}

function convertReference(node: Node, shape: Shape, conversion: Conversion): Node {
  if (node.type === 'list' && shape.type === 'array')
    return { ...node, items: node.items.map((item) => convertReference(item, shape.items, conversion)) };
  const id = conversion.readReference(node);
  if (!id) return broken(node.place);
  const text = scalar(id.text, node.place);
  return shape.type === 'reference' ? mapping(node.place, [['id', text]]) : text;
}

/** ARM keeps identities in a map by id, and the operator in a list of references. */
function keyedById({ items, place }: List, conversion: Conversion): Node {
  const ids = items.map((item) => {
    const reference = item.type === 'mapping' && item.entries.size === 1 && child(item, 'reference');
    if (reference) return conversion.readReference(reference);
    conversion.report.error(
      'bad-reference',
      item.place,
      'An identity is written reference: { armId: … }. Write only that.',
    );
    return undefined;
  });
  const known = ids.filter((id) => id !== undefined);
  if (known.length < ids.length) return broken(place);
  return mapping(
    place,
    known.map((id) => [id.text, mapping(id.place)]),
  );
}
