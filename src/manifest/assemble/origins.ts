import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Location } from '../../core/diagnostic.ts';
import { idKey, nameOf } from '../../core/id.ts';
import { formatPath, type Path } from '../../core/json/path.ts';
import { isList, isObject, type Json } from '../../core/json/value.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { entrySegment, isLookupAt, isSecretAt, shapeBelow, shapeFor } from '../../core/schema/walk.ts';
import { callsOf, locationOf, sourcesOf, type Place } from '../source/place.ts';
import { trail } from '../values/value.ts';
import type { Merged } from './merge.ts';

export type Line = Omit<Location, 'path' | 'column'>;

export interface ValueOrigin extends Line {
  /** In the body. */
  readonly path: string;
  /** The same, with entries by position. */
  readonly keys: readonly (string | number)[];
  /** Where the variables, inputs and items that it is made of were written. */
  readonly from: readonly Line[];
}

/** Where a resource was written. */
export interface Origin extends Line {
  /** The instances and items that led there, from the nearest outwards. */
  readonly via: readonly (Line & { readonly label: string })[];
  /** Of each value that Git gives. */
  readonly values: readonly ValueOrigin[];
}

export type OriginOf = (id: string, body: Json) => Origin | undefined;

function lineOf(place: Place): Line {
  const { path, column, ...line } = locationOf(place);
  return line;
}

type Leaf = Pick<ValueOrigin, 'keys'> & { readonly path: Path };

function* leavesOf(given: Shape, value: Json, at: Leaf): Generator<Leaf> {
  const shape = shapeFor(given, value);
  const isWhole = isLookupAt(shape, value) || isSecretAt(shape, value);
  const entries = isList(value)
    ? [...value.entries()]
    : isObject(value) && !isWhole
      ? Object.entries(value as object)
      : [];
  if (entries.length === 0) yield at;
  for (const [key, inner] of entries as [string | number, Json][]) {
    const segment = shape.type === 'array' && typeof key === 'number' ? entrySegment(shape, inner, key) : key;
    yield* leavesOf(shapeBelow(shape, key), inner, { keys: [...at.keys, key], path: [...at.path, segment] });
  }
}

export function originFinder(catalog: LoadedCatalog, sources: readonly Merged[]): OriginOf {
  let byId: ReadonlyMap<string, Merged> | undefined;
  const find = (id: string) => (byId ??= indexById(sources)).get(idKey(id));

  function writtenAt({ id, kind, body, initial }: Merged, path: Path): Place | undefined {
    // A child that is sent with its parent was written as a resource of its own.
    for (const { type, child: { inline } = {} } of catalog.childrenOf(kind)) {
      const depth = inline?.list.split('.').length ?? 0;
      const [entry, ...rest] = path.slice(depth);
      if (typeof entry !== 'object' || formatPath(path.slice(0, depth)) !== inline?.list) continue;
      const child = find(`${id}/${nameOf(type)}/${entry.entry}`);
      if (rest[0] === 'name') return child?.place;
      return child && writtenAt(child, inline.flat ? ['properties', ...rest] : rest);
    }
    return (trail(body, path)[path.length] ?? (initial && trail(initial, path)[path.length]))?.place;
  }

  return (id, body) => {
    const source = find(id);
    if (!source) return undefined;
    const values = [...leavesOf(source.kind.shape, body, { keys: [], path: [] })].flatMap(
      ({ keys, path }) => {
        const place = path.length > 0 ? writtenAt(source, path) : undefined;
        return place
          ? { path: formatPath(path), keys, ...lineOf(place), from: sourcesOf(place).map(lineOf) }
          : [];
      },
    );
    const via = callsOf(source.place).map(({ label, place }) => ({ label, ...lineOf(place) }));
    return { ...lineOf(source.place), via, values };
  };
}
