import { nameOf } from '../../../core/id.ts';
import type { JsonObject } from '../../../core/json/value.ts';
import { child, mapping, mappingOf, nodeOf, withNode } from '../../source/node.ts';
import { FLAG } from '../../values/shapes.ts';
import type { Context, Draft, Manifest } from '../dialect.ts';
import { idNodeOf, linkAt } from '../links.ts';
import { nodeAt, readAt } from '../managed-resource.ts';

const POOL = 'agentpool';

/** An AKSCluster is a cluster and its one pool. */
export function completeCluster(draft: Draft, manifest: Manifest, context: Context): Draft[] {
  const { id, place, lifecycle } = draft;
  const subnet = idNodeOf(linkAt(manifest, 'spec.vnetSubnetID', 'Subnet', context), 'Subnet');
  const disableRbac = readAt(manifest, 'spec.disableRBAC', FLAG, context);
  const hasDnsPrefix = child(draft.body, 'properties', 'dnsPrefix') !== undefined;

  const added: JsonObject = {
    identity: { type: 'SystemAssigned' },
    properties: {
      ...(!hasDnsPrefix && id !== undefined && { dnsPrefix: nameOf(id).replaceAll('_', '-') }),
      ...(subnet && { networkProfile: { networkPlugin: 'azure' } }),
    },
  };
  const cluster = {
    ...draft,
    body: withNode(
      draft.body,
      'properties.enableRBAC',
      disableRbac && nodeOf(disableRbac.json !== true, disableRbac.place),
    ),
    initial: mappingOf(added, place),
  };

  const fields = {
    count: nodeAt(manifest, 'spec.nodeCount'),
    vmSize: nodeAt(manifest, 'spec.nodeVMSize'),
    vnetSubnetID: subnet,
  };
  const pool = {
    kind: context.catalog.typeOf({ kind: 'AgentPool' }),
    id: id && `${id}/agentPools/${POOL}`,
    place,
    body: Object.entries(fields).reduce(
      (body, [field, node]) => withNode(body, `properties.${field}`, node),
      mapping(draft.body.place),
    ),
    initial: mappingOf({ properties: { mode: 'System', ...(!fields.count && { count: 1 }) } }, place),
    lifecycle,
  };
  return [cluster, pool];
}
