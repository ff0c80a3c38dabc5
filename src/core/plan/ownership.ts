import { asObject, asText, sameText, type JsonObject } from '../json/value.ts';
import type { ResourceType } from '../resource-type.ts';
import type { Resource } from '../resource.ts';

/** Names the deployment that made or last wrote a resource, so that it is known again if the state is lost. */
export const OWNER_TAG = 'trueup-owner';

const MAX_TAGS = 50;

const isOwnerTag = ([name]: [string, unknown]) => name.toLowerCase() === OWNER_TAG;

export function ownerOf(body: JsonObject | undefined): string | undefined {
  const tag = Object.entries(asObject(body?.tags)).find(isOwnerTag);
  return tag && asText(tag[1]);
}

/** `lender` is the live body of the resource that `borrowedUnless` names. */
export function tenureOf(
  { borrowedUnless }: Resource,
  lender: JsonObject | undefined,
): 'own' | 'inherited' | 'borrowed' {
  if (!borrowedUnless || !lender) return 'own';
  const tags = Object.entries(asObject(lender.tags));
  if (tags.some(([name, value]) => sameText(name, borrowedUnless.tag) && value === borrowedUnless.value))
    return 'inherited';
  return ownerOf(lender) === undefined ? 'borrowed' : 'own';
}

export function withOwner(type: ResourceType, body: JsonObject, owner: string | undefined): JsonObject {
  const others = Object.entries(asObject(body.tags)).filter((tag) => !isOwnerTag(tag));
  if (owner === undefined || !type.shape.fields.tags || others.length >= (type.write.maxTags ?? MAX_TAGS))
    return body;
  return { ...body, tags: Object.fromEntries([...others, [OWNER_TAG, owner]]) };
}
