export interface SyncRequest {
  readonly type: 'sync';
  readonly cause: 'timer' | 'webhook' | 'resync' | 'follow-up';
  /** Clears back-off and the loop guard, and gives up on slow operations, for the resources named or else for all. */
  readonly force?: boolean;
  readonly resources?: readonly string[];
}

/** Who moved the branch to `commit`. Apart from `sync`, so that a burst of those stays one run. */
export interface Pushed {
  readonly type: 'pushed';
  readonly commit: string;
  /** Absent for a new branch. */
  readonly before?: string;
  readonly by: string;
}

export interface MergeGroupRequest {
  readonly type: 'preview-merge-group';
  readonly commit: string;
  readonly ref: string;
  /** How often the Git host has failed to list it. */
  readonly failures?: number;
}

/** For one pull request, for those from one branch, or for all. `failures` is how often the Git host has failed it. */
export type PullRequestLook = { readonly failures?: number } & (
  | { readonly type: 'preview'; readonly pull: number }
  | { readonly type: 'scan-pulls'; readonly from?: string }
);

/** Messages carry keys, never content. One may repeat, come late or vanish: the timer finds what was lost. */
export type Message =
  | SyncRequest
  | { readonly type: 'step'; readonly key: string }
  | { readonly type: 'review' }
  | { readonly type: 'changed'; readonly id: string; readonly by: string; readonly at?: number }
  | { readonly type: 'deliver' }
  | { readonly type: 'notify'; readonly channel: string }
  | Pushed
  | { readonly type: 'propose' }
  | { readonly type: 'probe'; readonly queue: string; readonly sentAt: number }
  | PullRequestLook
  | MergeGroupRequest;

/** These load the manifests for a pull request's sake, which is slow and never urgent. */
export const isForPulls = (type: Message['type']): boolean =>
  type.startsWith('preview') || type === 'propose';

export interface Queue {
  send(message: Message, delaySeconds?: number): Promise<void>;
}
