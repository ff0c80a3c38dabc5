import type { Change } from '../../core/plan/change.ts';
import type { ResourceType } from '../../core/resource-type.ts';
import type { Resource } from '../../core/resource.ts';
import type { Planned } from '../../planning/plan.ts';
import type { Cause } from './retry.ts';
import type { Published, Write } from './state.ts';

/** All that can happen to a resource. */
export type Event =
  | PlannedEvent
  /** It is neither in Git nor ours to remove. */
  | { readonly type: 'gone' }
  | { readonly type: 'turnCame' }
  /** A step has found that its work is no longer what a sync planned. */
  | { readonly type: 'outgrown' }
  | { readonly type: 'intentStored'; readonly write: Write }
  | { readonly type: 'polled'; readonly write: Write; readonly retryAfterSeconds?: number }
  /** Nothing was sent, or Azure refused it outright. */
  | { readonly type: 'failed'; readonly cause: Cause }
  /** The open write failed on the way, or nobody can tell. */
  | {
      readonly type: 'gaveUp';
      readonly write: Write;
      readonly cause: Cause;
      readonly resourceType?: ResourceType;
    }
  | {
      readonly type: 'readBack';
      readonly write: Write;
      readonly isGone: boolean;
      /** It was to remove a value, and Azure shows nothing of it. */
      readonly isUnseen?: boolean;
      readonly resourceType?: ResourceType;
      /** Its result may change what other resources need, or make room for one that failed. */
      readonly affectsOthers: boolean;
      /** Azure took the write, and yet reports the resource as failed. */
      readonly failure?: Cause;
    }
  /** `change` is the plan of the same manifest against what the write has left. */
  | { readonly type: 'compared'; readonly write: Write; readonly change: Change }
  /** The sender of a write that was given up on has had its answer after all. */
  | { readonly type: 'answeredLate'; readonly write: Write }
  | { readonly type: 'published'; readonly connection: Published }
  /** A new commit has come, or another resource has made room. */
  | { readonly type: 'retry' }
  | { readonly type: 'forced'; readonly resourceType?: ResourceType }
  | { readonly type: 'createdWithParent'; readonly applied: Resource; readonly wasAccepted?: boolean }
  /** Another resource's write held this one too. */
  | { readonly type: 'writtenAlong'; readonly write: Write; readonly isDone: boolean }
  | { readonly type: 'deletedWithParent' }
  /** A pull request is about to show the values with these digests. */
  | { readonly type: 'showing'; readonly digests: readonly string[] }
  /** The pull request that showed these offers has been closed, or opened again. */
  | { readonly type: 'declined' | 'reopened'; readonly digests: readonly string[] }
  | { readonly type: 'changedInAzure'; readonly by: string; readonly at?: number };

export interface PlannedEvent {
  readonly type: 'planned';
  /** A step plans one resource alone, so it can only narrow what a sync has planned. */
  readonly by: 'sync' | 'step';
  readonly planned: Planned;
  readonly manifestDigest: string;
  readonly commit: string;
  /** Who has just approved it. */
  readonly approvedBy?: string;
  readonly isObserveMode?: boolean;
  /** Why it is paused, if it is. */
  readonly pause?: string;
  /** When restarts are next allowed. Absent while they are. */
  readonly nextWindow?: number;
  /** Azure is at work on it. */
  readonly isBusy?: boolean;
  readonly isStopped?: boolean;
  /** It is a setting that takes effect when its parent restarts. */
  readonly awaitsRestart?: boolean;
  /** Its connection secret does not hold what it should. */
  readonly isUnpublished?: boolean;
  /** Why it cannot: the password is not in the vault. */
  readonly lostPassword?: string;
  /** The vault has no such secret. */
  readonly isSecretGone?: boolean;
}
