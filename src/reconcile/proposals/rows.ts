import type { Proposal } from '../ports/proposals.ts';
import type { Store } from '../ports/store.ts';

// Everything in this file is stored. A change that old rows do not satisfy needs an upgrade: see store/upgrade.ts.

export interface Branch {
  readonly name: string;
  /** Its tip when last seen. Absent if it did not exist. */
  readonly head?: string;
  /** A digest of the files that `head` changes. Absent if somebody else has committed. */
  readonly seal?: string;
  /** The commit that is about to be pushed. */
  readonly next?: string;
}

export interface Pull extends Proposal {
  /** Digests of the offers that it is known to have shown while it was open. Closing it declines just these. */
  readonly shown: readonly string[];
  /** A digest of its title and description. */
  readonly text?: string;
  /** We have set out to close it, so that is nobody's "no". Never taken back, as the call may yet land. */
  readonly isClosing?: boolean;
}

/** Stored under a resource's key, while it has a branch or a pull request, or has failed to get one. */
export interface ProposalRow {
  readonly id: string;
  readonly kind: string;
  /** A digest of all that it was last brought up to date with. Absent once the Git host shows something new. */
  readonly input?: string;
  /** When that last was. It makes each time a new row, which a job that has looked earlier cannot finish. */
  readonly newsAt?: number;
  readonly branch?: Branch;
  readonly pull?: Pull;
  /** It has its place among those that may be open, and one may exist that `pull` does not know of. */
  readonly isOpening?: boolean;
  /** Its pull request was written for anyone to read. */
  readonly isPublic?: boolean;
  readonly failure?: { readonly reason: string; readonly count: number };
  readonly notBefore?: number;
}

export const proposalTables = (store: Store) => ({ proposals: store.table<ProposalRow>('proposals') });
