import { isRestError, type PipelinePolicy } from '@azure/core-rest-pipeline';
import { TableClient } from '@azure/data-tables';
import type { Format, Store } from '../reconcile/ports/store.ts';
import { RETRIES, type StorageAccount } from './account.ts';
import { createBlobs } from './blobs.ts';
import { FIRST_FORMAT } from './format.ts';
import { createTable } from './table.ts';

const TABLE = 'trueup';

/** Storage may close a connection while a long load keeps us from noticing. The table client retries that only as a reset. */
const brokenPipes: PipelinePolicy = {
  name: 'brokenPipes',
  sendRequest: (request, next) =>
    next(request).catch((error: unknown) => {
      throw isRestError(error) && error.code === 'EPIPE'
        ? Object.assign(error, { code: 'ECONNRESET' })
        : error;
    }),
};

/** One table and one container, which deployments share by name. */
export function createStore(account: StorageAccount, deployment: string): Store {
  const blobs = createBlobs(account, deployment);
  const options = {
    retryOptions: RETRIES,
    additionalPolicies: [{ policy: brokenPipes, position: 'perRetry' as const }],
  };
  const client =
    'connectionString' in account
      ? TableClient.fromConnectionString(account.connectionString, TABLE, {
          ...options,
          allowInsecureConnection: /http:\/\/|Protocol=http(;|$)|UseDevelopmentStorage/i.test(
            account.connectionString,
          ),
        })
      : new TableClient(account.table, TABLE, account.credential, options);

  return {
    table: <T>(name: string, format: Format<T> = FIRST_FORMAT) =>
      createTable(client, blobs, deployment, name, format),
    archive: <T>(name: string, format: Format<T> = FIRST_FORMAT) => ({
      get: (key: string) => blobs.get(`${name}/${key}`, format),
      put: (key: string, value: T) => blobs.put(`${name}/${key}`, JSON.stringify(value), format.version),
      remove: (key: string) => blobs.remove(`${name}/${key}`),
    }),
  };
}
