import type { Risk } from './change.ts';

export interface Policy {
  readonly drift: 'correct' | 'report';
  readonly maxDeletes: number;
  /** Risks held for approval, beside the changes that always are. */
  readonly approve: readonly Risk[];
  /** Anyone with write access, unless given. */
  readonly approvers?: readonly string[];
  readonly allowAuthor: boolean;
}

export const DEFAULT_POLICY: Policy = { drift: 'correct', maxDeletes: 10, approve: [], allowAuthor: true };
