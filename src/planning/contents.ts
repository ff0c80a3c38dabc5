import { childKindsOf, kindOf } from './catalog.ts';
import { idKey, nameOf, parentsOf, parseId } from '../core/id.ts';
import { childrenIn } from '../core/schema/inline.ts';
import { asText, sameText, textAt, valueAt, type JsonObject } from '../core/json/value.ts';
import type { ResourceType } from '../core/resource-type.ts';
import { plan } from '../core/plan/plan.ts';
import type { ReadFailure } from '../core/live-result.ts';
import type { Resource } from '../core/resource.ts';
import type { Arm } from '../reconcile/ports/arm.ts';

export interface Child {
  readonly id: string;
  readonly kind: string;
  readonly body: JsonObject;
}

const childId = (parentId: string, kind: ResourceType, body: JsonObject) =>
  `${parentId}/${nameOf(kind.type)}/${asText(body.name)}`;

export function inlineChildrenOf(parent: Pick<Resource, 'id' | 'kind'>, live: JsonObject): Child[] {
  return childKindsOf(kindOf(parent)).flatMap((kind) =>
    (kind.child?.inline ? childrenIn(kind.child.inline, live) : []).map((body) => ({
      id: childId(parent.id, kind, body),
      kind: kind.name,
      body,
    })),
  );
}

async function listAll(
  arm: Arm,
  collection: string,
  kind: ResourceType,
): Promise<readonly JsonObject[] | ReadFailure> {
  const listing = await arm.list(collection, kind.apiVersion);
  if (listing.status === 'unknown') return listing;
  return listing.status === 'listed' ? listing.items : [];
}

/** Every child that somebody made: not those that come with the parent, nor settings at their default. */
export async function childrenOf(
  arm: Arm,
  parent: Resource,
  live: JsonObject,
): Promise<Child[] | ReadFailure> {
  const children = inlineChildrenOf(parent, live);
  for (const kind of childKindsOf(kindOf(parent)).filter(({ child }) => !child?.inline)) {
    const items = await listAll(arm, `${parent.id}/${nameOf(kind.type)}`, kind);
    if ('status' in items) return items;
    for (const body of items) {
      if (kind.child?.builtIn?.some((name) => sameText(name, body.name)) || kind.setting?.isAtDefault(body))
        continue;
      children.push({ id: childId(parent.id, kind, body), kind: kind.name, body });
    }
  }
  return children;
}

/** Names all that deleting `resource` would take along and that `isExpected` does not vouch for. */
export async function strangersIn(
  arm: Arm,
  resource: Resource,
  live: JsonObject,
  isExpected: (idKey: string) => boolean,
): Promise<string[] | ReadFailure> {
  const kind = kindOf(resource);
  const children = await childrenOf(arm, resource, live);
  if ('status' in children) return children;
  const others = kind.delete.contents
    ? await listAll(arm, `${resource.id}/${kind.delete.contents.path}`, kind)
    : [];
  if ('status' in others) return others;

  const ids = [
    ...children.filter((child) => !kindOf(child).setting).map(({ id }) => id),
    ...others
      .filter(
        (item) => !kind.delete.contents?.isBuiltIn?.(item) && !isExpected(idKey(asText(item.managedBy))),
      )
      .map((item) => asText(item.id)),
  ];
  const names = ids
    .filter((id) => !isExpected(idKey(id)))
    .map((id) => `${nameOf(parseId(id)?.type ?? '')}/${nameOf(id)}`);
  return [...new Set(names), ...foreignEntries(resource, live)];
}

/** Entries of shared lists, such as a balancer's rules, that someone else put there. */
function foreignEntries(resource: Resource, body: JsonObject): string[] {
  const removals = (exclusive: boolean) => {
    const lifecycle = { deletion: 'delete', drift: 'correct', exclusive } as const;
    const { fields } = plan(
      { ...resource, lifecycle },
      undefined,
      { status: 'found', body },
      { type: kindOf(resource) },
    );
    return fields.filter(({ to }) => to === undefined).map(({ path }) => path);
  };
  const inAnyCase = new Set(removals(false));
  return removals(true).filter((path) => !inAnyCase.has(path));
}

/** Ids of what uses a resource, and is neither in Git nor on its way out. */
export function foreignUsersOf(
  resource: Resource,
  live: JsonObject,
  isExpected: (idKey: string) => boolean,
): string[] {
  return (kindOf(resource).delete.usedBy ?? [])
    .flatMap((path) => valueAt(live, path) ?? [])
    .map((user) => textAt(user, 'id'))
    .filter((id) => ![id, ...parentsOf(id)].some((each) => isExpected(idKey(each))));
}

export function describeStrangers(names: readonly string[]): string {
  const more = names.length > 5 ? ` and ${names.length - 5} more` : '';
  const wayOut = 'Move or delete that first, or restore the manifest with lifecycle.deletion: orphan.';
  return `Deleting it would take along ${names.slice(0, 5).join(', ')}${more}, which Git does not ask to delete. ${wayOut}`;
}
