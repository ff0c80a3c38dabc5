import { posix } from 'node:path';
import picomatch from 'picomatch';
import { atCommit } from '../../core/commit.ts';
import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import type { Report } from '../diagnostics/report.ts';
import { LIMITS } from '../limits.ts';
import { SETTINGS_FILE, type Include, type Settings } from '../settings.ts';
import { OverBudget } from '../source/budget.ts';
import type { Text } from '../source/node.ts';
import type { parseFile } from '../source/parse.ts';
import { SourceFile, startOf, type Place } from '../source/place.ts';
import { withinTime } from '../within-time.ts';
import {
  isBelowAny,
  isIgnoredFolder,
  isManifestFile,
  joinPaths,
  leavesTree,
  pathAndFolders,
  resolvePath,
} from './paths.ts';

/** The tree of a commit, or else why it is not to be had, with the way out. It throws if asking again may help. */
export type FetchCommit = (commit: string) => Promise<FileTree | string>;

/** The folder of a tree that is being loaded. */
export interface Folder {
  readonly tree: FileTree;
  /** Normalised: `.` for the root, and no slash at the end. */
  readonly path: string;
  /** What diagnostics call the file at a path of the tree. */
  readonly nameOf: (path: string) => string;
  readonly fetchCommit?: FetchCommit;
  /** For a caller that opens it again and again. Settings can hold thousands of items. */
  readonly parseSettings?: typeof parseFile;
  /** Folders to read at this commit, whatever trueup.yaml says. */
  readonly moved?: { readonly folders: readonly string[]; readonly commit: string; readonly tree: FileTree };
  /** Once the pins are in place, the one at which a path is read. */
  readonly commitOf?: (path: string) => string | undefined;
}

/** What the path, `include` and `exclude` make of a tree. An extended file, or one outside all folders, is in none of these. */
export interface Scope {
  /** In path order. */
  readonly covered: readonly TreeEntry[];
  /** Those in dot folders and `node_modules`. */
  readonly hidden: readonly TreeEntry[];
  /** The pattern that excludes a path. */
  readonly excluded: ReadonlyMap<string, string>;
  /** The folders to read, and those above them. */
  readonly required: ReadonlySet<string>;
}

type Selection = Pick<Settings, 'include' | 'exclude'> & Partial<Pick<Settings, 'extended'>>;

export const placeOf = (folder: Folder, path: string): Place =>
  startOf(new SourceFile(folder.nameOf(path), '', folder.commitOf?.(path)));

/** The folder itself, then those that it includes, each with the line that asks for it. */
export function rootsOf(folder: Folder, { include }: Selection, report: Report): Include[] {
  const included = include.map((each) => ({ ...each, text: resolvePath(folder.path, each.text) }));
  return [{ text: folder.path, place: placeOf(folder, folder.path) }, ...included].filter(
    ({ text, place }) => {
      if (leavesTree(text))
        report.error(
          'outside-repository',
          place,
          'This folder lies outside the repository. Give a relative path that stays inside it.',
        );
      return !leavesTree(text);
    },
  );
}

/** Finds the first pattern that matches any of some paths. */
function excluderOf(patterns: readonly Text[], report: Report): (paths: string[]) => string | undefined {
  const matchers = patterns.flatMap(({ text, place }) => {
    const glob = joinPaths(text).replace(/^\//, '');
    try {
      return [
        {
          text,
          matches: picomatch([glob, `${glob}/**`], {
            dot: true,
            nonegate: true,
            maxLength: LIMITS.nameLength,
          }),
        },
      ];
    } catch {
      report.error('bad-value', place, 'This is no glob pattern. Write one such as "**/fixtures/**".');
      return [];
    }
  });
  return (paths) => matchers.find(({ matches }) => paths.some((path) => matches(path)))?.text;
}

function sortEntries(
  folder: Folder,
  roots: readonly Text[],
  { exclude, extended = [] }: Selection,
  report: Report,
): Scope {
  const patternFor = excluderOf(exclude, report);
  const folders = new Set(roots.map(({ text }) => text));
  const required = new Set([...folders].flatMap(pathAndFolders));
  const [covered, hidden]: [TreeEntry[], TreeEntry[]] = [[], []];
  const excluded = new Map<string, string>();

  for (const entry of folder.tree.entries) {
    const { path, type } = entry;
    if (extended.includes(path)) continue;
    const above = pathAndFolders(path).filter((each) => folders.has(each));
    if (above.length === 0 && type !== 'file' && required.has(path)) above.push(path);
    const views = above.map((root) => {
      const fromRoot = root === '.' ? path : path.slice(root.length + 1);
      const spellings = root === folder.path ? [] : [posix.relative(`/${folder.path}`, `/${path}`)];
      const names = fromRoot.split('/').slice(0, type === 'file' || isManifestFile(path) ? -1 : undefined);
      return { pattern: patternFor([fromRoot, ...spellings]), isHidden: names.some(isIgnoredFolder) };
    });
    const pattern = views.find((view) => view.pattern !== undefined)?.pattern;
    if (views.some((view) => view.pattern === undefined && !view.isHidden)) covered.push(entry);
    else if (pattern !== undefined) excluded.set(path, pattern);
    else if (views.length > 0) hidden.push(entry);
  }
  return { covered: covered.sort((a, b) => (a.path < b.path ? -1 : 1)), hidden, excluded, required };
}

function reportMissing(folder: Folder, roots: readonly Text[], report: Report): void {
  const present = new Set(['.']);
  const unopened = new Set<string>();
  for (const { path, type } of folder.tree.entries) {
    for (const each of pathAndFolders(path)) present.add(each);
    if (type !== 'file') unopened.add(path);
  }
  for (const { text, place } of roots)
    if (!present.has(text) && !isBelowAny(text, unopened))
      report.error(
        'missing-path',
        place,
        `There are no files at ${folder.nameOf(text)}${atCommit(folder.commitOf?.(text))}. Check the path's spelling and case.`,
      );
}

export function scopeOf(folder: Folder, selection: Selection, report: Report): Scope {
  const roots = rootsOf(folder, selection, report);
  reportMissing(folder, roots, report);
  const sort = () => sortEntries(folder, roots, selection, report);
  const [pattern] = selection.exclude;
  if (!pattern) return sort();
  // A glob becomes a regular expression, which can backtrack for years.
  const scope = withinTime(LIMITS.seconds * 1000, sort);
  if (scope) return scope;
  const message = `Matching these patterns takes more than ${LIMITS.seconds} seconds. Use fewer patterns, and fewer wildcards in each.`;
  throw new OverBudget(pattern.place, message);
}

/** For each entry that could hold manifests and that the settings leave out, by its name: why they do. */
export function omissionsOf(folder: Folder, scope: Scope): (file: string) => string | undefined {
  const covered = new Set(scope.covered);
  const patterns = new Map(
    folder.tree.entries
      .filter((entry) => !covered.has(entry) && (entry.type !== 'file' || isManifestFile(entry.path)))
      .map(({ path }) => [folder.nameOf(path), scope.excluded.get(path)]),
  );
  return (file) => {
    // A link or a submodule in place of its folder may still hold it.
    const name = pathAndFolders(file).find((each) => patterns.has(each));
    if (name === undefined) return undefined;
    const pattern = patterns.get(name);
    return pattern === undefined
      ? `${name} is still there, but its folder is no longer included`
      : `the exclude pattern "${pattern}" in ${SETTINGS_FILE} now matches ${name}`;
  };
}
