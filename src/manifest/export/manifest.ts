import { groupNameOf, groupOf, nameOf, parseId, sameId, scopeOf, subscriptionNameOf } from '../../core/id.ts';
import { sameText, type JsonObject } from '../../core/json/value.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import type { Live } from './live.ts';
import { slug } from './names.ts';
import type { Referrer } from './references.ts';
import { withoutShared, type Shared } from './shared.ts';

/** The native manifest of a tidied resource, less what the defaults say. */
export function manifestOf(live: Live, shared: Shared, { refTo, withRefs }: Referrer): JsonObject {
  const { id, kind, resourceType, lifecycle } = live;
  const spec = withoutShared({ ...live, body: withRefs(live, resourceType.shape) }, shared);
  return {
    apiVersion: NATIVE_API_VERSION,
    // A later release may have the schema of another version, which must change nothing here.
    kind: resourceType.level === 'profiled' ? kind : `${kind}@${resourceType.apiVersion}`,
    metadata: { name: nameOf(id), ...whereIs(live, shared, refTo) },
    ...(Object.keys(spec).length > 0 && { spec }),
    ...(lifecycle && { lifecycle }),
  };
}

function whereIs(live: Live, shared: Shared, refTo: Referrer['refTo']): JsonObject {
  const { id, resourceType } = live;
  const parents = parseId(id)?.names.slice(0, resourceType.child?.via === undefined ? -1 : -2) ?? [];
  const parent = parents.length > 0 && { parent: parents.join('/') };
  const scope = extendedBy(live);
  // With no group of its own, an extension looks for its scope in the default group, or else in all.
  if (scope !== undefined)
    return { ...parent, scope: refTo(scope, shared.resourceGroup === undefined ? '' : id) ?? scope };
  const [resourceGroup, subscription] = [groupNameOf(id), subscriptionNameOf(id)];
  return {
    ...parent,
    ...(id !== groupOf(id) && !sameText(resourceGroup, shared.resourceGroup) && { resourceGroup }),
    ...(!sameText(subscription, shared.subscription) && { subscription }),
  };
}

/** What an extension on another resource hangs on. */
export function extendedBy({ id }: Live): string | undefined {
  const scope = scopeOf(id) ?? '';
  return sameId(id, groupOf(id)) || sameId(scope, groupOf(id)) ? undefined : scope;
}

/** Without an extension. */
export function fileNameOf({ id, kind }: Live): string {
  const words = kind
    .replace(/^Microsoft\./i, '')
    .replace('PostgreSQL', 'Postgresql')
    .replace(/(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])/g, '-');
  return slug(id === groupOf(id) ? words : `${words}-${nameOf(id)}`);
}
