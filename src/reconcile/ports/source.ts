import type { FileTree } from '../../core/file-tree.ts';

export interface Revision extends FileTree {
  readonly commit: string;
  /** The first line of the commit's message, cut short if it is long. */
  readonly subject?: string;
  /** The author's name, without the e-mail address. */
  readonly author?: string;
}

export interface History {
  /**
   * All parents of each commit, also of those at the edge, whose parents are named but not listed themselves.
   * A commit that the repository lacks, as a shallow clone does, is not listed.
   */
  readonly parents: ReadonlyMap<string, readonly string[]>;
  /** The tree of a listed commit. */
  revision(commit: string): Promise<Revision>;
}

/** The repository lacks a commit, tree or file. Asking again will not help until someone pushes it. */
export class MissingObjectError extends Error {}

/** An id names another sort of object, such as a tag where a commit is wanted. */
export class WrongTypeError extends MissingObjectError {}

/** What would have to be downloaded is past a limit. Asking again will not help. */
export class TooLargeError extends Error {}

/** The Git repository. Failures throw, with a message that holds no credential. */
export interface Source {
  /** The commit that a full ref (`refs/heads/main`) points at now, without fetching it. */
  tip(ref: string): Promise<string>;
  /** Fetches a full ref or a commit id, without its history. */
  fetch(refOrCommit: string): Promise<Revision>;
  /** A commit and its ancestors, `depth` generations in all, in one download. Depth 1 is what `fetch` downloads. */
  history(commit: string, depth: number): Promise<History>;
}
