import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Difference, Unapplied } from '../../core/plan/change.ts';

// The facts that the page, `trueup status` and the comment are told from. Times are ISO 8601.

export interface Field extends Pick<Difference, 'path' | 'from' | 'to'> {
  readonly why?: Unapplied['why'];
}

export interface Commit {
  readonly id: string;
  readonly subject?: string;
  readonly author?: string;
  readonly url?: string;
}

export type Action = 'create' | 'update' | 'replace' | 'delete' | 'restart';

/** The pull request that offers a change made in Azure to Git, or why there is none. */
export interface ProposalStatus {
  readonly state: 'open' | 'declined' | 'merged' | 'none';
  readonly number?: number;
  readonly url?: string;
  /** Why there is none, or why it is out of date. */
  readonly reason?: string;
}

export interface ResourceStatus {
  readonly id: string;
  /** Its id in Azure, where that is another. */
  readonly address?: string;
  readonly kind: string;
  readonly phase: string;
  /** `stuck` needs a person, and `waits` is stuck only because something else is. */
  readonly outlook: 'done' | 'working' | 'later' | 'stuck' | 'waits';
  readonly reason?: string | null;
  readonly fingerprint?: string | null;

  /** What is to be done to it, and why that. */
  readonly action?: Action;
  readonly actionReason?: string;
  /** From Azure's value to Git's. */
  readonly fields?: readonly Field[];
  /** What a delete or a replacement destroys besides: in words, and other resources. */
  readonly loses?: string;
  readonly takes?: readonly { readonly id: string; readonly kind: string }[];
  /** When it is tried again, and how long that is after the last try. */
  readonly retry?: { readonly at: string; readonly minutes: number };
  /** Where it is written, or was before it left Git, and the commit that last changed that. */
  readonly source?: {
    readonly file: string;
    readonly line: number;
    readonly url?: string;
    readonly commit: Commit;
  };
  /** It has been changed in Azure. */
  readonly drift?: { readonly since: string; readonly by?: string };
  readonly proposal?: ProposalStatus;
  /** When such a change was last undone, if that was within a day. */
  readonly correctedAt?: string;
  /** What somebody has stopped, which is itself or its parent, and whether that is all that is the matter. */
  readonly stopped?: { readonly id: string; readonly isCause: boolean };
  /** Which pause holds it. `name` is what the command that ends it takes. */
  readonly pause?: { readonly of: 'all' | 'tag' | 'resource'; readonly name?: string };
  /** Another resource has the same kind and name, so a command needs its id. */
  readonly hasNamesake?: boolean;
  /** It is held because it exists and is not ours. */
  readonly isTakeover?: boolean;
  /** It has never been in Git. */
  readonly isUndeclared?: boolean;
  /** Nothing but observe mode is in its way. */
  readonly isObserved?: boolean;
}

export interface Problem extends Diagnostic {
  readonly url?: string;
}

export interface Status {
  readonly state: 'pending' | 'success' | 'failure' | 'superseded';
  /** The commit that is told of, valid or not, and the last one without errors. */
  readonly tip?: Commit;
  readonly inForce?: Commit;
  readonly syncedAt?: string | null;
  /** When the timer last ran, if it has missed several runs since. */
  readonly staleSince?: string;
  /** Why the branch cannot be read at present. */
  readonly unreachable?: string;
  /** Everything is paused. */
  readonly pause?: { readonly reason?: string; readonly until?: string };
  readonly hasApprovalKey?: boolean;
  readonly diagnostics: readonly Problem[];
  readonly resources: readonly ResourceStatus[];
}

/** The gravest first. */
export const TONES = ['bad', 'warn', 'busy', 'idle', 'good'] as const;
export type Tone = (typeof TONES)[number];

/** What a person can do. `command` follows `text`, to be copied. */
export interface Step {
  readonly text: string;
  readonly command?: string;
}
