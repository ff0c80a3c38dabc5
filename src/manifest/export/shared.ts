import { groupByIds } from '../../core/plan/order.ts';
import { groupOf, nameOf, subscriptionNameOf } from '../../core/id.ts';
import { asObject, asText, own, withKey, type JsonObject } from '../../core/json/value.ts';
import { takesTags } from '../../core/plan/ownership.ts';
import { hasLocation } from '../assemble/complete.ts';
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

// What is only observed takes no defaults.
const takesLocation = ({ id, resourceType: kind, body, lifecycle }: Live) =>
  !lifecycle && hasLocation({ id, kind }, body);
const takesDefaultTags = ({ resourceType: type, body, lifecycle }: Live) =>
  !lifecycle && takesTags(type, { ...type.write.implied, ...body });

/** The default goes on everything that takes a location, so one resource that shows none rules it out. */
function commonestLocation(resources: readonly Live[]): string {
  const located = resources.filter(takesLocation);
  if (located.some(({ body }) => body.location === undefined)) return '';
  const byLocation = [...groupByIds(located, ({ body }) => [asText(body.location)])];
  return byLocation.toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? '';
}

/** A default tag goes on everything that takes tags, so one resource without it rules it out. */
function commonTags(resources: readonly Live[]): JsonObject {
  const [first = {}, ...others] = resources.filter(takesDefaultTags).map(({ body }) => asObject(body.tags));
  const isCommon = ([name, value]: [string, unknown]) =>
    others.length > 0 && others.every((tags) => own(tags, name) === value);
  return Object.fromEntries(Object.entries(first).filter(isCommon));
}

export function withoutShared(live: Live, { location, ...shared }: Shared): JsonObject {
  const { body } = live;
  const tags = (takesDefaultTags(live) && shared.tags) || {};
  const rest = Object.entries(asObject(body.tags)).filter(([name]) => own(tags, name) === undefined);
  const tagged = withKey(body, 'tags', rest.length > 0 ? Object.fromEntries(rest) : undefined);
  return takesLocation(live) && body.location === location ? withKey(tagged, 'location', undefined) : tagged;
}
