import { groupByIds } from '../core/plan/order.ts';
import { groupNameOf, groupOf, nameOf, parentOf, topLevelOf } from '../core/id.ts';
import type { JsonObject } from '../core/json/value.ts';
import { NATIVE_API_VERSION } from '../manifest/dialects/native/index.ts';
import { SETTINGS_FILE } from '../manifest/settings.ts';
import { withoutCycles } from './cycles.ts';
import type { Live, Omission } from './live.ts';
import { slug, uniqueNames } from './names.ts';
import { referrer } from './references.ts';
import { withoutCredentials, withSecretRefs } from './secrets.ts';
import { sharedBy, withoutShared, type Shared } from './shared.ts';
import { tidy } from './tidy.ts';
import { toYaml } from './yaml.ts';

export type { Live, Omission };

export interface Export {
  /** Text by relative path. */
  readonly files: ReadonlyMap<string, string>;
  /** The Key Vault secrets that the manifests name. */
  readonly secrets: readonly string[];
  /** Fields that matter, and that a manifest cannot hold. */
  readonly omissions: readonly Omission[];
}

/** Native manifests for live resources of one subscription: one file for each resource and its children. */
export function exportResources(live: readonly Live[]): Export {
  const omissions: Omission[] = [];
  const omit = (omission: Omission) => void omissions.push(omission);
  const tidied = live.map((each) => withoutCredentials({ ...each, body: tidy(each) }, omit));
  const { resources, secrets } = withSecretRefs(withoutCycles(tidied, omit));
  const shared = sharedBy(resources);
  const withRefs = referrer(resources);

  const files = new Map([[SETTINGS_FILE, toYaml([{ defaults: { ...shared } }])]]);
  const unique = uniqueNames();
  for (const [head, ...children] of groupByIds(resources, ({ id }) => [topLevelOf(id)]).values()) {
    if (!head) continue;
    const manifests = [head, ...children].map((each) =>
      manifestOf(each, withoutShared(withRefs(each), shared), shared),
    );
    files.set(`${unique(pathOf(head, shared))}.yaml`, toYaml(manifests));
  }
  return { files, secrets, omissions };
}

function pathOf({ id, kind }: Live, shared: Shared): string {
  const folder = shared.resourceGroup === undefined ? `${slug(groupNameOf(id))}/` : '';
  const words = kind.replace('PostgreSQL', 'Postgresql').replace(/(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])/g, '-');
  return folder + slug(id === groupOf(id) ? words : `${words}-${nameOf(id)}`);
}

function manifestOf(live: Live, spec: JsonObject, shared: Shared): JsonObject {
  const parent = parentOf(live.id);
  const needsGroup = shared.resourceGroup === undefined && live.id !== groupOf(live.id);
  return {
    apiVersion: NATIVE_API_VERSION,
    kind: live.kind,
    metadata: {
      name: nameOf(live.id),
      ...(parent !== undefined && { parent: nameOf(parent) }),
      ...(needsGroup && { resourceGroup: groupNameOf(live.id) }),
    },
    ...(Object.keys(spec).length > 0 && { spec }),
  };
}
