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

/** Makes the table, container or queue when a call finds it missing: on first use, or after someone deleted it. */
export async function orCreate<T>(call: () => Promise<T>, create: () => Promise<unknown>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const said =
      error instanceof Error ? `${'code' in error ? String(error.code) : ''} ${error.message}` : '';
    if (!/\b(Table|Container|Queue)NotFound\b/.test(said)) throw error;
    await create();
    return call();
  }
}
