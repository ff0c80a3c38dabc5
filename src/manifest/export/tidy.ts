import { regionOf } from '../../catalog/region.ts';
import { equalsAbsent, sameMeaning } from '../../core/diff/equality.ts';
import { neighboursOf } from '../../core/diff/site.ts';
import type { Path } from '../../core/json/path.ts';
import {
  asList,
  asObject,
  isList,
  isObject,
  own,
  sameJson,
  sameText,
  textAt,
  valueAt,
  withKey,
  type Json,
  type JsonObject,
} from '../../core/json/value.ts';
import { OWNER_TAG } from '../../core/plan/ownership.ts';
import type { Neighbours, Shape, ShapeOf } from '../../core/schema/rules.ts';
import { shapeAt, shapeBelow, shapeFor, UNKNOWN, valueIn } from '../../core/schema/walk.ts';
import { NEEDLESS, type Needless } from './defaults.ts';
import { asKnown, fits } from './fits.ts';
import type { Live, Omission } from './live.ts';
import { asReplica } from './replicas.ts';

interface Spot<S extends Shape = Shape> {
  readonly shape: S;
  /** As the kinds' rules write it: `[]` for any entry of a list, `*` for any value of a map. */
  readonly path: string;
  readonly neighbours: Neighbours;
  readonly live: Live;
  readonly omit: (omission: Omission) => void;
}

const neighboursAt = (value: Json, { parent }: Live) =>
  neighboursOf({ desired: undefined, applied: undefined, live: value }, parent);

/** What a person would have written to get this resource: the live body, less all that Azure supplies. */
export function tidy(live: Live, omit: Spot['omit'] = () => undefined): JsonObject {
  const { shape } = live.resourceType;
  const top = { shape, path: '', neighbours: neighboursAt(live.body, live), live, omit };
  return asReplica(live, tidyObject(live.body, top));
}

/** The same for a value at a path of the body. It stays even if it is a default. */
export function tidyAt(live: Live, path: Path, value: Json): Json | undefined {
  const { shape } = live.resourceType;
  const entry = path.slice(0, path.findLastIndex((segment) => typeof segment !== 'string') + 1);
  const segments = path.map((segment, depth) => {
    if (typeof segment !== 'string') return '[]';
    return shapeAt(shape, path.slice(0, depth)).type === 'map' ? '.*' : `.${segment}`;
  });
  return tidyInside(value, {
    shape: shapeAt(shape, path),
    path: segments.join('').slice(1),
    neighbours: neighboursAt(valueIn(shape, live.body, entry) ?? {}, live),
    live,
    omit: () => undefined,
  });
}

function tidyValue(original: Json, spot: Spot): Json | undefined {
  const { shape, path, neighbours, live } = spot;
  if (original === null || original === '' || shape.children !== undefined) return undefined;
  if (shape.readOnly ?? shape.secret ?? shape.createOnly) return undefined;
  if (shape.ownedByAzure?.(neighbours) !== undefined) return undefined;

  const rule = own(own(NEEDLESS, live.kind) ?? {}, path);
  const value = tidyInside(original, spot, rule);
  if (value === undefined || (isEmpty(value) && !(shape.cautious && shape.required && isEmpty(original))))
    return undefined;
  return isNeedless(value, spot, rule) ? undefined : value;
}

const isEmpty = (value: Json) => (isObject(value) || isList(value)) && Object.keys(value).length === 0;

function isNeedless(value: Json, { shape, path, neighbours, live }: Spot, rule?: Needless): boolean {
  if (typeof rule === 'function') return rule(value, neighbours.live, live);
  if (rule !== undefined) return sameMeaning(shape, rule, value);
  const implied = valueAt(live.resourceType.write.implied, path);
  if (implied !== undefined && (sameJson(implied, value) || sameText(implied, value))) return true;
  if (shape.required) return false;
  if (shape.default !== undefined) return equalsAbsent(shape, value);
  // A zero is a setting like any other. So is `false` on a cluster, where many features start switched on.
  return value === false && !shape.cautious && live.kind !== 'ManagedCluster';
}

