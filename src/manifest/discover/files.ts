import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import type { Report } from '../diagnostics/report.ts';
import { inMebibytes, LIMITS } from '../limits.ts';
import { NO_SETTINGS, readSettings, SETTINGS_FILE, type Settings } from '../settings.ts';
import { parseFile, type ParsedFile } from '../source/parse.ts';
import { isManifestFile, joinPaths } from './paths.ts';
import { placeOf, type Folder, type Scope } from './scope.ts';

export async function loadSettings(folder: Folder, report: Report): Promise<Settings> {
  const path = joinPaths(folder.path, SETTINGS_FILE);
  const entries = folder.tree.entries.filter((entry) => entry.path === path && entry.type === 'file');
  const [parsed] = await readFiles(folder, entries, report);
  return parsed ? readSettings(parsed, report) : NO_SETTINGS;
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

export async function selectFiles(folder: Folder, scope: Scope, report: Report): Promise<TreeEntry[]> {
  const entries = scope.covered;
  await refuseLinks(
    folder,
    entries.filter(({ type }) => type === 'symlink'),
    report,
  );
  for (const { path } of entries.filter(({ type }) => type === 'submodule'))
    report.add({
      severity: scope.required.has(path) ? 'error' : 'warning',
      code: 'submodule',
      place: placeOf(folder, path),
      message: 'Submodules are not read. Copy any manifests into this repository, or exclude it.',
    });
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
