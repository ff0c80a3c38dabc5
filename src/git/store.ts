import type { TreeEntry } from '../core/file-tree.ts';
import type { Revision } from '../reconcile/ports/source.ts';

/** A commit and its ancestors, `depth` generations in all. */
export interface CommitRange {
  readonly commit: string;
  readonly depth: number;
}

export interface Commit extends Pick<Revision, 'subject' | 'author'> {
  readonly parents: readonly string[];
}

/** Reads the objects of a repository. */
export interface Reader {
  /** Nothing for one that is missing. */
  commits(ids: readonly string[]): Promise<(Commit | undefined)[]>;
  /** Every entry but folders. A tree that can be read only in part throws. */
  listTree(commit: string): Promise<TreeEntry[]>;
  /** A reader whose `listTree` gives no sizes stops with the blob that takes it past `enoughBytes`. */
  blobs(
    ids: readonly string[],
    enoughBytes: number,
    pathOf: (id: string) => string | undefined,
  ): Promise<Uint8Array[]>;
}

/** Where a source's commits are: in a repository on this machine, in downloads from a remote one, or behind a host's API. */
export interface Store {
  /** The URL or path, for messages. */
  readonly name: string;
  /** The commit that a full ref names, through any tag; nothing if there is no such ref. */
  tip(ref: string): Promise<string | undefined>;
  /** Calls `read` with a reader of these commits, and says in any error which they were. */
  withCommits<T>(range: CommitRange, read: (reader: Reader) => Promise<T>): Promise<T>;
}

/** A repository on a Git host, to which a commit can be added. */
export interface HostedStore extends Store {
  /** One of a commit's folders as Git stores it: the one with this id, or else the root. */
  folder(commit: string, id?: string): Promise<Buffer>;
}

/** How a Git host wants a remote repository read. */
export interface Access {
  /** Asked before every request, so that a short-lived token can be renewed. */
  readonly token?: () => Promise<string | undefined>;
  /** The user name that goes with the token. */
  readonly user?: string;
  /** Where it serves Git, if not at the repository's address. */
  readonly url?: string;
  /** Takes the place of Git's protocol. */
  readonly store?: () => Promise<HostedStore>;
}
