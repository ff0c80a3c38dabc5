import type { JsonObject } from '../../core/json/value.ts';
import type { ReadFailure } from '../../core/live-result.ts';
import type { ResourceType } from '../../core/resource-type.ts';
import { isSecretRef } from '../../core/resource.ts';
import { rewriteBody, secretsIn } from '../../core/schema/walk.ts';
import type { Failure } from '../ports/arm.ts';
import type { Vault } from '../ports/vault.ts';
import { scrub } from './scrub.ts';
import { addressOf } from './versions.ts';

export interface Revealed {
  /** With values in place of references. It must go nowhere but to Azure. */
  readonly body: JsonObject;
  /** Azure's errors sometimes quote the request. */
  readonly scrub: (failure: Failure) => Failure;
}

export async function revealSecrets(
  vault: Vault,
  { shape }: ResourceType,
  body: JsonObject,
): Promise<Revealed | ReadFailure> {
  const values = new Map<string, string>();
  for (const { value: ref } of secretsIn(shape, body)) {
    const answer = await vault.get(ref.secret, ref.version);
    if (answer.status === 'unknown') return answer;
    if (answer.status === 'absent')
      return {
        status: 'unknown',
        reason: `The secret ${ref.secret} is no longer in the vault.`,
        transient: true,
      };
    values.set(addressOf(ref), answer.value);
  }
  return {
    body: rewriteBody(shape, body, (value, at) =>
      at.secret && isSecretRef(value) ? values.get(addressOf(value)) : value,
    ),
    scrub: (failure) => ({ ...failure, message: [...values.values()].reduce(scrub, failure.message) }),
  };
}
