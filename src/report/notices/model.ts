/** What can go wrong, and clear again. */
export const TOPICS = ['source', 'errors', 'failed', 'held', 'drift'] as const;
export type Topic = (typeof TOPICS)[number];

/** A message for a chat channel, in plain text. Its last link is made as it is sent, and leads to `commit`. */
export interface Notice {
  readonly tone: 'bad' | 'warn' | 'good';
  /** Holds nothing that a user or Azure wrote. */
  readonly title: string;
  readonly lines: readonly string[];
  readonly links?: readonly { readonly label: string; readonly url: string }[];
  readonly commit?: string;
  /** Milliseconds since the epoch. */
  readonly time: number;
}

export type Words = Pick<Notice, 'tone' | 'title' | 'lines' | 'links'>;

/** A change made in Azure that has been undone. */
export interface Correction {
  readonly id: string;
  readonly kind: string;
  readonly commit?: string;
  readonly by?: string;
  /** In words, and without values. */
  readonly what: readonly string[];
}
