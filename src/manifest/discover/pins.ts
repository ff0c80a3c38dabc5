import { isObjectId, shortCommit } from '../../core/commit.ts';
import { readFromEach, type FileTree, type TreeEntry } from '../../core/file-tree.ts';
import type { Report } from '../diagnostics/report.ts';
import { LIMITS } from '../limits.ts';
import type { Include } from '../settings.ts';
import { describePlace } from '../source/place.ts';
import { pathAndFolders } from './paths.ts';
import type { Folder } from './scope.ts';

/** The commit of each folder that is read, or nothing for one that is read as it is. */
export type Pins = ReadonlyMap<string, string | undefined>;

/** Where folders nest, the innermost decides. */
export function pinOf(pins: Pins, path: string): string | undefined {
  return pins.get(pathAndFolders(path).find((each) => pins.has(each)) ?? '');
}

const NO_COMMIT_ID =
  "A pin is the whole id of a commit, 40 hex digits: a branch or a tag could move without a plan. To get the id, run: git rev-parse '<branch, tag or short id>^{commit}'";

/** The first root is the path itself. */
export function readPins(roots: readonly Include[], report: Report): Map<string, string | undefined> {
  const first = new Map<string, Include>();
  const commits = new Set<string>();
  for (const root of roots) {
    const { text, place, commit } = root;
    const earlier = first.get(text) ?? root;
    first.set(text, earlier);
    if (commit && !isObjectId(commit.text)) report.error('bad-pin', commit.place, NO_COMMIT_ID);
    else if (earlier.commit?.text !== commit?.text) {
      const message =
        earlier === roots[0]
          ? 'The path itself cannot be pinned, as it holds the pin. Move its manifests to another folder, and pin that.'
          : `This folder is also included at ${describePlace(earlier.place)}, and not at the same commit. Remove one of the two.`;
      report.error('bad-pin', place, message);
    } else if (commit && !commits.has(commit.text) && commits.add(commit.text).size === LIMITS.pins + 1) {
      const message = `The includes are pinned to more than ${LIMITS.pins} commits. Let several of them share one.`;
      report.error('limit', commit.place, message);
    }
  }
  return new Map(Array.from(first, ([text, { commit }]) => [text, commit?.text]));
}

/** The folder in a tree where all that is pinned is as it was at its commit. Nothing if a commit is not to be had. */
export async function withPins(
  folder: Folder,
  pins: Pins,
  roots: readonly Include[],
  report: Report,
): Promise<Folder | undefined> {
  const commits = new Set([...pins.values()].filter((commit) => commit !== undefined));
  if (commits.size === 0) return folder;

  const errorsBefore = report.errorCount;
  const origins = new Map<string, { entry: TreeEntry; tree: FileTree }>();
  const treeAt = (commit: string) =>
    commit === folder.moved?.commit ? folder.moved.tree : folder.fetchCommit?.(commit);
  for (const commit of [undefined, ...commits]) {
    const tree = commit === undefined ? folder.tree : await treeAt(commit);
    if (typeof tree === 'object') {
      for (const entry of tree.entries)
        if (pinOf(pins, entry.path) === commit) origins.set(entry.path, { entry, tree });
      continue;
    }
    for (const { commit: pin } of roots)
      if (pin && pin.text === commit) {
        const message = `Commit ${shortCommit(pin.text)} cannot be read. ${tree ?? 'These files are not in Git.'}`;
        report.error('unreachable-pin', pin.place, message);
      }
  }
  if (report.errorCount > errorsBefore) return undefined;

  const tree: FileTree = {
    entries: Array.from(origins.values(), ({ entry }) => entry),
    read: readFromEach((path) => origins.get(path)?.tree),
  };
  return { ...folder, tree, commitOf: (path) => pinOf(pins, path) };
}
