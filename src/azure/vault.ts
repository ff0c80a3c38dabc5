import { createDefaultHttpClient, isRestError, type PipelinePolicy } from '@azure/core-rest-pipeline';
import type { KeyVaultSecret, SecretClient } from '@azure/keyvault-secrets';
import type { Vault, VaultAnswer } from '../reconcile/ports/vault.ts';
import { firstLineOf, isLocal, REQUEST_TIMEOUT_MS, type Access } from './access.ts';

export function createVault(access: Access): Vault {
  let client: Promise<SecretClient> | undefined;

  async function ask(
    name: string,
    call: (vault: SecretClient, abortSignal: AbortSignal) => Promise<KeyVaultSecret>,
  ): Promise<VaultAnswer> {
    try {
      client ??= connect(access);
      const { value = '', properties } = await call(await client, AbortSignal.timeout(REQUEST_TIMEOUT_MS));
      return { status: 'found', value, version: properties.version ?? '', tags: properties.tags ?? {} };
    } catch (error) {
      if (isRestError(error) && error.code === 'SecretNotFound') return { status: 'absent' };
      const status = (isRestError(error) ? error.statusCode : undefined) ?? 503;
      const reason = `Key Vault failed on the secret ${name}: ${firstLineOf(error)}`;
      return { status: 'unknown', reason, transient: status >= 500 || status === 429 || status === 408 };
    }
  }

  return {
    get: (name, version) =>
      ask(name, (vault, abortSignal) => vault.getSecret(name, { version, abortSignal })),
    set: (name, value, tags) =>
      ask(name, (vault, abortSignal) => vault.setSecret(name, value, { tags, abortSignal })),
  };
}

async function connect(access: Access): Promise<SecretClient> {
  const { SecretClient } = await import('@azure/keyvault-secrets');
  return new SecretClient(access.endpoint, access.credential, {
    retryOptions: { maxRetries: 0 },
    allowInsecureConnection: isLocal(access),
    additionalPolicies: isLocal(access)
      ? [{ policy: withoutAuthentication(access), position: 'perCall' }]
      : [],
  });
}

/** Sends the request before the client's challenge policy sees it, which would ask for a token. */
function withoutAuthentication({ httpClient = createDefaultHttpClient() }: Access): PipelinePolicy {
  return {
    name: 'withoutAuthentication',
    sendRequest(request) {
      if (request.body) request.headers.set('content-type', 'application/json');
      return httpClient.sendRequest(request);
    },
  };
}

/** Stands where there is no vault, or none may be used. */
export function unavailableVault(reason: string): Vault {
  const refuse = () => Promise.resolve<VaultAnswer>({ status: 'unknown', reason, transient: false });
  return { get: refuse, set: refuse };
}
