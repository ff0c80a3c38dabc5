export interface CommitStatus {
  readonly context: string;
  readonly state: 'pending' | 'success' | 'failure';
  /** Of any length: the adapter shortens it to what the host takes. */
  readonly description: string;
  readonly link?: string;
}

/** `refused` is final and must not be tried again. */
export type Delivery =
  | { readonly outcome: 'delivered' }
  | { readonly outcome: 'refused'; readonly reason: string }
  | { readonly outcome: 'deferred'; readonly reason: string; readonly retryAfterSeconds?: number };

/** The Git host. */
export interface Forge {
  setStatus(commit: string, status: CommitStatus): Promise<Delivery>;
}
