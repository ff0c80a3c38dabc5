import pLimit from 'p-limit';
import { idKey, labelOf } from '../core/id.ts';
import { sameText } from '../core/json/value.ts';
import { isUndecided } from '../core/plan/change.ts';
import { makesAnew } from '../core/plan/edit.ts';
import { groupByIds, indexById } from '../core/plan/order.ts';
import { isOurTag, OWNER_TAG } from '../core/plan/ownership.ts';
import type { Resource } from '../core/resource.ts';
import type { SecretNames } from '../reconcile/ports/vault.ts';
import {
  blocked,
  CONCURRENT_CALLS,
  idKeyOf,
  refused,
  type Planned,
  type Planning,
  type Stage,
} from './plan.ts';
import { secretRefsOf } from './secrets.ts';

export const keptByOther = (name: string): string =>
  `A deleted secret that this deployment did not make keeps the name ${name}. Use another name.`;

export const recoverCommand = (vault: Pick<SecretNames, 'name'>, secret: string): string =>
  `az keyvault secret recover --vault-name ${vault.name} --name ${secret}`;

/** By name, the resources in Azure that would be sent a new version of a secret. */
function followersIn(changes: readonly Planned[], { catalog, resources }: Planning) {
  const declared = indexById(resources);
  return groupByIds(changes, (planned) => {
    const { applied, change, live } = planned;
    const resource = declared.get(idKeyOf(planned));
    if (!resource || !applied || live.status !== 'found' || makesAnew(change)) return [];
    const refsIn = ({ body }: Resource) => secretRefsOf(catalog.typeOf(resource), { body });
    // Where no version is on record, the first that is seen is taken for the one in use.
    if (refsIn(applied).every(({ version }) => version === undefined)) return [];
    return refsIn(resource).flatMap(({ secret, version }) => (version === undefined ? secret : []));
  });
}

/**
 * The vault refuses writes to the name of a deleted secret. Only a connection secret of ours is recovered unasked:
 * a password may have been deleted because it leaked, or may still be in use.
 */
export const checkDeletedSecrets: Stage = (changes, planning) => {
  const { vault, deployment, catalog, secrets } = planning;
  if (!vault) return [...changes];
  const isAbsent = (secret: string) => secrets?.({ secret })?.status === 'absent';
  const whyDeleted = async (name: string) =>
    (await vault.getDeleted(name)).status === 'found'
      ? `The secret ${name} is deleted, and the vault keeps its name. Use another name, or bring its value back with: ${recoverCommand(vault, name)}`
      : undefined;
  let followers: ReturnType<typeof followersIn> | undefined;

  async function whyNotGenerated({ resource, change }: Planned) {
    const refs = makesAnew(change) ? secretRefsOf(catalog.typeOf(resource), resource) : [];
    for (const { secret } of refs.filter(({ secret, generate }) => generate && isAbsent(secret))) {
      const deleted = await whyDeleted(secret);
      if (deleted !== undefined) return deleted;
      planning.seek('naming', secret);
      const [follower] = (followers ??= followersIn(changes, planning)).get(idKey(secret)) ?? [];
      if (follower)
        return `The secret ${secret} is not in the vault, and to generate it would also change the password of ${labelOf(follower.resource)}. Use another name, or put that password there.`;
    }
    return undefined;
  }

  const whyNotPublished = async ({ resource: { connectionSecret: name }, applied }: Planned) => {
    if (deployment?.owner === undefined || name === undefined) return undefined;
    if (sameText(applied?.connectionSecret, name) || !isAbsent(name)) return undefined;
    const deleted = await vault.getDeleted(name);
    return deleted.status === 'found' && !isOurTag(deleted.tags[OWNER_TAG], deployment, true)
      ? keptByOther(name)
      : undefined;
  };

  return pLimit(CONCURRENT_CALLS).map(changes, async (planned) => {
    const message = planned.lacksSecret && (await whyDeleted(planned.lacksSecret));
    if (message) {
      const findings = planned.findings?.map((each) =>
        each.code === 'missing-target' ? { ...each, message } : each,
      );
      return { ...blocked(planned, message), findings };
    }
    if (planned.isRemoved || isUndecided(planned.change)) return planned;
    const objection = (await whyNotGenerated(planned)) ?? (await whyNotPublished(planned));
    return objection === undefined ? planned : refused(planned, objection);
  });
};
