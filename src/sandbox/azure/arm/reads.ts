import { type AzureReply, type Call, reply } from '../http.ts';
import { type Body, pick, textAt } from '../json.ts';
import { page } from '../paging.ts';
import { contentsOf } from './group-deletion.ts';
import { type ArmId, childId, GROUP_TYPE, groupId, rootOf } from './ids.ts';
import type { Cloud, Resource } from './model.ts';
import { regionCode } from './regions.ts';
import { builtInBeside, checkAncestors, mustFind, notFound, view } from './view.ts';

export function resourceReply(status: number, body: Body | undefined): AzureReply {
  const etag = textAt(body, 'etag');
  return reply(status, body, etag ? { etag } : {});
}

export function serveResource(cloud: Cloud, id: ArmId): AzureReply {
  checkAncestors(cloud, id);
  const resource = mustFind(cloud, id);
  const facts = cloud.store.facts(id);
  if (facts.hiddenReads) {
    facts.hiddenReads -= 1;
    throw notFound(cloud, id);
  }
  return resourceReply(200, view(cloud, resource));
}

function serveList(cloud: Cloud, call: Call, sample: ArmId, resources: Resource[]): AzureReply {
  const items = resources.map((resource) => ({ key: resource.id.key, read: () => view(cloud, resource) }));
  return page(call, items, cloud.settings.pageSize, cloud.typeOf(sample).provider.trailingPage);
}

/** The resources of one type in a group, or below another resource. */
export function serveChildren(cloud: Cloud, call: Call, parent: ArmId, type: string): AzureReply {
  const sample = childId(parent, type, '*');
  checkAncestors(cloud, sample);
  const all = [...builtInBeside(cloud, sample), ...cloud.store.children(parent, type)];
  const storedWins = new Map(all.map((resource) => [resource.id.key, resource]));
  return serveList(cloud, call, sample, [...storedWins.values()]);
}

export function serveSubscription(cloud: Cloud, call: Call, subscription: string, type: string): AzureReply {
  const group = groupId(subscription, '*');
  const sample = type === GROUP_TYPE ? group : childId(group, type, '*');
  return serveList(cloud, call, sample, cloud.store.ofType(subscription, type));
}

/** ARM's own record of a resource has no properties, and names a child as `parent/child`. */
function summary(cloud: Cloud, { id, body }: Resource): Body {
  const root = rootOf(id);
  const location = textAt(body, 'location');
  return {
    ...pick(body, ['sku', 'kind', 'managedBy', 'identity', 'zones', 'tags']),
    id: id.path,
    name: root === id ? id.name : `${root.name}/${id.name}`,
    type: cloud.typeOf(id).name,
    location: location && regionCode(location),
  };
}

export function serveContents(cloud: Cloud, call: Call, groups: ArmId[]): AzureReply {
  const items = groups
    .flatMap((group) => contentsOf(cloud, mustFind(cloud, group).id))
    .map((resource) => ({ key: resource.id.key, read: () => summary(cloud, resource) }));
  return page(call, items, cloud.settings.pageSize);
}
