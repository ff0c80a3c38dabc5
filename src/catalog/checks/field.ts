import {
  asList,
  asObject,
  asText,
  isList,
  isObject,
  own,
  sameText,
  type Json,
} from '../../core/json/value.ts';
import type { Path, Segment } from '../../core/json/path.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { entrySegment, isLookupAt, shapeBelow } from '../../core/schema/walk.ts';

/** A place in a resource's body, whether or not anything is written there. */
export interface Field {
  /** The resource's id and kind. */
  readonly id: string;
  readonly kind: string;
  readonly path: Path;
  readonly value: Json | undefined;
  /** Empty unless the value is a string. */
  readonly text: string;
  readonly number: number | undefined;
  /** Holds something: not `null`, `""` or an empty list. A lookup counts. */
  readonly isSet: boolean;
  /** Comes from a live resource, so nothing can be concluded from it here. */
  readonly isLookup: boolean;
  /** Whether it is one of these, in any case. */
  readonly is: (...values: string[]) => boolean;
  /** The field at a dotted path below. */
  readonly at: (path: string) => Field;
  /** The entries of a list. */
  readonly entries: () => Field[];
  /** The values of a map, by key. */
  readonly members: () => [key: string, value: Field][];
}

export function fieldOf(
  resource: Pick<Field, 'id' | 'kind'>,
  shape: Shape,
  value: Json | undefined,
  path: Path = [],
): Field {
  const below = (segment: Segment, inner: Json | undefined) =>
    fieldOf(resource, shapeBelow(shape, segment), inner ?? undefined, [...path, segment]);
  return {
    id: resource.id,
    kind: resource.kind,
    path,
    value,
    text: asText(value),
    number: typeof value === 'number' ? value : undefined,
    isSet: isList(value) ? value.length > 0 : value !== undefined && value !== '',
    isLookup: isLookupAt(shape, value),
    is: (...values) => values.some((other) => sameText(value, other)),
    at(dotted) {
      const dot = dotted.indexOf('.');
      const key = dot < 0 ? dotted : dotted.slice(0, dot);
      const next = below(key, isObject(value) ? own(value, key) : undefined);
      return dot < 0 ? next : next.at(dotted.slice(dot + 1));
    },
    entries: () =>
      asList(value).map((entry, position) =>
        below(shape.type === 'array' ? entrySegment(shape, entry, position) : position, entry),
      ),
    members: () => Object.entries(asObject(value)).map(([key, inner]) => [key, below(key, inner)]),
  };
}

/** The field's own name; for an entry of a list, the list's. */
export const fieldNameOf = ({ path }: Field): string =>
  path.findLast((segment) => typeof segment === 'string') ?? 'name';

/** The values of a setting that Azure takes either as one value or as a list. */
export const oneOrMany = (one: Field, many: Field): Field[] =>
  [one, ...many.entries()].filter(({ isSet }) => isSet);
