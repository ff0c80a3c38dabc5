import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Change } from '../../core/plan/change.ts';
import type { Policy } from '../../core/policy.ts';
import type { CommitStatus } from '../ports/forge.ts';
import type { Shown } from '../record/state.ts';

// Everything in this file is stored. A change that old rows do not satisfy needs an upgrade: see upgrade.ts.

/** Where the deployment stands with its branch. */
export interface BranchState {
  /** The newest tip seen, valid or not. */
  readonly commit?: string;
  /** The settings and release under which it was read. Absent if it has to be read again. */
  readonly loaderDigest?: string;
  readonly diagnostics: readonly Diagnostic[];
  /** What the plans of the active commit have warned of. */
  readonly warnings?: readonly Diagnostic[];
  /** Why the branch could not be looked at the last time. */
  readonly unreachable?: { readonly reason: string; readonly since: number };
  /** The last commit without errors, which is the active one. */
  readonly snapshot?: string;
  readonly previousSnapshot?: string;
  /** The snapshot against which every record has been compared with Azure. */
  readonly compared?: string;
  /** When the last sync that compared everything began. */
  readonly syncedAt?: number;
  /** Rises before rechecks are removed, so that whoever has read the records meanwhile reads them again. */
  readonly rechecksDone?: number;
  /** How many resources had work at the last sync. */
  readonly openWork?: number;
  /** From then on, the timer is expected to run. */
  readonly firstSyncedAt?: number;
  readonly policy?: Policy;
  /** A looser policy in Git that waits for approval. */
  readonly policyHold?: { readonly fingerprint: string; readonly reason: string };
}

/** Something has happened that may change what resources need. */
export interface Recheck {
  /** What to plan besides the open work. */
  readonly ids?: readonly string[];
  /** It is worth trying again what has failed. */
  readonly madeRoom: boolean;
  /** Makes each request a new row, which a sync that began before it cannot remove. */
  readonly at: number;
}

/** Stored under the key of what Azure serialises, such as a network with its subnets. */
export interface WriteLock {
  readonly holder?: { readonly key: string; readonly token: string; readonly until: number };
  /** Record keys, in the order in which they will be woken. */
  readonly waiting: readonly string[];
}

export interface Announcement extends CommitStatus {
  /** What is said instead where anyone can read it. Absent if nothing in it comes from Azure. */
  readonly inPublic?: Pick<CommitStatus, 'description' | 'details'>;
  /** Said in observe mode, and so untrue once that ends. */
  readonly isObserved?: boolean;
}

/** What the Git host says of who can read the repository. */
export interface Visibility {
  readonly askedAt: number;
  /** When it last answered, if that answer was "private". */
  readonly privateAt?: number;
}

/** When a receiver first and last put something off, and when to try again. */
export interface Deferred {
  readonly first: number;
  readonly last: number;
  readonly retryAt?: number;
}

/** Stored under its commit, until that is no longer the tip and the Git host knows all there is to say. */
export interface OutboxItem {
  readonly wanted: readonly Announcement[];
  readonly posted: readonly Announcement[];
  readonly deferred?: Deferred;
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
    | 'drift'
    | 'proposal'
    | 'decline'
    | 'failure'
    | 'rejection'
    | 'hold'
    | 'approval'
    | 'pause'
    | 'resume';
  /** Absent for what concerns all resources. */
  readonly id?: string;
  readonly kind?: string;
  readonly commit?: string;
  /** Of a write: the tips that may have asked for it, its own manifest's first. Older rows have none. */
  readonly changedIn?: readonly string[];
  readonly by?: string;
  readonly fields?: readonly Shown[];
  readonly detail?: string;
}

/** When a commit became the tip, and the commit that was active then. */
export interface Arrival {
  readonly time: number;
  readonly from?: string;
}

/** Stored under a commit that has been the tip. */
export interface SeenCommit {
  readonly subject?: string;
  readonly author?: string;
  /** Its first. */
  readonly parent?: string;
  /** A force-push can bring it again. */
  readonly arrivals?: readonly Arrival[];
  /** Why nothing of it was applied. */
  readonly errors?: readonly Diagnostic[];
  readonly time: number;
}

/** Stored under a commit: what the Git host says of how it came to the branch. */
export interface Provenance {
  /** The pull request that it merged, and who opened that. */
  readonly pull?: number;
  readonly author?: string;
  readonly mergedBy?: string;
  readonly pushes?: readonly { readonly before?: string; readonly by: string }[];
  readonly time: number;
}

/** Stored under its fingerprint. */
export interface Approval {
  readonly by: string;
  readonly at: number;
}

export interface MergedChange extends Pick<Change, 'id' | 'kind' | 'action'> {
  /** Of the manifest. Absent if it leaves Git. */
  readonly digest?: string;
  /** Its manifest is as it was, and it changes only if these ids do. */
  readonly follows?: readonly string[];
  /** Git has given its name, so anyone may read that. */
  readonly isFromGit?: boolean;
  /** What became of it, kept for when a later commit overtakes it. */
  readonly outcome?: { readonly isApplied: boolean; readonly failure?: string };
}

/** Stored under the pull request's number, while it is open and for a while after its merge. */
export interface PullRecord {
  readonly head: string;
  readonly statusTarget?: number;
  /** The newest comment's position when this head was first seen. */
  readonly commentsBeforeHead: number;
  /** The newest comment that has been acted on. */
  readonly lastComment: number;
  /** The state of the base that it was planned against. */
  readonly against?: string;
  /** A digest of all that the plan rests on. Absent until its comment has been delivered. */
  readonly planInputsDigest?: string;
  /** Digests of the plan that its comment shows, and of the head and commands that this answers. */
  readonly shown?: { readonly plan: string; readonly request: string };
  /** Since when a changed plan has been kept back, because the base is still being applied. */
  readonly keptBackAt?: number;
  /** A digest of the head's final status. Absent while that is pending. */
  readonly status?: string;
  readonly failures?: number;
  /** A comment could change the outcome, so the timer looks for one whose webhook was lost. */
  readonly awaitsPerson?: boolean;
  /** The providers whose registration would change the plan. */
  readonly unregistered?: readonly { readonly subscription: string; readonly namespace: string }[];
  /** Of no effect until the merge. */
  readonly approvals?: readonly { readonly fingerprint: string; readonly by: string }[];
  /** A digest of the commands that `approvals` were read from. */
  readonly commandsDigest?: string;
  readonly plan?: {
    readonly text: string;
    readonly publicText?: string;
    readonly changes: readonly MergedChange[];
  };
  readonly merged?: { readonly at: number; readonly isActive?: boolean; readonly isReported?: boolean };
}

/** Stored under a merge group's commit, while that is in the merge queue. */
export interface MergeGroupRecord {
  readonly ref: string;
  readonly failures?: number;
  /** After a failure, it is not planned before this time. */
  readonly retryAt?: number;
  /** It has its final status, and planning again would give the same. */
  readonly isPlanned?: boolean;
}
