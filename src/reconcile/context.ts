import type { Deployer } from '../core/plan/ownership.ts';
import type { AvailabilityCheck } from './ports/availability.ts';
import type { Arm, ArmReader } from './ports/arm.ts';
import type { Channel } from './ports/channel.ts';
import type { Forge } from './ports/forge.ts';
import type { Proposals } from './ports/proposals.ts';
import type { Queue } from './ports/queue.ts';
import type { Source } from './ports/source.ts';
import type { SecretNames, Vault } from './ports/vault.ts';
import type { Tables } from './store/tables.ts';

export interface Deployment extends Deployer {
  readonly owner: string;
  /** Prefixes status contexts. */
  readonly name: string;
  readonly mode: 'apply' | 'observe';
  readonly branch: string;
  readonly path: string;
  readonly subscription: string | undefined;
  /** Where links to the status page point. Without it, statuses carry none. */
  readonly publicUrl?: string;
  readonly historyDays: number;
  /** Of the timer. Without it, no status is ever stale. */
  readonly schedule?: string;
  /** Without one, only a comment approves. */
  readonly hasApprovalKey?: boolean;
  /** Changes with whatever could make one commit mean something else, such as a new release. */
  readonly loaderDigest: string;
}

export type Log = (
  level: 'info' | 'warn' | 'error',
  message: string,
  about?: { commit?: string; id?: string },
) => void;

/** All that the engine may touch. Only `handle` takes the whole of it. */
export interface Context {
  readonly deployment: Deployment;
  readonly arm: Arm;
  readonly availability: AvailabilityCheck;
  readonly vault: Vault;
  readonly source: Source;
  readonly forge: Forge | undefined;
  readonly proposals: Proposals | undefined;
  readonly channels: readonly Channel[];
  readonly state: Tables;
  readonly queue: Queue;
  readonly log: Log;
  /** Milliseconds since the epoch. */
  readonly now: () => number;
  /** From 0 up to 1. For jitter and tokens, never for secrets. */
  readonly random: () => number;
}

/** What every use case has, and the further ports that it names. */
export type Ports<Names extends keyof Context = never> = Pick<
  Context,
  'deployment' | 'state' | 'queue' | 'log' | 'now' | 'channels' | Names
>;

/** The same, for a use case that plans and so must not be able to write to Azure. */
export type PlanningPorts<Names extends keyof Context = never> = Ports<'availability' | Names> & {
  readonly arm: ArmReader;
};

/** A pull request cannot read a secret either. */
export type PullPorts = PlanningPorts<'source' | 'forge'> & { readonly vault: SecretNames };
