import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { memoize } from '../core/memoize.ts';
import type { Format } from '../reconcile/ports/store.ts';
import { orCreate, RETRIES, statusOf, type StorageAccount } from './account.ts';
import { unpack } from './format.ts';

const CONTAINER = 'trueup';
/** A push waits for its snapshot to be stored. */
const QUICKEST = { level: 1 };

export interface Blobs {
  get<T>(path: string, format: Format<T>): Promise<T | undefined>;
  put(path: string, json: string, version: number): Promise<void>;
  remove(path: string): Promise<void>;
}

/** Compressed JSON under the deployment's own folder. */
export function createBlobs(account: StorageAccount, folder: string): Blobs {
  const container = memoize(async () => {
    const { BlobServiceClient } = await import('@azure/storage-blob');
    const options = { retryOptions: RETRIES };
    const service =
      'connectionString' in account
        ? BlobServiceClient.fromConnectionString(account.connectionString, options)
        : new BlobServiceClient(account.blob, account.credential, options);
    return service.getContainerClient(CONTAINER);
  });
  const blob = async (path: string) => (await container()).getBlockBlobClient(`${folder}/${path}.json.gz`);

  return {
    async get(path, format) {
      try {
        const { readableStreamBody, metadata } = await (await blob(path)).download();
        if (!readableStreamBody) throw new Error(`The blob ${path} came without content.`);
        const json = await promisify(gunzip)(await buffer(readableStreamBody));
        return unpack(format, Number(metadata?.format), json.toString());
      } catch (error) {
        if (statusOf(error) === 404) return undefined;
        throw error;
      }
    },
    async put(path, json, version) {
      const [client, data] = await Promise.all([blob(path), promisify(gzip)(json, QUICKEST)]);
      await orCreate(
        () => client.uploadData(data, { metadata: { format: String(version) } }),
        async () => (await container()).createIfNotExists(),
      );
    },
    async remove(path) {
      const client = await blob(path);
      await orCreate(
        () => client.deleteIfExists(),
        async () => (await container()).createIfNotExists(),
      );
    },
  };
}
