import { groupByIds } from '../core/plan/order.ts';
import { groupOf, nameOf, subscriptionNameOf } from '../core/id.ts';
import { asObject, asText, own, withKey, type JsonObject } from '../core/json/value.ts';
import type { Live } from './live.ts';

/** The `defaults` of trueup.yaml. */
export interface Shared {
  readonly subscription: string;
  readonly resourceGroup?: string;
  readonly location?: string;
  readonly tags?: JsonObject;
}

export function sharedBy(resources: readonly Live[]): Shared {
  const groups = new Set(resources.map(({ id }) => groupOf(id)));
  const [group = ''] = groups;
  const [location, tags] = [commonestLocation(resources), commonTags(resources)];
  return {
    subscription: subscriptionNameOf(group),
    ...(groups.size === 1 && { resourceGroup: nameOf(group) }),
    ...(location !== '' && { location }),
    ...(Object.keys(tags).length > 0 && { tags }),
  };
}

function commonestLocation(resources: readonly Live[]): string {
  const located = resources.filter(({ body }) => body.location !== undefined);
  const byLocation = [...groupByIds(located, ({ body }) => [asText(body.location)])];
  return byLocation.toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? '';
}

/** A default tag goes on everything that takes tags, so one resource without it rules it out. */
function commonTags(resources: readonly Live[]): JsonObject {
  const [first = {}, ...others] = resources
    .filter((live) => live.resourceType.shape.fields.tags)
    .map(({ body }) => asObject(body.tags));
  const isCommon = ([name, value]: [string, unknown]) =>
    others.length > 0 && others.every((tags) => own(tags, name) === value);
  return Object.fromEntries(Object.entries(first).filter(isCommon));
}

export function withoutShared(body: JsonObject, { location, tags = {} }: Shared): JsonObject {
  const rest = Object.entries(asObject(body.tags)).filter(([name]) => own(tags, name) === undefined);
  const tagged = withKey(body, 'tags', rest.length > 0 ? Object.fromEntries(rest) : undefined);
  return body.location === location ? withKey(tagged, 'location', undefined) : tagged;
}
