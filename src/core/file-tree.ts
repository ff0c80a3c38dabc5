export interface TreeEntry {
  /** From the root of the tree, with forward slashes. */
  readonly path: string;
  readonly type: 'file' | 'symlink' | 'submodule';
  /** Equal for equal content. Git's object id where the tree comes from Git. */
  readonly digest?: string;
  /** In bytes, where it is known without reading the file. */
  readonly size?: number;
}

/** A commit or a folder on disk. */
export interface FileTree {
  readonly entries: readonly TreeEntry[];
  /**
   * Contents in the order asked for. A symlink's content is its target. A tree that gives no sizes stops
   * with the entry that takes it past `enoughBytes`, so the caller has to ask again for the rest.
   */
  read(entries: readonly TreeEntry[], enoughBytes?: number): Promise<Uint8Array[]>;
}
