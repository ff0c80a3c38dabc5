import { diff3Merge } from 'node-diff3';
import { readFromEach, type FileTree, type TreeEntry } from '../core/file-tree.ts';
import { LIMITS } from './limits.ts';
import { withinTime } from './within-time.ts';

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

/** Of one file. */
const MOST_LINES = 250_000;

const isSame = (a: TreeEntry | undefined, b: TreeEntry | undefined) =>
  a?.digest === b?.digest && a?.type === b?.type;

/** Merges file by file, as Git would, without Git. A file that both sides changed is the base's, unless it `matters`. */
export async function mergeTrees(
  trees: Sides<FileTree>,
  matters: (entry: TreeEntry) => boolean,
): Promise<MergedTree> {
  const index = ({ entries }: FileTree) => new Map(entries.map((entry) => [entry.path, entry]));
  const [ancestor, base, head] = [index(trees.ancestor), index(trees.base), index(trees.head)];
  const merged = new Map<string, { entry: TreeEntry; from: Pick<FileTree, 'read'> }>(
    trees.base.entries.map((entry) => [entry.path, { entry, from: trees.base }]),
  );
  const edited = [...new Map([...ancestor, ...head]).values()].filter(
    ({ path }) => !isSame(ancestor.get(path), head.get(path)),
  );
  const conflicts: string[] = [];
  const mergeText = textMerger(trees);
  const lineMaps = new Map<string, (line: number) => number>();

  // Files that matter to no side are taken too, since the merged settings may lead to them.
  for (const entry of edited) {
    const { path } = entry;
    const sides = { ancestor: ancestor.get(path), base: base.get(path), head: head.get(path) };
    if (isSame(sides.base, sides.head)) continue;
    if (isSame(sides.ancestor, sides.base)) {
      if (sides.head) merged.set(path, { entry: sides.head, from: trees.head });
      else merged.delete(path);
      continue;
    }
    if (!matters(entry)) continue;
    const text = await mergeText(sides);
    if (!text) {
      conflicts.push(path);
      continue;
    }
    const from = { read: (asked: readonly TreeEntry[]) => Promise.resolve(asked.map(() => text.bytes)) };
    merged.set(path, { entry: { path, type: 'file', size: text.bytes.length }, from });
    lineMaps.set(path, text.lineInHead);
  }

  return {
    changed: edited.filter(matters).map(({ path }) => path),
    conflicts,
    entries: [...merged.values()].map(({ entry }) => entry),
    lineInHead: (path, line) => (head.has(path) ? (lineMaps.get(path)?.(line) ?? line) : undefined),
    read: readFromEach((path) => merged.get(path)?.from),
  };
}

/**
 * For files that both sides changed. Nothing if they changed the same lines, or one of them removed it.
 * Nothing either once the merge has used up its bytes or its time: the author is then asked to merge the base in.
 */
function textMerger(trees: Sides<FileTree>) {
  // The lines of merged files are kept, at many times their size.
  const left = { bytes: LIMITS.totalBytes, lines: 10 * MOST_LINES, milliseconds: LIMITS.seconds * 1000 };

  async function linesOf(tree: FileTree, entry: TreeEntry | undefined): Promise<string[] | undefined> {
    const isSpent = Object.values(left).some((amount) => amount <= 0);
    if (isSpent || entry?.type !== 'file' || (entry.size ?? 0) > LIMITS.fileBytes) return undefined;
    const [bytes] = await tree.read([entry]);
    left.bytes -= bytes?.length ?? 0;
    if (!bytes || bytes.length > LIMITS.fileBytes) return undefined;
    // Latin-1 maps each byte to one character and back, so any encoding passes through unharmed.
    const lines = Buffer.from(bytes)
      .toString('latin1')
      .split('\n', MOST_LINES + 1);
    left.lines -= lines.length;
    return lines.length > MOST_LINES ? undefined : lines;
  }

  return async ({ ancestor, base, head }: Sides<TreeEntry | undefined>) => {
    const ours = await linesOf(trees.head, head);
    const theirs = ours && (await linesOf(trees.base, base));
    const original = theirs && (await linesOf(trees.ancestor, ancestor));
    if (!ours || !theirs || !original) return undefined;

    const start = performance.now();
    // Quadratic at worst.
    const regions = withinTime(left.milliseconds, () =>
      diff3Merge(ours, original, theirs, { excludeFalseConflicts: true }),
    );
    left.milliseconds = regions ? left.milliseconds - (performance.now() - start) : 0;
    if (!regions || regions.some(({ conflict }) => conflict)) return undefined;
    const lines = regions.flatMap(({ ok = [] }) => ok);
    return { bytes: Buffer.from(lines.join('\n'), 'latin1'), lineInHead: nearestAlike(lines, ours) };
  };
}

/** From a line of one text to the nearest equal line of another, both counted from 1. */
const nearestAlike = (lines: readonly string[], others: readonly string[]) => (line: number) => {
  const text = lines[line - 1] ?? '';
  const found = [others.lastIndexOf(text, line - 1), others.indexOf(text, line - 1)].filter((at) => at >= 0);
  const [nearest] = found.map((at) => at + 1).sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return nearest ?? Math.min(line, others.length);
};
