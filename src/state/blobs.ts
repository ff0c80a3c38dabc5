import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { once, RETRIES, statusOf, type StorageAccount } from './account.ts';
import { FORMAT, unpack } from './format.ts';

const CONTAINER = 'trueup';

export interface Blobs {
  get(path: string): Promise<unknown>;
  put(path: string, json: string): Promise<void>;
  remove(path: string): Promise<void>;
}

/** Compressed JSON under the deployment's own folder. */
export function createBlobs(account: StorageAccount, folder: string): Blobs {
  const container = once(async () => {
    const { BlobServiceClient } = await import('@azure/storage-blob');
    const options = { retryOptions: RETRIES };
    const service =
      'connectionString' in account
        ? BlobServiceClient.fromConnectionString(account.connectionString, options)
        : new BlobServiceClient(account.blob, account.credential, options);
    const client = service.getContainerClient(CONTAINER);
    await client.createIfNotExists();
    return client;
  });
  const blob = async (path: string) => (await container()).getBlockBlobClient(`${folder}/${path}.json.gz`);

  return {
    async get(path) {
      try {
        const { readableStreamBody, metadata } = await (await blob(path)).download();
        if (!readableStreamBody) throw new Error(`The blob ${path} came without content.`);
        const json = await promisify(gunzip)(await buffer(readableStreamBody));
        return unpack(Number(metadata?.format), json.toString());
      } catch (error) {
        if (statusOf(error) === 404) return undefined;
        throw error;
      }
    },
    async put(path, json) {
      await (
        await blob(path)
      ).uploadData(await promisify(gzip)(json), { metadata: { format: String(FORMAT) } });
    },
    async remove(path) {
      await (await blob(path)).deleteIfExists();
    },
  };
}
