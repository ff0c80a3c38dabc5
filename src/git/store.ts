/** Where a source's commits are: in a repository on this machine, or in downloads from a remote one. */
export interface Store {
  /** The URL or path, for messages. */
  readonly name: string;
  tip(ref: string): Promise<string | undefined>;
  /** Calls `read` with a Git directory that holds the commit. It may be called twice. */
  withCommit<T>(commit: string, read: (gitDirectory: string) => Promise<T>): Promise<T>;
}
