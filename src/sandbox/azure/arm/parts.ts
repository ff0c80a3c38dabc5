import { bodiesAt, type Body, bodyAt, nameOf, sameText, textAt, without, withProperties } from '../json.ts';
import { type ArmId, childId, idsIn } from './ids.ts';
import type { Resource, ResourceType } from './model.ts';

// A part is a child that lives in a list of its parent's body: a subnet, a rule, an agent pool.

const listOf = (type: ResourceType) => type.inline?.list ?? '';

const entriesOf = (parent: Body, type: ResourceType) => bodiesAt(parent, `properties.${listOf(type)}`);

function fromEntry(parent: Resource, type: ResourceType, entry: Body): Resource {
  const id = childId(parent.id, type.name, nameOf(entry));
  if (!type.inline?.flat) return { id, body: entry };
  const { name, ...properties } = entry;
  const path = (textAt(parent.body, 'id') ?? parent.id.path) + id.path.slice(parent.id.path.length);
  return { id, body: { id: path, name, type: type.name, properties } };
}

const toEntry = (type: ResourceType, body: Body): Body =>
  type.inline?.flat ? { name: body.name, ...bodyAt(body, 'properties') } : body;

export const partsOf = (parent: Resource, type: ResourceType) =>
  entriesOf(parent.body, type).map((entry) => fromEntry(parent, type, entry));

export function findPart(parent: Resource, type: ResourceType, name: string): Body | undefined {
  const entry = entriesOf(parent.body, type).find((each) => sameText(nameOf(each), name));
  return entry && fromEntry(parent, type, entry).body;
}

export const withParts = (parent: Body, type: ResourceType, parts: Body[]) =>
  withProperties(parent, { [listOf(type)]: parts.map((part) => toEntry(type, part)) });

/** The parent with one part added, replaced or, without a body, removed. */
export function withPart(parent: Body, type: ResourceType, name: string, body: Body | undefined): Body {
  const entries = entriesOf(parent, type);
  const index = entries.findIndex((each) => sameText(nameOf(each), name));
  const replacement = body ? [toEntry(type, { ...body, name: body.name ?? name })] : [];
  const list = index < 0 ? [...entries, ...replacement] : entries.toSpliced(index, 1, ...replacement);
  return withProperties(parent, { [listOf(type)]: list });
}

export type Member = Resource & { type: ResourceType };

/** A resource and its parts, at every depth. */
export const familyOf = (resource: Resource, type: ResourceType): Member[] => [
  { ...resource, type },
  ...(type.parts ?? []).flatMap((part) => partsOf(resource, part).flatMap((each) => familyOf(each, part))),
];

/** The ids that a resource names itself, leaving out those that its parts name. */
export const referencesOf = ({ body, type }: Member): ArmId[] =>
  idsIn(without(bodyAt(body, 'properties'), (type.parts ?? []).map(listOf)));
