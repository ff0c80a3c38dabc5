import { posix } from 'node:path';
import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import type { Report } from '../diagnostics/report.ts';
import { inFigures, inMebibytes, LIMITS } from '../limits.ts';
import { SETTINGS_FILE } from '../settings.ts';
import { OverBudget } from '../source/budget.ts';
import { decode, type Decoded } from '../source/decode.ts';
import { isManifestFile, joinPaths } from './paths.ts';
import { placeOf, type Folder, type Scope } from './scope.ts';

const NARROW = `Narrow the path, or list what holds no manifests under exclude in ${SETTINGS_FILE}.`;
const BATCH_BYTES = 8 * 1024 * 1024;

/** A few megabytes at a time, so that what the caller drops is never held all at once. */
async function* contentsOf(
  tree: FileTree,
  entries: readonly TreeEntry[],
): AsyncGenerator<[TreeEntry, Uint8Array]> {
  for (let done = 0; done < entries.length;) {
    let [end, bytes] = [done, 0];
    while (end < entries.length && bytes <= BATCH_BYTES) bytes += entries[end++]?.size ?? 0;
    const batch = entries.slice(done, end);
    const contents = await tree.read(batch, BATCH_BYTES);
    if (contents.length === 0) throw new Error('The source gave no content for files that it lists.');
    for (const [position, entry] of batch.entries()) {
      const content = contents[position];
      if (content) yield [entry, content];
    }
    done += contents.length;
  }
}

/** Refuses by a known size before reading, and otherwise as soon as the size is seen. */
export async function* readFiles(
  folder: Folder,
  entries: readonly TreeEntry[],
  onTooLarge: (entry: TreeEntry) => void,
): AsyncGenerator<Decoded & { readonly entry: TreeEntry; readonly size: number }> {
  const tooMuch = (what: string) =>
    new OverBudget(placeOf(folder, folder.path), `There are more than ${what} to read. ${NARROW}`);
  const fits = (entry: TreeEntry, size = 0) => {
    if (size > LIMITS.fileBytes) onTooLarge(entry);
    return size <= LIMITS.fileBytes;
  };
  if (entries.length > LIMITS.files) throw tooMuch(`${inFigures(LIMITS.files)} files`);
  const wanted = entries.filter((entry) => fits(entry, entry.size));
  if (wanted.reduce((sum, { size = 0 }) => sum + size, 0) > LIMITS.totalBytes)
    throw tooMuch(inMebibytes(LIMITS.totalBytes));

  let total = 0;
  for await (const [entry, bytes] of contentsOf(folder.tree, wanted)) {
    const [{ path }, size] = [entry, bytes.length];
    const isFit = fits(entry, size);
    if ((total += size) > LIMITS.totalBytes) throw tooMuch(inMebibytes(LIMITS.totalBytes));
    if (isFit) yield { entry, size, ...decode(folder.nameOf(path), bytes, folder.commitOf?.(path)) };
  }
}

/** For files that have to be read, so that one which is too large is an error. */
export function readRequired(
  folder: Folder,
  entries: readonly TreeEntry[],
  report: Report,
): ReturnType<typeof readFiles> {
  const message = `This file is larger than ${inMebibytes(LIMITS.fileBytes)}. Split it, or list it under exclude in ${SETTINGS_FILE}.`;
  return readFiles(folder, entries, ({ path }) => report.error('limit', placeOf(folder, path), message));
}

/** A link is never followed, so one that could lead to manifests must not pass in silence. */
async function refuseLinks(folder: Folder, scope: Scope, report: Report): Promise<void> {
  const links = scope.covered.filter(({ type }) => type === 'symlink');
  if (links.length === 0) return;
  const files = new Set(folder.tree.entries.filter(({ type }) => type === 'file').map(({ path }) => path));
  for await (const { entry, file } of readRequired(folder, links, report)) {
    const { path } = entry;
    const leadsToFile = files.has(joinPaths(posix.dirname(path), file.text));
    if (leadsToFile && !isManifestFile(path) && !scope.required.has(path)) continue;
    const message = `Symbolic links are not followed. Replace it with the file, name the folder under include in ${SETTINGS_FILE}, or exclude it.`;
    report.error('symlink', placeOf(folder, path), message);
  }
}

/** Also `trueup.yam`: without its settings, every manifest could mean something else. */
export const resemblesSettings = (path: string): boolean => /(^|\/)trueup\.(y[aml]{1,3}|json)$/i.test(path);

function checkSettingsFile(folder: Folder, path: string, report: Report): void {
  const place = placeOf(folder, path);
  if (posix.dirname(path) !== folder.path)
    report.warn(
      'no-effect',
      place,
      `Only the ${SETTINGS_FILE} at the top of the path counts. Name this one under extends there, move these settings there, or exclude this file.`,
    );
  else if (posix.basename(path) !== SETTINGS_FILE)
    report.error('near-miss', place, `Settings are read from ${SETTINGS_FILE} alone. Rename this file.`);
}

/** The files that may hold manifests. */
export async function selectFiles(folder: Folder, scope: Scope, report: Report): Promise<TreeEntry[]> {
  await refuseLinks(folder, scope, report);
  const message = 'This is a submodule, which is not read. Copy its manifests into this repository.';
  for (const { path, type } of scope.covered)
    if (type === 'submodule' && scope.required.has(path))
      report.error('submodule', placeOf(folder, path), message);
  const files = scope.covered.filter(({ type }) => type === 'file');
  for (const { path } of files) if (resemblesSettings(path)) checkSettingsFile(folder, path, report);
  return files.filter(({ path }) => isManifestFile(path) && !resemblesSettings(path));
}
