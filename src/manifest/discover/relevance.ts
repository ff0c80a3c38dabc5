import type { TreeEntry } from '../../core/file-tree.ts';
import { Report } from '../diagnostics/report.ts';
import { unlessOverBudget } from '../source/budget.ts';
import { readFiles, resemblesSettings } from './files.ts';
import { inputsIn } from './inputs.ts';
import { isManifestFile, pathAndFolders } from './paths.ts';
import { pinOf } from './pins.ts';
import type { DialectIndex } from './recognise.ts';
import { scopeOf, type Folder } from './scope.ts';
import { disguiseOf, passedOver } from './unreadable.ts';

/** The paths at which a difference between these versions of a folder may change what a merge of them loads. */
async function relevantPaths(ours: DialectIndex, folders: readonly Folder[]): Promise<Set<string>> {
  const report = new Report();
  const sides = [];
  for (const folder of folders) sides.push(await inputsIn(folder));
  const all = sides.map(({ settings }) => settings);
  // A merge may have any side's includes, and lack any pattern that one side lacks.
  const patterns = all.map(({ exclude }) => new Set(exclude.map(({ text }) => text)));
  const selection = {
    include: all.flatMap(({ include }) => include),
    exclude: all[0]?.exclude.filter(({ text }) => patterns.every((each) => each.has(text))) ?? [],
  };

  const paths = folders.map(({ tree }) => new Set(tree.entries.map(({ path }) => path)));
  // A link may take the place of a folder on the way to a file.
  const relevant = new Set(sides.flatMap(({ named }) => named.flatMap(pathAndFolders)));
  for (const folder of folders) {
    const scope = scopeOf(folder, selection, report);
    for (const { path, type } of scope.covered)
      if (type !== 'file' || isManifestFile(path) || resemblesSettings(path)) relevant.add(path);
    for (const { path, type } of scope.hidden) if (type === 'submodule') relevant.add(path);

    const moved = passedOver(folder, scope).filter(({ path }) => !paths.every((each) => each.has(path)));
    for await (const source of readFiles(folder, moved, () => undefined))
      if (disguiseOf(ours, source)) relevant.add(source.entry.path);
  }

  // A merge is sure to pin a folder only if every side does.
  const pins = new Map<string, string | undefined>();
  for (const [root] of sides.flatMap((side) => [...side.pins]))
    pins.set(root, sides.every((side) => pinOf(side.pins, root)) ? 'pinned' : undefined);
  return new Set([...relevant].filter((path) => !pinOf(pins, path)));
}

export async function relevanceOf(
  ours: DialectIndex,
  folders: readonly Folder[],
): Promise<(entry: TreeEntry) => boolean> {
  // What is too much to look at may matter.
  const relevant = await relevantPaths(ours, folders).catch(unlessOverBudget);
  return ({ path }) => relevant?.has(path) ?? true;
}
