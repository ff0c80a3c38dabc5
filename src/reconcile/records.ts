import type { Action, Difference, Standing } from '../core/change.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import type { Policy } from '../core/policy.ts';
import type { Resource } from '../core/resource.ts';
import type { FailureClass, Operation } from './ports/arm.ts';
import type { CommitStatus } from './ports/forge.ts';

// Everything in this file is stored. A change to it needs a migration: see src/state/format.ts.

export type Phase =
  | 'synced'
  | 'pending'
  | 'applying'
  | 'held'
  | 'blocked'
  | 'unknown'
  | 'drifted'
  | 'ignored'
  | 'failed'
  | 'orphaned';

/** One resource's inventory and journal. */
export interface ResourceRecord {
  readonly id: string;
  readonly kind: string;
  /** Which version of the manifest, or which departure from Git, the phase speaks of. */
  readonly digest: string;
  readonly phase: Phase;
  readonly action?: Action;
  readonly reason?: string;
  readonly standing?: readonly Standing[];
  /** What Git declared when Azure last took it, with secrets pinned to their versions. */
  readonly applied?: Resource;
  /** `creating`: a create was sent, and the resource has not been seen yet. `stray`: it was never in Git. */
  readonly origin?: 'creating' | 'created' | 'adopted' | 'stray';

  /** Recorded before the request is sent, and cleared once its result has been read back. */
  readonly write?: Write;
  /** No step acts before this time. */
  readonly dueAt?: number;
  readonly setback?: Setback;
  readonly futility?: Futility;

  /** Waits for the review to say that its turn has come. */
  readonly parked?: boolean;
  /** Ids that must be gone before it is deleted. */
  readonly after?: readonly string[];
  /** Ids of the children that its delete is expected to take along. */
  readonly takes?: readonly string[];
  readonly owesRestart?: boolean;
  /** Since when it has been unreadable for a reason that may pass. */
  readonly unreadSince?: number;

  /** What to approve, while it is held. */
  readonly fingerprint?: string;
  /** The fingerprint of the one change that has been approved. */
  readonly approved?: string;
  readonly connection?: { readonly digest: string; readonly version: string };
}

export interface Write {
  readonly intent: 'create' | 'update' | 'remove' | 'restart';
  /** `applied`, once the write has gone through. */
  readonly applies?: Resource;
  readonly fields: readonly Pick<Difference, 'path' | 'to' | 'drift'>[];
  readonly lease: Lease;
  /** `unconfirmed` until Azure has answered, and again if the answer is lost. */
  readonly stage: 'unconfirmed' | 'running' | 'succeeded';
  readonly since: number;
  readonly operation?: Operation;
}

export interface Lease {
  readonly token: string;
  readonly lanes: readonly string[];
}

export interface Setback {
  readonly class: FailureClass;
  readonly attempts: number;
  readonly since: number;
}

export interface Futility {
  /** Values that were sent and that Azure did not keep. `from` is what it kept. */
  readonly unkept: readonly (Pick<Difference, 'path' | 'from' | 'to'> & { readonly sends: number })[];
  readonly corrections: readonly (Pick<Difference, 'path' | 'to'> & { readonly times: readonly number[] })[];
}

/** Where the deployment stands with its branch. */
export interface Head {
  /** The newest tip seen, valid or not. */
  readonly commit?: string;
  /** The settings and release under which it was read. Absent if it has to be read again. */
  readonly basis?: string;
  readonly diagnostics: readonly Diagnostic[];
  /** Why the branch could not be looked at the last time. */
  readonly unreachable?: { readonly reason: string; readonly since: number };
  /** The last commit without errors, which is the one in force. */
  readonly snapshot?: string;
  readonly previousSnapshot?: string;
  /** The snapshot against which every record has been compared with Azure. */
  readonly compared?: string;
  /** A write may have changed what other resources need, so nothing is final before one more sync. */
  readonly needsAnotherLook?: boolean;
  readonly policy?: Policy;
  readonly policyHold?: { readonly fingerprint: string; readonly reason: string };
}

export interface Lane {
  readonly holder?: { readonly key: string; readonly token: string; readonly until: number };
  /** Record keys, in the order in which they will be woken. */
  readonly waiting: readonly string[];
}

/** Stored under its commit, until that is no longer the tip and the Git host knows all there is to say. */
export interface Announcement {
  readonly wanted: readonly CommitStatus[];
  readonly posted: readonly CommitStatus[];
}

/** Stored under its fingerprint. */
export interface Approval {
  readonly by: string;
  readonly at: number;
  /** Given on this pull request, and of no effect until it is merged. */
  readonly pull?: number;
}
