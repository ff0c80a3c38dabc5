import { asList, asObject, valueAt, withKey, type Json, type JsonObject } from '../json/value.ts';
import type { Inline } from '../resource-type.ts';

/** A child's body as an entry of its parent's list. */
export function toEntry({ flat }: Inline, name: string, body: JsonObject): JsonObject {
  return { name, ...(flat ? asObject(body.properties) : body) };
}

/** An entry of a parent's list as the body that the child's own endpoint answers with. */
export function fromEntry({ flat }: Inline, entry: Json): JsonObject {
  const body = asObject(entry);
  return flat ? { name: body.name ?? null, properties: withKey(body, 'name', undefined) } : body;
}

export function childrenIn(inline: Inline, parent: JsonObject): JsonObject[] {
  return asList(valueAt(parent, inline.list)).map((entry) => fromEntry(inline, entry));
}
