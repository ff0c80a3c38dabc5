import { isError } from '../core/diagnostic.ts';
import type { FileTree, TreeEntry } from '../core/file-tree.ts';
import type { DesiredState, Inputs } from './index.ts';
import { nodesIn, textIn } from './source/node.ts';
import { fieldAt } from './source/place.ts';

/** Every dialect's way to say what becomes of a removed resource has one of these in it, even with a typo. */
const DELETION_WORDS = /orphan|deletion|lifecycle|managementPolicies|reconcile-policy|detach|observe/i;

/** Whether a tree that does not load may say something about deletion that an earlier, sound one did not. */
export async function mayChangeDeletion(
  sound: Inputs,
  broken: Inputs,
  loaded: DesiredState,
): Promise<boolean> {
  const errors = loaded.diagnostics.filter(isError);
  if (broken.lacksPin || errors.some(({ code }) => code === 'limit')) return true;
  if (saysMore(settingsOf(sound), settingsOf(broken))) return true;
  const suspects = new Set([...loaded.files, ...errors.map(({ file }) => file), ...broken.named]);
  // A file that was there but not read is as good as new.
  const earlier = new Map(sound.entries.map((entry) => [entry.path, entry]));
  for (const entry of broken.tree.entries.filter(({ path }) => suspects.has(path))) {
    const before = earlier.get(entry.path);
    if (before?.digest !== undefined && before.digest === entry.digest) continue;
    if (entry.type !== 'file') return true;
    if (saysMore(await linesOf(sound.tree, before), await linesOf(broken.tree, entry))) return true;
  }
  return false;
}

/** Whether some line about deletion stands more often than it did. */
function saysMore(before: readonly string[], after: readonly string[]): boolean {
  const isAbout = (line: string) => DELETION_WORDS.test(line);
  const spare = new Map<string, number>();
  for (const line of before.filter(isAbout)) spare.set(line, (spare.get(line) ?? 0) + 1);
  for (const line of after.filter(isAbout)) spare.set(line, (spare.get(line) ?? 0) - 1);
  return [...spare.values()].some((count) => count < 0);
}

/** Removing an override brings an inherited value to light, and adds no line to any file. */
const settingsOf = ({ settings }: Inputs) =>
  Array.from(nodesIn(settings.merged), (node) => `${fieldAt(node.place)}: ${textIn(node)}`);

/** The words are ASCII, so dropping zero bytes reads UTF-16 well enough. */
async function linesOf(tree: FileTree, entry: TreeEntry | undefined): Promise<string[]> {
  const [bytes = new Uint8Array()] = entry?.type === 'file' ? await tree.read([entry]) : [];
  return Buffer.from(bytes)
    .toString('latin1')
    .replaceAll('\0', '')
    .split(/[\r\n]+/);
}
