import { createClient } from '../client.ts';
import type { Result } from '../output.ts';
import { awaitResult } from './status.ts';

export interface ResyncOptions {
  readonly force?: boolean;
  readonly wait?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
}

export async function resync(
  resources: readonly string[],
  { force, wait, timeout }: ResyncOptions,
): Promise<Result> {
  const client = createClient(process.env);
  const { requestedAt } = await client.resync(resources, { force });
  if (wait) return awaitResult(client, { since: requestedAt, timeout });
  return {
    exitCode: 0,
    diagnostics: [],
    json: { queued: true, requestedAt },
    text: () => 'A sync is queued. "trueup status" shows how it goes.',
  };
}
