import { TableClient } from '@azure/data-tables';
import type { Store } from '../reconcile/ports/store.ts';
import { once, RETRIES, type StorageAccount } from './account.ts';
import { createBlobs } from './blobs.ts';
import { createTable } from './table.ts';

const TABLE = 'trueup';

/** One table and one container, which deployments share by name. */
export function createStore(account: StorageAccount, deployment: string): Store {
  const blobs = createBlobs(account, deployment);
  const client = once(async () => {
    const options = { retryOptions: RETRIES };
    const table =
      'connectionString' in account
        ? TableClient.fromConnectionString(account.connectionString, TABLE, {
            ...options,
            allowInsecureConnection: /http:\/\/|Protocol=http(;|$)|UseDevelopmentStorage/i.test(
              account.connectionString,
            ),
          })
        : new TableClient(account.table, TABLE, account.credential, options);
    await table.createTable();
    return table;
  });

  return {
    table: (name) => createTable(client, blobs, deployment, name),
    archive: <T>(name: string) => ({
      get: async (key: string) => (await blobs.get(`${name}/${key}`)) as T | undefined,
      put: (key: string, value: T) => blobs.put(`${name}/${key}`, JSON.stringify(value)),
      remove: (key: string) => blobs.remove(`${name}/${key}`),
    }),
  };
}
