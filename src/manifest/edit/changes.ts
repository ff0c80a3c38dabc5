import { diffIndices } from 'node-diff3';
import {
  canonical,
  isList,
  isObject,
  own,
  sameJson,
  textAt,
  type Json,
  type JsonObject,
} from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { keyOf, shapeBelow, shapeFor } from '../../core/schema/walk.ts';
import { pluralOf } from './wanted.ts';

/** A path in a declared body, with entries by position. */
export type Keys = readonly (string | number)[];

export type Change = { readonly keys: Keys; readonly shape: Shape } & (
  | { readonly does: 'remove' }
  | { readonly does: 'replace'; readonly old: Json; readonly value: Json; readonly newKey?: string }
  | { readonly does: 'put'; readonly entries: JsonObject }
  | { readonly does: 'insert'; readonly value: Json; readonly before: number }
);

/** The smallest changes that turn one value into the other. */
export function* changesBetween(given: Shape, old: Json, value: Json, keys: Keys = []): Generator<Change> {
  if (sameJson(old, value)) return;
  const shape = shapeFor(given, old);
  if (isList(old) && isList(value)) yield* changesInList(shape, old, value, keys);
  else if (isObject(old) && isObject(value)) yield* changesInMap(shape, old, value, keys);
  else yield { does: 'replace', keys, shape, old, value };
}

function* changesInMap(shape: Shape, old: JsonObject, now: JsonObject, keys: Keys): Generator<Change> {
  const added = new Map(Object.entries(now).filter(([key]) => own(old, key) === undefined));
  for (const [key, inner] of Object.entries(old)) {
    const at = { keys: [...keys, key], shape: shapeBelow(shape, key) };
    const [value, newKey = ''] = [own(now, key), pluralOf(shape, key)];
    const list = added.get(newKey);
    if (value !== undefined) yield* changesBetween(at.shape, inner, value, at.keys);
    else if (list === undefined || !added.delete(newKey)) yield { ...at, does: 'remove' };
    else yield { ...at, does: 'replace', shape: shapeBelow(shape, newKey), old: inner, value: list, newKey };
  }
  if (added.size > 0) yield { does: 'put', keys, shape, entries: Object.fromEntries(added) };
}

function* changesInList(
  shape: Shape,
  old: readonly Json[],
  now: readonly Json[],
  keys: Keys,
): Generator<Change> {
  const items = shapeBelow(shape, 0);
  const key = shape.type === 'array' && items.type !== 'reference' ? keyOf(shape) : undefined;
  const nameOf = (entry: Json) => textAt(entry, key ?? '').toLowerCase();
  const identities = (entries: readonly Json[]) => entries.map((entry) => nameOf(entry) || canonical(entry));
  const hunks = diffIndices(identities(old), identities(now));
  const change = (from: number, to: number) =>
    changesBetween(items, old[from] ?? null, now[to] ?? null, [...keys, from]);

  let [from, to] = [0, 0];
  for (const { buffer1, buffer2 } of [
    ...hunks,
    { buffer1: [old.length, 0], buffer2: [now.length, 0] } as const,
  ]) {
    while (from < buffer1[0]) yield* change(from++, to++);
    const [oldEnd, end] = [from + buffer1[1], to + buffer2[1]];
    // An entry without a name is rewritten where it stands.
    while (from < oldEnd && to < end && nameOf(old[from] ?? null) === '') yield* change(from++, to++);
    while (from < oldEnd) yield { does: 'remove', keys: [...keys, from++], shape: items };
    while (to < end) yield { does: 'insert', keys, shape: items, value: now[to++] ?? null, before: from };
  }
}
