import { existsSync, type Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import pLimit from 'p-limit';
import type { FileTree, TreeEntry } from '../core/file-tree.ts';
import {
  foldersToRead,
  isIgnoredFolder,
  isManifestFile,
  loadDesiredState,
  SETTINGS_FILE,
  type DesiredState,
  type LoadOptions,
} from '../manifest/index.ts';

const OPEN_FILES = 32;

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

export function repositoryAround(folder: string): string | undefined {
  if (isRepository(folder)) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(error.code ?? '')) return undefined;
  throw error;
}

/** What a commit would list at and below `path`, as far as it can bear on manifests. */
async function walk(root: string, path: string, info: Stats, isTop = false): Promise<TreeEntry[]> {
  const location = join(root, path);
  if (info.isFile()) return [{ path, type: 'file', size: info.size }];
  if (info.isSymbolicLink()) {
    const isHarmless = !isManifestFile(path) && (await stat(location).catch(unlessAbsent))?.isFile();
    return isHarmless ? [] : [{ path, type: 'symlink' }];
  }
  if (!info.isDirectory() || (!isTop && isIgnoredFolder(posix.basename(path)))) return [];
  if (!isTop && isRepository(location)) return [{ path, type: 'submodule' }];
  const below = (await readdir(location)).map(async (name) =>
    walk(root, posix.join(path, name), await lstat(join(location, name))),
  );
  return (await Promise.all(below)).flat();
}

/** Goes down one name at a time, so that no link on the way is followed. */
async function entriesAt(root: string, path: string): Promise<TreeEntry[]> {
  let reached = '.';
  for (const name of path.split('/')) {
    reached = posix.join(reached, name);
    const info = await lstat(join(root, reached)).catch(unlessAbsent);
    if (!info) break;
    if (reached === path || info.isSymbolicLink()) return walk(root, reached, info, true);
  }
  return [];
}

async function treeOnDisk(root: string, paths: readonly string[]): Promise<FileTree> {
  const found = await Promise.all(paths.map((path) => entriesAt(root, path)));
  const limit = pLimit(OPEN_FILES);
  const contentOf = ({ path, type }: TreeEntry) =>
    type === 'symlink' ? readlink(join(root, path), 'buffer') : readFile(join(root, path));
  return {
    entries: [...new Map(found.flat().map((entry) => [entry.path, entry])).values()],
    read: (entries) => limit.map(entries, contentOf),
  };
}

/**
 * `loadDesiredState` for a folder on disk, naming files from that folder.
 * `include` reaches as far as the enclosing Git repository, or outside one, the folder's parent.
 */
export async function loadFolder(
  dir: string,
  options: Pick<LoadOptions, 'subscription' | 'previousFiles' | 'previousValues'> = {},
): Promise<DesiredState> {
  const folder = (await realpath(dir).catch(unlessAbsent)) ?? resolve(dir);
  const root = repositoryAround(folder) ?? dirname(folder);
  const path = relative(root, folder).split(sep).join('/') || '.';
  const nameOf = (file: string) => posix.relative(`/${path}`, `/${file}`) || dir;
  const loading = { ...options, path, nameOf };
  const folders = await foldersToRead(await treeOnDisk(root, [posix.join(path, SETTINGS_FILE)]), loading);
  // A file may still be there although its folder is no longer included.
  const previous = (options.previousFiles ?? []).map((file) => posix.join(path, file));
  const outside = previous.filter(
    (file) => !file.startsWith('../') && !folders.some((each) => each === '.' || file.startsWith(`${each}/`)),
  );
  return loadDesiredState(await treeOnDisk(root, [...folders, ...outside]), loading);
}