function tidyInside(shown: Json, spot: Spot, rule?: Needless): Json | undefined {
  const value = asKnown(spot.shape, shown);
  const isWrittenOut =
    spot.shape.type === 'reference' && spot.shape.cautious && valueAt(value, 'id') === undefined;
  if (!fits(spot.shape, value)) {
    spot.omit({ id: spot.live.id, reason: `${spot.path} is left out: a manifest cannot hold its value.` });
    return undefined;
  }
  const shape = shapeFor(isWrittenOut ? UNKNOWN : spot.shape, value);
  switch (shape.type) {
    case 'object':
      return tidyObject(asObject(value), { ...spot, shape });
    case 'map':
      return tidyMap(asObject(value), { ...spot, shape });
    case 'array':
      return tidyList(asList(value), { ...spot, shape }, rule !== undefined);
    case 'reference':
      return textAt(value, 'id') === '' ? undefined : { id: textAt(value, 'id') };
    default:
      // `UK South` and `uksouth` are one region, and resources share a default only if they spell it alike.
      return spot.path === 'location' && typeof value === 'string' ? regionOf(value) : value;
  }
}

/** What a reader looks for comes first, and `properties`, the longest, last. */
const FIRST = ['name', 'location', 'tags', 'sku'];
const rank = (key: string) =>
  key === 'properties' ? 1 : FIRST.includes(key) ? FIRST.indexOf(key) - FIRST.length : 0;

/** What a service keeps up to date by itself, at any depth and whatever its schema says. */
const AZURES_OWN =
  /^(provisioningState|etag|resourceGuid|systemData|privateEndpointConnections|(created|creation|updated|modified|changed|last[a-z]*)(At|On|By|Time|Date|Timestamp)(Utc)?)$/i;

function tidyObject(record: JsonObject, spot: Spot<ShapeOf<'object'>>): JsonObject {
  const { cautious, open, fields: known } = spot.shape;
  const fields = [...new Set([...Object.keys(known), ...(open ? Object.keys(record) : [])])]
    .filter((key) => !cautious || own(known, key)?.required || !AZURES_OWN.test(key))
    .toSorted((a, b) => rank(a) - rank(b))
    .map((key) => [key, shapeBelow(spot.shape, key)] as const);
  const kept = fields.flatMap(([key, shape]) => {
    const path = spot.path === '' ? key : `${spot.path}.${key}`;
    const value = tidyValue(own(record, key) ?? null, { ...spot, shape, path });
    return value === undefined ? [] : [[key, value] as const];
  });
  return fields.reduce(inOneSpelling, Object.fromEntries(kept));
}

/** Azure may answer with both `backendAddressPool` and `backendAddressPools`, and refuses to be told both. */
function inOneSpelling(record: JsonObject, [plural, { singular }]: readonly [string, Shape]): JsonObject {
  if (singular === undefined || record[singular] === undefined || record[plural] === undefined) return record;
  return withKey(record, asList(record[plural]).length > 1 ? singular : plural, undefined);
}

/** Keys that trueup or AKS add to tags, node labels and the settings of an add-on. */
const ADDED_KEY = new RegExp(
  `^(${OWNER_TAG}$|aks-managed-|kubernetes\\.azure\\.com/|effectiveApplicationGatewayId$|httpApplicationRoutingZoneName$)`,
  'i',
);

/** In a map, being there is a value: an empty tag stays, and so does an identity with no fields. */
function tidyMap(record: JsonObject, spot: Spot<ShapeOf<'map'>>): JsonObject {
  const { items: shape } = spot.shape;
  const entries = Object.entries(record).filter(([key, value]) => value !== null && !ADDED_KEY.test(key));
  const inside = { ...spot, shape, path: `${spot.path}.*` };
  const tidied = entries.map(([key, value]) => [key, tidyInside(value, inside)] as const);
  return Object.fromEntries(tidied.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
}

/** A list with a rule of its own is judged by that rule alone. */
function tidyList(entries: readonly Json[], spot: Spot<ShapeOf<'array'>>, hasRule: boolean): Json[] {
  const { shape, path, neighbours, live } = spot;
  const isAzures = (entry: Json) =>
    shape.mirrors?.(entry) === true || (!hasRule && shape.azureAdds?.(entry, neighbours, true) === true);
  const tidied = entries
    .filter((entry) => !isAzures(entry))
    .map((entry) => {
      const inside = {
        ...spot,
        shape: shape.items,
        path: `${path}[]`,
        neighbours: neighboursAt(entry, live),
      };
      if (shape.items.type === 'object' && !shape.cautious) return tidyValue(entry, inside);
      return entry === null || entry === '' ? undefined : tidyInside(entry, inside);
    });
  const kept = tidied.filter((entry) => entry !== undefined);
  // Git would own the list, and a plan would remove what it lacks.
  return shape.cautious && kept.length < tidied.length ? [] : kept;
}
