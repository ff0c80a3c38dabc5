import type { AvailabilityCheck } from './ports/availability.ts';
import type { Arm } from './ports/arm.ts';
import type { Forge } from './ports/forge.ts';
import type { Queue } from './ports/queue.ts';
import type { Source } from './ports/source.ts';
import type { Vault } from './ports/vault.ts';
import type { State } from './store/tables.ts';

export interface Deployment {
  /** Prefixes status contexts. */
  readonly name: string;
  /** The value of the owner tag. */
  readonly owner: string;
  readonly mode: 'apply' | 'observe';
  readonly branch: string;
  readonly path: string;
  readonly subscription: string | undefined;
  /** Where links to the status page point. Without it, statuses carry none. */
  readonly publicUrl?: string;
  readonly historyDays: number;
  /** Changes with whatever could make one commit mean something else, such as a new release. */
  readonly basis: string;
}

export type Log = (
  level: 'info' | 'warn' | 'error',
  message: string,
  about?: { commit?: string; id?: string },
) => void;

/** All that a use case may touch. */
export interface Context {
  readonly deployment: Deployment;
  readonly arm: Arm;
  readonly availability: AvailabilityCheck;
  readonly vault: Vault;
  readonly source: Source;
  readonly forge: Forge | undefined;
  readonly state: State;
  readonly queue: Queue;
  readonly log: Log;
  /** Milliseconds since the epoch. */
  readonly now: () => number;
  /** From 0 up to 1. For jitter and tokens, never for secrets. */
  readonly random: () => number;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
