import type { TreeEntry } from '../../core/file-tree.ts';
import { Report } from '../diagnostics/report.ts';
import { Budget, OverBudget } from '../source/budget.ts';
import { loadSettings, readFiles, resemblesSettings } from './files.ts';
import { isManifestFile, joinPaths } from './paths.ts';
import type { DialectIndex } from './recognise.ts';
import { scopeOf, type Folder } from './scope.ts';
import { disguiseOf, passedOver } from './unreadable.ts';
import { SETTINGS_FILE } from '../settings.ts';

/** The paths at which a difference between these versions of a folder may change what a merge of them loads. */
async function relevantPaths(ours: DialectIndex, folders: readonly Folder[]): Promise<Set<string>> {
  const report = new Report();
  const all = [];
  for (const folder of folders) all.push(await loadSettings(folder, new Budget(), report));
  // A merge may have any side's includes, and lack any pattern that one side lacks.
  const patterns = all.map(({ exclude }) => new Set(exclude.map(({ text }) => text)));
  const selection = {
    include: all.flatMap(({ include }) => include),
    exclude: all[0]?.exclude.filter(({ text }) => patterns.every((each) => each.has(text))) ?? [],
  };

  const paths = folders.map(({ tree }) => new Set(tree.entries.map(({ path }) => path)));
  const relevant = new Set<string>();
  for (const folder of folders) {
    const scope = scopeOf(folder, selection, report);
    relevant.add(joinPaths(folder.path, SETTINGS_FILE));
    for (const { path, type } of scope.covered)
      if (type !== 'file' || isManifestFile(path) || resemblesSettings(path)) relevant.add(path);
    for (const { path, type } of scope.hidden) if (type === 'submodule') relevant.add(path);

    const moved = passedOver(folder, scope).filter(({ path }) => !paths.every((each) => each.has(path)));
    for await (const source of readFiles(folder, moved, () => undefined))
      if (disguiseOf(ours, source)) relevant.add(source.entry.path);
  }
  return relevant;
}

export async function relevanceOf(
  ours: DialectIndex,
  folders: readonly Folder[],
): Promise<(entry: TreeEntry) => boolean> {
  try {
    const relevant = await relevantPaths(ours, folders);
    return ({ path }) => relevant.has(path);
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
    // What is too much to look at may matter, and the load will tell.
    return () => true;
  }
}
