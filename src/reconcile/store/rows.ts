import type { Action, Change, Difference, Unapplied } from '../../core/plan/change.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Policy } from '../../core/policy.ts';
import type { Resource } from '../../core/resource.ts';
import type { FailureClass, Operation } from '../ports/arm.ts';
import type { CommitStatus } from '../ports/forge.ts';

// Everything in this file is stored. A change to it needs a migration: see src/state/format.ts.

export type Phase =
  | 'synced'
  | 'pending'
  | 'applying'
  | 'waiting'
  | 'paused'
  | 'held'
  | 'blocked'
  | 'unknown'
  | 'drifted'
  | 'ignored'
  | 'failed'
  | 'orphaned';

export type Shown = Pick<Difference, 'path' | 'from' | 'to'>;

/** One resource's inventory and journal. */
export interface ResourceRecord {
  readonly id: string;
  readonly kind: string;
  /** Which version of the manifest, or which departure from Git, the phase speaks of. */
  readonly digest: string;
  readonly phase: Phase;
  readonly action?: Action;
  readonly reason?: string;
  /** What is still to be written, for people to read. */
  readonly fields?: readonly Shown[];
  readonly standing?: readonly Unapplied[];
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
  /** The one change that has been approved. */
  readonly approved?: { readonly fingerprint: string; readonly by: string };
  /** Who last changed it in Azure, for as long as that change stands. */
  readonly changedBy?: string;
  readonly connection?: { readonly digest: string; readonly version: string };
}

export interface Write {
  readonly intent: 'create' | 'update' | 'remove' | 'restart';
  /** `applied`, once the write has gone through. */
  readonly applies?: Resource;
  /** The children that a create brings into being along with their parent. */
  readonly carries?: readonly Resource[];
  readonly fields: readonly (Shown & Pick<Difference, 'drift'>)[];
  readonly commit: string;
  readonly sentAt: number;
  readonly lease: Lease;
  /** `unconfirmed` until Azure has answered, and again if the answer is lost. */
  readonly stage: 'unconfirmed' | 'running' | 'succeeded';
  readonly since: number;
  readonly operation?: Operation;
  /** An older write that reached Azure late, while this one was open. It is followed next. */
  readonly late?: Write;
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
  /** When the last sync that ran to its end began. */
  readonly syncedAt?: number;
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
  /** When the Git host first and last put it off. */
  readonly deferred?: { readonly first: number; readonly last: number };
  /** Posts whose sender has not reported back. Each may yet land on top of a newer status. */
  readonly unanswered?: readonly { readonly context: string; readonly since: number }[];
}

/** Stored under its resource's key, or under `all`. */
export interface Pause {
  readonly id?: string;
  readonly reason: string;
  readonly until?: number;
}

/** Stored under a key that sorts the newest first. */
export interface HistoryEvent {
  readonly time: number;
  readonly event:
    | 'create'
    | 'update'
    | 'delete'
    | 'restart'
    | 'correction'
    | 'failure'
    | 'hold'
    | 'approval'
    | 'pause'
    | 'resume';
  /** Absent for what concerns all resources. */
  readonly id?: string;
  readonly kind?: string;
  readonly commit?: string;
  readonly by?: string;
  readonly fields?: readonly Shown[];
  readonly detail?: string;
}

/** Stored under a merge commit: the pull request that it came from. */
export interface Provenance {
  readonly pull: number;
  readonly author: string;
  readonly time: number;
}

/** Stored under its fingerprint. */
export interface Approval {
  readonly by: string;
  readonly at: number;
}

/** Stored under the pull request's number, while it is open and for a while after its merge. */
export interface PullRecord {
  readonly head: string;
  /** The newest comment's id when this head was first seen. */
  readonly commentsBeforeHead: number;
  /** The newest comment that has been acted on. */
  readonly lastComment: number;
  /** The state of the base that it was planned against. */
  readonly against?: string;
  /** A digest of all that the plan rests on. Absent until its comment has been delivered. */
  readonly basis?: string;
  /** A digest of the head's final status. Absent while that is pending. */
  readonly status?: string;
  readonly failures?: number;
  /** A comment could change the verdict, so the timer looks for one whose webhook was lost. */
  readonly awaitsPerson?: boolean;
  /** Of no effect until the merge. */
  readonly approvals?: readonly { readonly fingerprint: string; readonly by: string }[];
  readonly plan?: {
    readonly text: string;
    readonly changes: readonly (Pick<Change, 'id' | 'kind' | 'action'> & { readonly digest?: string })[];
  };
  readonly merged?: { readonly at: number; readonly isInForce?: boolean; readonly isReported?: boolean };
}
