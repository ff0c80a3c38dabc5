import type { CommitRange } from './driver.ts';

/** Where a source's commits are: in a repository on this machine, or in downloads from a remote one. */
export interface Store {
  /** The URL or path, for messages. */
  readonly name: string;
  tip(ref: string): Promise<string | undefined>;
  /** Calls `read` with a Git directory that holds the commits. It may be called twice. */
  withCommits<T>(range: CommitRange, read: (gitDirectory: string) => Promise<T>): Promise<T>;
}
