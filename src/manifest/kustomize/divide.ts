import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { Report, type Fault } from '../diagnostics/report.ts';
import type { Skipped } from '../discover/collect.ts';
import { resemblesSettings } from '../discover/files.ts';
import { isBelowAny, isManifestFile, pathAndFolders } from '../discover/paths.ts';
import { omissionsOf, placeOf, rootsOf, type Folder, type Scope } from '../discover/scope.ts';
import { isKustomizationFile } from '../discover/skim.ts';
import type { Settings } from '../settings.ts';
import type { Sources } from './sources.ts';

interface Division {
  /** What is read as plain files. */
  readonly scope: Scope;
  /** Whether `exclude` leaves out a file, or all of a folder. */
  readonly isExcluded: (path: string) => boolean;
  readonly skipped: Skipped[];
  /** About included folders that were written for a build, and would be read without one. */
  readonly unbuilt: Fault[];
  readonly whyNotRead: (file: string) => string | undefined;
}

/** Tells what lies in a root that is read as plain files: one in which the build asks for nothing. */
export function plainFilesOf(roots: Iterable<string>, asked: Iterable<string>): (path: string) => boolean {
  const entered = new Set([...asked].flatMap(pathAndFolders));
  const plain = new Set([...roots].filter((root) => !entered.has(root)));
  return (path) => isBelowAny(path, plain);
}

/** The path, and each included folder that the build enters, is left to the build. Other included folders are not. */
export function divide(folder: Folder, settings: Settings, whole: Scope, sources: Sources): Division {
  const roots = new Map(rootsOf(folder, settings, new Report()).map(({ text, place }) => [text, place]));
  const isInPlainRoot = plainFilesOf(roots.keys(), sources.asked);
  const isPlain = ({ path, type }: TreeEntry) =>
    isInPlainRoot(path) ||
    // These are never read, but `selectFiles` has something to say about them.
    (type === 'file'
      ? resemblesSettings(path) && posix.dirname(path) === folder.path
      : whole.required.has(path));

  const reached = [...sources.kustomizations.keys(), ...sources.excludedFolders];
  const excluded = sources.excludedAmong(folder.tree.entries, reached);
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
    isExcluded: (path) => excluded.has(path) || sources.excludedFolders.has(path),
    unbuilt: scope.covered
      .filter(({ path }) => isKustomizationFile(path))
      .map(({ path }) => ({
        code: 'kustomize-unlisted',
        place:
          pathAndFolders(path)
            .map((each) => roots.get(each))
            .find(Boolean) ?? placeOf(folder, path),
        message: `The build does not reach ${folder.nameOf(path)}, so all the files beside it would be applied as they stand. List its folder under resources in a kustomization, or remove this include. If plain files are meant, list that file under exclude.`,
      })),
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
