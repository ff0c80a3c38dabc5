import { groupNameOf, groupOf, topLevelOf } from '../core/id.ts';
import { groupByIds } from '../core/plan/order.ts';
import type { Live, Omission } from '../manifest/export/live.ts';
import { extendedBy, fileNameOf, manifestOf } from '../manifest/export/manifest.ts';
import { slug, uniqueNames } from '../manifest/export/names.ts';
import { referrer } from '../manifest/export/references.ts';
import { observedIfIncomplete } from '../manifest/export/required.ts';
import { withoutCredentials, withSecretRefs } from '../manifest/export/secrets.ts';
import { sharedBy } from '../manifest/export/shared.ts';
import { tidy } from '../manifest/export/tidy.ts';
import { toYaml } from '../manifest/export/yaml.ts';
import { SETTINGS_FILE } from '../manifest/settings.ts';
import { withoutCycles } from './cycles.ts';

export type { Live, Omission };

export interface Export {
  /** Text by relative path. */
  readonly files: ReadonlyMap<string, string>;
  /** The Key Vault secrets that the manifests name. */
  readonly secrets: readonly string[];
  /** Fields that matter, and that a manifest cannot hold. */
  readonly omissions: readonly Omission[];
}

/** Native manifests for live resources of one subscription: one file for each resource, its children and its extensions. */
export function exportResources(live: readonly Live[]): Export {
  const omissions: Omission[] = [];
  const omit = (omission: Omission) => void omissions.push(omission);
  const tidied = live.map((each) => withoutCredentials({ ...each, body: tidy(each, omit) }, omit));
  const { resources: named, secrets } = withSecretRefs(withoutCycles(tidied, omit));
  const resources = named.map((each) => observedIfIncomplete(each, omit));
  const shared = sharedBy(resources);
  const refs = referrer(live);

  const files = new Map([[SETTINGS_FILE, toYaml([{ defaults: { ...shared } }])]]);
  const unique = uniqueNames();
  for (const [head, ...children] of groupByIds(resources, (each) => [headOf(each)]).values()) {
    if (!head) continue;
    const manifests = [head, ...children].map((each) => manifestOf(each, shared, refs));
    const folder = shared.resourceGroup === undefined ? `${slug(groupNameOf(head.id))}/` : '';
    files.set(`${unique(folder + fileNameOf(head))}.yaml`, toYaml(manifests));
  }
  return { files, secrets, omissions };
}

/** The resource in whose file it goes. A GUID makes a poor name for one, so what has it goes with its group. */
function headOf(live: Live): string {
  const isOnGroup = ['RoleAssignment', 'RoleDefinition'].includes(live.kind);
  return topLevelOf(extendedBy(live) ?? (isOnGroup ? groupOf(live.id) : live.id));
}
