import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import type { Report } from '../diagnostics/report.ts';
import { inMebibytes, LIMITS } from '../limits.ts';
import { NO_SETTINGS, readSettings, SETTINGS_FILE, type Settings } from '../settings.ts';
import type { Text } from '../source/node.ts';
import { parseFile, type ParsedFile } from '../source/parse.ts';
import { SourceFile, startOf, type Place } from '../source/place.ts';

/** The folder of a tree that is being loaded. */
export interface Folder {
  readonly tree: FileTree;
  /** Normalised: `.` for the root, and no slash at the end. */
  readonly path: string;
  /** What diagnostics call the file at a path of the tree. */
  readonly nameOf: (path: string) => string;
}

export const isManifestFile = (path: string): boolean => /\.(ya?ml|json)$/i.test(path);

export const isIgnoredFolder = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

export const joinPaths = (...paths: readonly string[]): string =>
  posix.join(...paths.map((path) => path.replaceAll('\\', '/'))).replace(/(?<=.)\/$/, '');

export const leavesTree = (path: string): boolean => /^(\.\.(\/|$)|\/|[a-z]:)/i.test(path);

export const isInFolder = (path: string, folder: string): boolean =>
  folder === '.' || path === folder || path.startsWith(`${folder}/`);

const placeOf = (folder: Folder, path: string): Place => startOf(new SourceFile(folder.nameOf(path)));

export async function loadSettings(folder: Folder, report: Report): Promise<Settings> {
  const path = joinPaths(folder.path, SETTINGS_FILE);
  const entries = folder.tree.entries.filter((entry) => entry.path === path && entry.type === 'file');
  const [parsed] = await readFiles(folder, entries, report);
  return parsed ? readSettings(parsed, report) : NO_SETTINGS;
}

/** The folder itself, then those that it includes, each with the line that asks for it. */
export function rootsOf(folder: Folder, { include }: Settings, report: Report): Text[] {
  const included = include.map(({ text, place }) => ({
    text: leavesTree(text) && !text.startsWith('..') ? text : joinPaths(folder.path, text),
    place,
  }));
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

function excluderOf({ exclude }: Settings, report: Report): (path: string) => boolean {
  const matchers = exclude.flatMap(({ text, place }) => {
    const glob = joinPaths(text).replace(/^\//, '');
    try {
      return [picomatch([glob, `${glob}/**`], { dot: true, nonegate: true })];
    } catch {
      report.error('bad-value', place, 'This is no glob pattern. Write one such as "**/fixtures/**".');
      return [];
    }
  });
  return (path) => matchers.some((matches) => matches(path));
}

/** Every entry that the folder and its includes cover, in path order. */
function entriesInScope(folder: Folder, settings: Settings, report: Report): TreeEntry[] {
  const isExcluded = excluderOf(settings, report);
  const chosen = new Set<TreeEntry>();
  for (const { text: root, place } of rootsOf(folder, settings, report)) {
    const inside = folder.tree.entries.filter(
      ({ path, type }) => isInFolder(path, root) || (type === 'symlink' && isInFolder(root, path)),
    );
    if (inside.length === 0 && root !== '.')
      report.error(
        'missing-path',
        place,
        `There are no files at ${folder.nameOf(root)}. Check the path's spelling and case.`,
      );
    for (const entry of inside) {
      const fromRoot = root === '.' ? entry.path : entry.path.slice(root.length + 1);
      const folders = fromRoot
        .split('/')
        .slice(0, entry.type === 'file' || isManifestFile(fromRoot) ? -1 : undefined);
      if (folders.some(isIgnoredFolder)) continue;
      const fromFolder =
        root === folder.path ? fromRoot : posix.relative(`/${folder.path}`, `/${entry.path}`);
      if (!isExcluded(fromRoot) && !isExcluded(fromFolder)) chosen.add(entry);
    }
  }
  return [...chosen].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A link is never followed, so one that could lead to manifests must not pass in silence. */
async function refuseLinks(folder: Folder, links: readonly TreeEntry[], report: Report): Promise<void> {
  if (links.length === 0) return;
  const targets = await folder.tree.read(links);
  const files = new Set(folder.tree.entries.filter(({ type }) => type === 'file').map(({ path }) => path));
  for (const [position, { path }] of links.entries()) {
    const target = joinPaths(posix.dirname(path), new TextDecoder().decode(targets[position]));
    if (files.has(target) && !isManifestFile(path)) continue;
    const message = `Symbolic links are not followed. Replace it with the file, name the folder under include in ${SETTINGS_FILE}, or exclude it.`;
    report.error('symlink', placeOf(folder, path), message);
  }
}

/** Whether this is a trueup.yaml, the one in force or another. */
function isSettings(folder: Folder, path: string, report: Report): boolean {
  if (!/^trueup\.(ya?ml|json)$/i.test(posix.basename(path))) return false;
  const place = placeOf(folder, path);
  if (posix.dirname(path) !== folder.path)
    report.warn(
      'no-effect',
      place,
      `Only the ${SETTINGS_FILE} at the top of the path counts. Move these settings there, or exclude this file.`,
    );
  else if (posix.basename(path) !== SETTINGS_FILE)
    report.error('near-miss', place, `Settings are read from ${SETTINGS_FILE} alone. Rename this file.`);
  return true;
}

export async function selectFiles(folder: Folder, settings: Settings, report: Report): Promise<TreeEntry[]> {
  const entries = entriesInScope(folder, settings, report);
  await refuseLinks(
    folder,
    entries.filter(({ type }) => type === 'symlink'),
    report,
  );
  for (const { path } of entries.filter(({ type }) => type === 'submodule'))
    report.warn(
      'submodule',
      placeOf(folder, path),
      'Submodules are not read. Copy any manifests into this repository, or exclude it.',
    );
  return entries.filter(
    ({ path, type }) => type === 'file' && isManifestFile(path) && !isSettings(folder, path, report),
  );
}

const NARROW = `Narrow the path, or list what holds no manifests under exclude in ${SETTINGS_FILE}.`;

/** Refuses by a known size before reading, and otherwise before parsing. */
export async function readFiles(
  folder: Folder,
  entries: readonly TreeEntry[],
  report: Report,
): Promise<ParsedFile[]> {
  const tooMuch = (what: string) => {
    report.error(
      'limit',
      placeOf(folder, folder.path),
      `There are more than ${what} of YAML and JSON. ${NARROW}`,
    );
    return [];
  };
  const fits = ({ path }: TreeEntry, size = 0) => {
    const message = `This file is larger than ${inMebibytes(LIMITS.fileBytes)}. Split it, or list it under exclude in ${SETTINGS_FILE}.`;
    if (size > LIMITS.fileBytes) report.error('limit', placeOf(folder, path), message);
    return size <= LIMITS.fileBytes;
  };
  if (entries.length > LIMITS.files) return tooMuch(`${LIMITS.files} files`);
  const wanted = entries.filter((entry) => fits(entry, entry.size));
  const total = (sizes: readonly number[]) => sizes.reduce((sum, size) => sum + size, 0);
  if (total(wanted.map(({ size = 0 }) => size)) > LIMITS.totalBytes)
    return tooMuch(inMebibytes(LIMITS.totalBytes));

  const contents = wanted.length > 0 ? await folder.tree.read(wanted) : [];
  if (total(contents.map(({ length }) => length)) > LIMITS.totalBytes)
    return tooMuch(inMebibytes(LIMITS.totalBytes));
  return wanted.flatMap((entry, position) => {
    const bytes = contents[position];
    return bytes && fits(entry, bytes.length) ? [parseFile(folder.nameOf(entry.path), bytes)] : [];
  });
}
