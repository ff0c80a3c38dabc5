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

/** The `read` of a tree whose files lie in several others. Each of those is asked once. */
export const readFromEach =
  (treeOf: (path: string) => Pick<FileTree, 'read'> | undefined): FileTree['read'] =>
  async (entries, enoughBytes) => {
    const wanted = new Map<Pick<FileTree, 'read'> | undefined, TreeEntry[]>();
    for (const entry of entries) {
      const tree = treeOf(entry.path);
      if (!wanted.get(tree)?.push(entry)) wanted.set(tree, [entry]);
    }
    const contents = new Map<string, Uint8Array | undefined>();
    for (const [tree, own] of wanted) {
      const read = await tree?.read(own, enoughBytes);
      own.forEach(({ path }, position) => contents.set(path, read?.[position]));
    }
    const inOrder: Uint8Array[] = [];
    for (const { path } of entries) {
      const content = contents.get(path);
      if (!content) break;
      inOrder.push(content);
    }
    return inOrder;
  };
