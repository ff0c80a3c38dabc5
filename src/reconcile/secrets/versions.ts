import pLimit from 'p-limit';
import type { Catalog } from '../../core/resource-type.ts';
import type { Resource, SecretRef } from '../../core/resource.ts';
import { CONCURRENT_CALLS } from '../../planning/plan.ts';
import { secretRefsOf, type SecretVersions } from '../../planning/secrets.ts';
import type { Vault } from '../ports/vault.ts';

export const addressOf = ({ secret, version = '' }: SecretRef): string =>
  `${secret}/${version}`.toLowerCase();

/** Looks up every secret that these resources take or publish, and keeps no value. */
export async function readSecretVersions(
  vault: Vault,
  catalog: Catalog,
  resources: readonly Resource[],
): Promise<SecretVersions> {
  const refs = resources.flatMap((resource): SecretRef[] => {
    const type = catalog.find(resource.kind);
    const { connectionSecret: secret } = resource;
    return [...(type ? secretRefsOf(type, resource) : []), ...(secret === undefined ? [] : [{ secret }])];
  });
  const distinct = new Map(refs.map((ref) => [addressOf(ref), ref]));
  const answers = await pLimit(CONCURRENT_CALLS).map(distinct, async ([address, ref]) => {
    const answer = await vault.get(ref.secret, ref.version);
    return [
      address,
      answer.status === 'found' ? { status: answer.status, version: answer.version } : answer,
    ] as const;
  });
  const versions = new Map(answers);
  return (ref) => versions.get(addressOf(ref));
}
