import { groupOf, idKey, nameOf } from '../../core/id.ts';
import { textAt } from '../../core/json.ts';
import type { Estate } from '../../manifest/index.ts';
import { secretRefsOf } from '../../reconcile/secrets.ts';
import type { Azure } from '../../sandbox/azure/index.ts';
import type { GitHub } from '../../sandbox/github/index.ts';
import { randomKey } from '../local-host.ts';

/** Provides the groups and secrets that the manifests take for granted, as a real subscription would have them. */
export function seedAzure(azure: Azure, { resources }: Estate, say: (line: string) => void): void {
  const declared = new Set(resources.map(({ id }) => idKey(id)));
  for (const resource of resources) {
    const group = groupOf(resource.id);
    if (!declared.has(idKey(group)) && !azure.get(group)) {
      azure.seed(group, { location: textAt(resource.body, 'location') || 'uksouth' });
      say(`Made the resource group ${nameOf(group)}, which the manifests use but do not declare.`);
    }
    for (const { secret } of secretRefsOf(resource).filter(
      ({ secret, generate }) => !generate && !azure.secrets.get(secret),
    )) {
      azure.secrets.set(secret, `Aa1-${randomKey()}`);
      say(`Made up the secret ${secret}, which the manifests name.`);
    }
  }
}

export async function seedRepository(github: GitHub, folder: string): Promise<string> {
  await github.commitDirectory(folder, { message: 'Add the manifests' });
  return '.';
}
