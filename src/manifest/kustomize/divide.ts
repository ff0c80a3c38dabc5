import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { Report } from '../diagnostics/report.ts';
import type { Skipped } from '../discover/collect.ts';
import { resemblesSettings } from '../discover/files.ts';
import { isManifestFile, pathAndFolders } from '../discover/paths.ts';
import { omissionsOf, placeOf, rootsOf, scopeOf, type Folder, type Scope } from '../discover/scope.ts';
import type { Settings } from '../settings.ts';
import type { Sources } from './sources.ts';

interface Division {
  /** What is read as plain files. */
  readonly scope: Scope;
  /** Whether `exclude` leaves out a file, or all of a folder. */
  readonly isExcluded: (path: string) => boolean;
  readonly skipped: Skipped[];
  readonly whyNotRead: (file: string) => string | undefined;
}

/** The patterns hold in each folder that the build enters, as they do in an included one. */
function exclusionsOf(folder: Folder, settings: Settings, sources: Sources): Scope {
  const entered = Array.from(sources.kustomizations.keys(), (path) => ({
    text: posix.relative(`/${folder.path}`, `/${path}`) || '.',
    place: placeOf(folder, path),
  }));
  const include = settings.exclude.length > 0 ? [...settings.include, ...entered] : [];
  return scopeOf(folder, { ...settings, include }, new Report());
}

/** The path, and each included folder that the build enters, is left to the build. Other included folders are not. */
export function divide(folder: Folder, settings: Settings, whole: Scope, sources: Sources): Division {
  const entered = new Set([folder.path, ...sources.asked].flatMap(pathAndFolders));
  const roots = rootsOf(folder, settings, new Report()).map(({ text }) => text);
  const plain = new Set(roots.filter((root) => !entered.has(root)));
  const isPlain = ({ path, type }: TreeEntry) =>
    pathAndFolders(path).some((each) => plain.has(each)) ||
    // These are never read, but `selectFiles` has something to say about them.
    (type === 'file'
      ? resemblesSettings(path) && posix.dirname(path) === folder.path
      : whole.required.has(path));

  const { covered, hidden, excluded } = exclusionsOf(folder, settings, sources);
  const kept = new Set([...covered, ...hidden].flatMap(({ path }) => pathAndFolders(path)));
  const dropped = new Set([...excluded.keys()].flatMap(pathAndFolders));
  const scope = {
    ...whole,
    covered: whole.covered.filter(isPlain),
    hidden: whole.hidden.filter(isPlain),
    excluded,
  };
  const isUnlisted = (entry: TreeEntry) =>
    !sources.asked.has(entry.path) && !excluded.has(entry.path) && !isPlain(entry);
  const namesOf = (entries: readonly TreeEntry[]) => entries.map(({ path }) => folder.nameOf(path));

  const unlisted = new Set(namesOf(folder.tree.entries.filter(isUnlisted)));
  const listed = new Set([...sources.asked].filter((path) => !excluded.has(path)).map(folder.nameOf));
  const whyLeftOut = omissionsOf(folder, scope);
  return {
    scope,
    isExcluded: (path) => dropped.has(path) && !kept.has(path),
    skipped: namesOf(whole.covered.filter((entry) => isUnlisted(entry) && isManifestFile(entry.path))).map(
      (file) => ({
        file,
        reason: 'no kustomization lists it',
      }),
    ),
    // A line of `resources` is as easily lost in a merge as one of `include`, so it meets the same guard.
    whyNotRead: (file) => {
      if (unlisted.has(file)) return `${file} is still there, but no kustomization lists it`;
      return listed.has(file) ? undefined : whyLeftOut(file);
    },
  };
}
