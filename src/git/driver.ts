import type { TreeEntry } from '../core/file-tree.ts';

export interface Remote {
  readonly url: string;
  /** The value of the Authorization header. */
  readonly authorization: string | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** A commit and its ancestors, `depth` generations in all. */
export interface CommitRange {
  readonly commit: string;
  readonly depth: number;
}

/** The few things that trueup asks of Git. Caching, checks and messages are built on them once. */
export interface GitDriver {
  /** The commit that a full ref names, through any tag; nothing if there is no such ref. */
  remoteTip(remote: Remote, ref: string): Promise<string | undefined>;
  localTip(gitDirectory: string, ref: string): Promise<string | undefined>;
  /** Makes an empty directory a bare repository that holds just these commits. */
  download(remote: Remote, range: CommitRange, gitDirectory: string): Promise<void>;
  /** Gives commit objects as text, and nothing for one that is missing. Made once for a walk, as it may cache. */
  commitReader(gitDirectory: string): (commits: readonly string[]) => Promise<(string | undefined)[]>;
  /** Every entry but folders. A tree that can be read only in part throws. */
  listTree(gitDirectory: string, commit: string): Promise<TreeEntry[]>;
  /** A driver whose `listTree` gives no sizes stops with the blob that takes it past `enoughBytes`. */
  readBlobs(gitDirectory: string, ids: readonly string[], enoughBytes?: number): Promise<Uint8Array[]>;
  /** The HTTP status behind an error of this driver's, if there was one. */
  httpStatusOf(error: unknown): number | undefined;
  /** Whether an error of this driver's says that the repository lacks an object. */
  isMissingObject(error: unknown): boolean;
}

export function entryTypeOf(mode: string): TreeEntry['type'] {
  if (mode === '120000') return 'symlink';
  return mode === '160000' ? 'submodule' : 'file';
}
