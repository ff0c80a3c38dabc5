import type { TreeEntry } from '../core/file-tree.ts';
import { objectIdOf } from './pack.ts';

export const folderMode = 40000;

interface FolderEntry {
  readonly mode: string;
  readonly name: string;
  readonly digest: string;
}

const isFolder = ({ mode }: FolderEntry) => Number(mode) === folderMode;

export function rootOf(commit: Buffer): string {
  const root = /^tree (\w{40})\n/.exec(String(commit))?.[1];
  if (root === undefined) throw new Error('A commit is damaged.');
  return root;
}

export function entryTypeOf(mode: string): TreeEntry['type'] {
  if (mode === '120000') return 'symlink';
  return mode === '160000' ? 'submodule' : 'file';
}

/**
 * Lists every entry but folders. `count` hears how many there are so far, with folders, and a long path as
 * several: a tree may name one folder many times over, so a small download can hold any amount.
 */
export async function listTree(
  read: (type: 'commit' | 'tree', id: string) => Promise<Buffer>,
  commit: string,
  count: (entries: number) => void,
): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = [];
  const folders = [{ prefix: '', id: rootOf(await read('commit', commit)) }];
  let total = 0;
  for (const { prefix, id } of folders) {
    for (const { mode, name, digest } of parseTree(await read('tree', id))) {
      if (Number(mode) === folderMode) folders.push({ prefix: `${prefix}${name}/`, id: digest });
      else entries.push({ path: prefix + name, type: entryTypeOf(mode), digest });
      count((total += 1 + Math.floor((prefix.length + name.length) / 256)));
    }
  }
  return entries;
}

/** Each entry is `<mode> <name>`, a zero and 20 bytes of id. Any name will do, as nothing is ever checked out. */
export function* parseTree(tree: Buffer, encoding: BufferEncoding = 'utf8'): Generator<FolderEntry> {
  for (let offset = 0; offset < tree.length;) {
    const space = tree.indexOf(' ', offset);
    const zero = tree.indexOf(0, space);
    const end = zero + 21;
    if (space < 0 || zero < 0 || end > tree.length) throw new Error('A tree is damaged.');
    yield {
      mode: tree.toString('latin1', offset, space),
      name: tree.toString(encoding, space + 1, zero),
      digest: tree.toString('hex', zero + 1, end),
    };
    offset = end;
  }
}

/** `digits` is the least length of a mode. */
export function encodeTree(
  entries: readonly FolderEntry[],
  encoding: BufferEncoding = 'utf8',
  digits = 5,
): Buffer {
  const keyed = entries.map((entry) => ({
    ...entry,
    key: Buffer.from(isFolder(entry) ? `${entry.name}/` : entry.name, encoding),
  }));
  return Buffer.concat(
    keyed
      .sort((a, b) => a.key.compare(b.key))
      .flatMap(({ mode, name, digest }) => [
        Buffer.from(`${String(Number(mode)).padStart(digits, '0')} ${name}\0`, encoding),
        Buffer.from(digest, 'hex'),
      ]),
  );
}

/** The folder that an API has listed, if the entries add up to its id. Old tools wrote a folder's mode with six digits. */
export function treeWithId(id: string, entries: readonly FolderEntry[]): Buffer | undefined {
  for (const digits of [5, 6]) {
    const tree = encodeTree(entries, 'utf8', digits);
    if (objectIdOf('tree', tree) === id) return tree;
  }
  return undefined;
}

/** For a listing from an API, with its folders and by path. A file that is left out would look deleted. */
export function assertWhole(root: string, listing: readonly FolderEntry[]): void {
  const folders = new Map<string, { id: string; entries: FolderEntry[] }>([['', { id: root, entries: [] }]]);
  for (const { name: path, digest } of listing.filter(isFolder))
    folders.set(`${path}/`, { id: digest, entries: [] });
  for (const entry of listing) {
    const name = entry.name.slice(entry.name.lastIndexOf('/') + 1);
    folders.get(entry.name.slice(0, -name.length))?.entries.push({ ...entry, name });
  }

  for (const [path, { id, entries }] of folders) {
    // A name that is no UTF-8 has lost its bytes on the way.
    if (!treeWithId(id, entries) && !entries.some(({ name }) => name.includes('\ufffd')))
      throw new Error(`the server did not list all of the folder /${path}.`);
  }
}
