/** A FileTree in memory. A value is text, bytes, `{ symlink: target }` or `{ submodule: true }`. */
export function treeOf(files) {
  const typeOf = (content) => (content.symlink ? 'symlink' : content.submodule ? 'submodule' : 'file');
  return {
    entries: Object.entries(files).map(([path, content]) => ({ path, type: typeOf(content) })),
    read: async (entries) => entries.map(({ path }) => Buffer.from(files[path].symlink ?? files[path])),
  };
}
