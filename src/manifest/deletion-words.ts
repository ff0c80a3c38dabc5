import { isError } from '../core/diagnostic.ts';
import type { FileTree, TreeEntry } from '../core/file-tree.ts';
import { isManifestFile } from './discover/paths.ts';
import type { DesiredState } from './index.ts';

/** Every dialect's way to say what becomes of a removed resource has one of these in it, even with a typo. */
const DELETION_WORDS = /orphan|deletion|lifecycle|managementPolicies|reconcile-policy|detach|observe/i;

/** Whether a tree that does not load may say something about deletion that an earlier, sound one did not. */
export async function mayChangeDeletion(
  sound: FileTree,
  broken: FileTree,
  loaded: DesiredState,
): Promise<boolean> {
  const errors = loaded.diagnostics.filter(isError);
  if (errors.some(({ code }) => code === 'limit')) return true;
  const suspects = new Set([...loaded.files, ...errors.map(({ file }) => file)]);
  // A Kustomize build that fails gives nothing, and any file may have been one of its patches.
  if (loaded.files.length === 0)
    for (const { path } of broken.entries) if (isManifestFile(path)) suspects.add(path);
  const earlier = new Map(sound.entries.map((entry) => [entry.path, entry]));
  const isSettings = (path: string) => /(^|\/)trueup\.yaml$/.test(path);
  for (const entry of broken.entries.filter(({ path }) => suspects.has(path) || isSettings(path))) {
    const before = earlier.get(entry.path);
    if (before?.digest !== undefined && before.digest === entry.digest) continue;
    if (entry.type !== 'file') return true;
    const [was, is] = [await linesAboutDeletion(sound, before), await linesAboutDeletion(broken, entry)];
    if ([...is].some(([line, count]) => count > (was.get(line) ?? 0))) return true;
  }
  return false;
}

/** How often each stands in the file. The words are ASCII, so dropping zero bytes reads UTF-16 well enough. */
async function linesAboutDeletion(
  tree: FileTree,
  entry: TreeEntry | undefined,
): Promise<Map<string, number>> {
  const [bytes = new Uint8Array()] = entry?.type === 'file' ? await tree.read([entry]) : [];
  const counts = new Map<string, number>();
  for (const line of Buffer.from(bytes)
    .toString('latin1')
    .replaceAll('\0', '')
    .split(/[\r\n]+/))
    if (DELETION_WORDS.test(line)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
