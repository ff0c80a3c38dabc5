import type { FileTree } from '../../core/file-tree.ts';

export interface Revision extends FileTree {
  readonly commit: string;
}

/** The Git repository. Failures throw, with a message that holds no credential. */
export interface Source {
  /** The commit that a full ref (`refs/heads/main`) points at now, without fetching it. */
  tip(ref: string): Promise<string>;
  /** Fetches a full ref or a commit id, without its history. */
  fetch(refOrCommit: string): Promise<Revision>;
}
