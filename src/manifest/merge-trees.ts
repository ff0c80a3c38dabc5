import { diff3Merge } from 'node-diff3';
import type { FileTree, TreeEntry } from '../core/file-tree.ts';

export interface MergedTree extends FileTree {
  /** Paths that the head changed, among those that matter. */
  readonly changed: readonly string[];
  readonly conflicts: readonly string[];
  /** The line of the head's own file that a line of the merge came from. Nothing if the head has no such file. */
  lineInHead(path: string, line: number): number | undefined;
}

interface Sides<T> {
  readonly ancestor: T;
  readonly base: T;
  readonly head: T;
}

/** Merging is quadratic at worst. Beyond this, the author is asked to merge the base in. */
const MOST_LINES = 50_000;

const isSame = (a: TreeEntry | undefined, b: TreeEntry | undefined) =>
  a?.digest === b?.digest && a?.type === b?.type;

// Latin-1 maps each byte to one character and back, so any encoding passes through unharmed.
const linesOf = (bytes: Uint8Array | undefined) =>
  Buffer.from(bytes ?? [])
    .toString('latin1')
    .split('\n');

/** Merges file by file, as Git would, without Git. Files for which `matters` is false are the base's. */
export async function mergeTrees(
  trees: Sides<FileTree>,
  matters: (entry: TreeEntry) => boolean,
): Promise<MergedTree> {
  const index = ({ entries }: FileTree) => new Map(entries.map((entry) => [entry.path, entry]));
  const [ancestor, base, head] = [index(trees.ancestor), index(trees.base), index(trees.head)];
  const merged = new Map<string, { entry: TreeEntry; from: FileTree | Uint8Array }>(
    trees.base.entries.map((entry) => [entry.path, { entry, from: trees.base }]),
  );
  const changed = [...new Map([...ancestor, ...head]).values()]
    .filter((entry) => matters(entry) && !isSame(ancestor.get(entry.path), head.get(entry.path)))
    .map(({ path }) => path);
  const conflicts: string[] = [];
  const lineMaps = new Map<string, (line: number) => number>();

  for (const path of changed) {
    const sides = { ancestor: ancestor.get(path), base: base.get(path), head: head.get(path) };
    if (isSame(sides.base, sides.head)) continue;
    if (isSame(sides.ancestor, sides.base)) {
      if (sides.head) merged.set(path, { entry: sides.head, from: trees.head });
      else merged.delete(path);
      continue;
    }
    const text = await mergeText(trees, sides);
    if (!text) {
      conflicts.push(path);
      continue;
    }
    merged.set(path, { entry: { path, type: 'file', size: text.bytes.length }, from: text.bytes });
    lineMaps.set(path, text.lineInHead);
  }

  return {
    changed,
    conflicts,
    entries: [...merged.values()].map(({ entry }) => entry),
    lineInHead: (path, line) => (head.has(path) ? (lineMaps.get(path)?.(line) ?? line) : undefined),
    async read(entries) {
      const contents = new Map<string, Uint8Array | undefined>();
      for (const tree of [trees.base, trees.head]) {
        const wanted = entries.filter(({ path }) => merged.get(path)?.from === tree);
        const read = wanted.length > 0 ? await tree.read(wanted) : [];
        wanted.forEach(({ path }, position) => contents.set(path, read[position]));
      }
      return entries.map(({ path }) => {
        const from = merged.get(path)?.from;
        return from instanceof Uint8Array ? from : (contents.get(path) ?? new Uint8Array());
      });
    },
  };
}

/** For a file that both sides changed. Nothing if they changed the same lines, or one of them removed it. */
async function mergeText(trees: Sides<FileTree>, { ancestor, base, head }: Sides<TreeEntry | undefined>) {
  if (ancestor?.type !== 'file' || base?.type !== 'file' || head?.type !== 'file') return undefined;
  const read = async (tree: FileTree, entry: TreeEntry) => linesOf((await tree.read([entry]))[0]);
  const [original, theirs, ours] = await Promise.all([
    read(trees.ancestor, ancestor),
    read(trees.base, base),
    read(trees.head, head),
  ]);
  if ([original, theirs, ours].some(({ length }) => length > MOST_LINES)) return undefined;

  const regions = diff3Merge(ours, original, theirs, { excludeFalseConflicts: true });
  if (regions.some(({ conflict }) => conflict)) return undefined;
  const lines = regions.flatMap(({ ok = [] }) => ok);
  const nearestAlike = (line: number) =>
    ours
      .flatMap((text, position) => (text === lines[line - 1] ? [position + 1] : []))
      .sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0] ?? Math.min(line, ours.length);
  return { bytes: Buffer.from(lines.join('\n'), 'latin1'), lineInHead: nearestAlike };
}
