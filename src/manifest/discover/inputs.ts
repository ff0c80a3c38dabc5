import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import { Report } from '../diagnostics/report.ts';
import { plainFilesOf } from '../kustomize/divide.ts';
import { pathsOfKustomization } from '../kustomize/index.ts';
import { NO_SETTINGS, SETTINGS_FILE } from '../settings.ts';
import { Budget, unlessOverBudget } from '../source/budget.ts';
import { openFolder, type Opened } from './open.ts';
import { isManifestFile, joinPaths } from './paths.ts';
import type { Folder } from './scope.ts';

/** What a load depends on, as far as that is known without reading a manifest. */
export interface Inputs extends Opened {
  readonly tree: FileTree;
  /** What `extends` and kustomizations name, and trueup.yaml itself. They need not exist. */
  readonly named: readonly string[];
  /** The entries that may be read. Two trees in which these are alike declare the same. */
  readonly entries: readonly TreeEntry[];
}

export async function inputsIn(given: Folder): Promise<Inputs> {
  const opened: Opened = (await openFolder(given, new Budget(), new Report()).catch(unlessOverBudget)) ?? {
    folder: given,
    pins: new Map([[given.path, undefined]]),
    settings: NO_SETTINGS,
  };
  const { folder, pins, settings } = opened;
  const built = settings.kustomize ? await pathsOfKustomization(folder, settings) : [];
  const named = [joinPaths(folder.path, SETTINGS_FILE), ...settings.extended, ...built];

  const isNamed = new Set(named);
  const isPlain = plainFilesOf(pins.keys(), built);
  const isRead = (path: string) => isNamed.has(path) || (isManifestFile(path) && isPlain(path));
  const entries = folder.tree.entries.filter(({ path, type }) => type !== 'file' || isRead(path));
  return { ...opened, tree: folder.tree, named, entries };
}
