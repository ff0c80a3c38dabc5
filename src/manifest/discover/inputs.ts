import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import { Report } from '../diagnostics/report.ts';
import { pathsOfKustomization } from '../kustomize/index.ts';
import { NO_SETTINGS, SETTINGS_FILE } from '../settings.ts';
import { Budget, OverBudget } from '../source/budget.ts';
import { openFolder, type Opened } from './open.ts';
import { isManifestFile, joinPaths, pathAndFolders } from './paths.ts';
import type { Folder } from './scope.ts';

/** What a load depends on, as far as that is known without reading a manifest. */
export interface Inputs extends Opened {
  readonly tree: FileTree;
  /** What `extends` and kustomizations name, and trueup.yaml itself. They need not exist. */
  readonly named: readonly string[];
  /** The entries that may be read. Two trees in which these are alike declare the same. */
  readonly entries: readonly TreeEntry[];
}

/** Nothing, if the work is too much. The load will tell. */
export function unlessOverBudget(error: unknown): undefined {
  if (!(error instanceof OverBudget)) throw error;
}

export async function inputsIn(given: Folder): Promise<Inputs> {
  const opened: Opened = (await openFolder(given, new Budget(), new Report()).catch(unlessOverBudget)) ?? {
    folder: given,
    pins: new Map([[given.path, undefined]]),
    settings: NO_SETTINGS,
  };
  const { folder, pins, settings } = opened;
  const built = settings.kustomize ? await pathsOfKustomization(folder) : [];
  const named = [joinPaths(folder.path, SETTINGS_FILE), ...settings.extended, ...built];

  const isNamed = new Set(named);
  const isRead = (path: string) =>
    isNamed.has(path) || (isManifestFile(path) && pathAndFolders(path).some((each) => pins.has(each)));
  const entries = folder.tree.entries.filter(({ path, type }) => type !== 'file' || isRead(path));
  return { ...opened, tree: folder.tree, named, entries };
}
