import { posix } from 'node:path';

export const isManifestFile = (path: string): boolean => /\.(ya?ml|json)$/i.test(path);

export const isIgnoredFolder = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

export const joinPaths = (...paths: readonly string[]): string =>
  posix.join(...paths.map((path) => path.replaceAll('\\', '/'))).replace(/(?<=.)\/$/, '');

export const leavesTree = (path: string): boolean => /^(\.\.(\/|$)|\/|[a-z]:)/i.test(path);

/** A path that was written in a file of `folder`. An absolute one stays so, to be refused. */
export const resolvePath = (folder: string, path: string): string =>
  leavesTree(path) && !path.startsWith('..') ? path : joinPaths(folder, path);

/** `a/b/c`, `a/b`, `a` and `.`. */
export function pathAndFolders(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1))
    paths.push(path.slice(0, end));
  return path === '.' ? paths : [...paths, '.'];
}

/** A folder counts as below itself. */
export const isBelow = (path: string, folder: string): boolean => pathAndFolders(path).includes(folder);

export const isBelowAny = (path: string, folders: Pick<ReadonlySet<string>, 'has'>): boolean =>
  pathAndFolders(path).some((each) => folders.has(each));
