import { Refusal } from '../http.ts';
import { type Body, nameOf, sameText, textAt } from '../json.ts';
import { type ArmId, childId, rootOf } from './ids.ts';
import type { Cloud, Resource } from './model.ts';
import { partsOf, withParts } from './parts.ts';

/** A stored body as a GET shows it: with what Azure derives, and the progress of a running operation. */
export function view(cloud: Cloud, resource: Resource): Body {
  const { id } = resource;
  const type = cloud.typeOf(id);
  let { body } = resource;
  for (const part of type.parts ?? []) {
    const parts = partsOf(resource, part).map((each) => view(cloud, each));
    if (parts.length > 0) body = withParts(body, part, parts);
  }
  body = type.derive?.(cloud, { id, body }) ?? body;
  const running = cloud.operations.runningOn(id);
  return (running && type.provider.showProgress?.(running, { id, body })) ?? body;
}

/** The built-in resources of the same type and parent as `id`. */
export function builtInBeside(cloud: Cloud, id: ArmId): Resource[] {
  const { parent } = id;
  const { builtIn, name: type } = cloud.typeOf(id);
  const host = builtIn && parent && cloud.store.get(parent);
  if (!host) return [];
  return builtIn({ id: parent, body: host }).map((body) => {
    const own = childId({ ...parent, path: textAt(host, 'id') ?? parent.path }, type, nameOf(body));
    return { id: own, body: { id: own.path, type, ...body } };
  });
}

export const find = (cloud: Cloud, id: ArmId): Body | undefined =>
  cloud.store.get(id) ?? builtInBeside(cloud, id).find((each) => sameText(each.id.name, id.name))?.body;

export function read(cloud: Cloud, id: ArmId): Body | undefined {
  const body = find(cloud, id);
  return body && view(cloud, { id, body });
}

export function notFound(cloud: Cloud, id: ArmId): Refusal {
  if (!id.parent) {
    return new Refusal(404, 'ResourceGroupNotFound', `Resource group '${id.name}' could not be found.`);
  }
  // ARM answers for what it tracks; only below that does the provider get to choose the words.
  const { provider, tracked } = cloud.typeOf(id);
  const name = id.path.replace(/^.*?\/providers\//, '');
  const reason = `The Resource '${name}' under resource group '${id.group}' was not found.`;
  return (tracked ? undefined : provider.notFound?.(id)) ?? new Refusal(404, 'ResourceNotFound', reason);
}

export function mustFind(cloud: Cloud, id: ArmId): Resource {
  const body = find(cloud, id);
  if (!body) throw notFound(cloud, id);
  return { id, body };
}

/** Refuses a call to `id` unless everything above it exists and lets it through. */
export function checkAncestors(cloud: Cloud, { parent }: ArmId): void {
  if (!parent) return;
  checkAncestors(cloud, parent);
  const resource = mustFind(cloud, parent);
  cloud.typeOf(parent).guardChildren?.(resource);
}

export const locationOf = (cloud: Cloud, id: ArmId) => textAt(cloud.store.get(rootOf(id)), 'location');
