import type { JsonObject } from './json.ts';

/** What was learnt of a live resource. Failing to read is never absence. */
export type Reading =
  { readonly status: 'found'; readonly body: JsonObject } | { readonly status: 'absent' } | Unread;

export interface Unread {
  readonly status: 'unknown';
  readonly reason: string;
  /** Asking again may well succeed. */
  readonly transient: boolean;
  readonly retryAfterSeconds?: number;
}

export const ABSENT = { status: 'absent' } as const;

export const bodyOf = (reading: Reading | undefined): JsonObject | undefined =>
  reading?.status === 'found' ? reading.body : undefined;
