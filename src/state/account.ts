import type { TokenCredential } from '@azure/core-auth';

export type StorageAccount =
  | { readonly connectionString: string }
  | {
      readonly blob: string;
      readonly queue: string;
      readonly table: string;
      readonly credential: TokenCredential;
    };

/** A short outage is ridden out here. A longer one fails the invocation, and its message returns. */
export const RETRIES = { retryDelayInMs: 200, maxRetryDelayInMs: 2000 };

export function statusOf(error: unknown): unknown {
  return error instanceof Error && 'statusCode' in error ? error.statusCode : undefined;
}

/** Runs `work` once, and again only if it failed. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    (result ??= work().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}
