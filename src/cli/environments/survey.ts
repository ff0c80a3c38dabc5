import { posix } from 'node:path';
import { isError } from '../../core/diagnostic.ts';
import type { FileTree } from '../../core/file-tree.ts';
import { resemblesSettings } from '../../manifest/discover/files.ts';
import {
  inputsOf,
  isBelow,
  isIgnoredFolder,
  loadDesiredState,
  selectionOf,
  SETTINGS_FILE,
} from '../../manifest/index.ts';

/** A folder with a trueup.yaml, and what that makes of the tree. All paths are the tree's. */
export interface Candidate {
  readonly path: string;
  /** By `include` or a kustomization, neither of which is inherited. */
  readonly readsOutside: boolean;
  /** It has `extends`, `include` or `kustomize`, which nobody writes in a file that is not meant to count. */
  readonly isDeliberate: boolean;
  readonly extends: (other: Candidate) => boolean;
  /** Whether it takes in the other's folder, at a pin or not. */
  readonly takes: (other: Candidate) => boolean;
  /** Whether it reads this version of a file. */
  readonly reads: (file: string) => boolean;
  readonly pins: (file: string) => boolean;
  readonly excludes: (file: string) => boolean;
}

const settingsOf = ({ path }: Candidate) => posix.join(path, SETTINGS_FILE);

/** The files below a folder that a load of it would look at. */
export const filesBelow = ({ entries }: FileTree, top: string): string[] =>
  entries
    .filter(({ type }) => type === 'file')
    .map(({ path }) => path)
    .filter((file) => !posix.relative(top, file).split('/').slice(0, -1).some(isIgnoredFolder))
    .sort();

export async function candidateAt(tree: FileTree, path: string): Promise<Candidate> {
  // What a folder is does not depend on whether its pins can be had, so the tree stands in for them.
  const inputs = await inputsOf(tree, { path, fetchCommit: () => Promise.resolve(tree) });
  const { pins, settings, folder } = inputs;
  const { covered = [], excluded = new Set<string>() } = selectionOf(inputs) ?? {};
  const [named, inScope] = [new Set(inputs.named), new Set(covered.map((entry) => entry.path))];
  const builds = settings.kustomize !== undefined;
  // Of a folder that a build enters, only what it lists is read.
  const listed = builds ? inputs.named.filter((file) => !settings.extended.includes(file)) : [];
  const roots = [...pins.keys()].filter((root) => !listed.some((file) => isBelow(file, root)));
  const isInRoots = (file: string) => roots.some((root) => isBelow(file, root));
  const isAskedFor = (file: string) => named.has(file) || (inScope.has(file) && isInRoots(file));
  const isPinned = (file: string) => folder.commitOf?.(file) !== undefined;
  return {
    path,
    readsOutside: [...pins.keys(), ...listed].some((each) => !isBelow(each, path)),
    isDeliberate: builds || settings.extended.length + settings.include.length > 0,
    extends: (other) =>
      settings.extended.some((file) => resemblesSettings(file) && posix.dirname(file) === other.path),
    takes: (other) =>
      other.path !== path &&
      (named.has(other.path) || (isInRoots(other.path) && !excluded.has(settingsOf(other)))),
    reads: (file) => isAskedFor(file) && !isPinned(file),
    pins: (file) => isAskedFor(file) && isPinned(file),
    excludes: (file) => excluded.has(file),
  };
}

/** Those of the files that hold manifests, or what was meant to be a manifest. */
export async function manifestsAmong(tree: FileTree, top: string, files: readonly string[]) {
  if (files.length === 0) return [];
  const wanted = new Set(files);
  const entries = tree.entries.filter(({ path }) => wanted.has(path));
  const found = await loadDesiredState({ ...tree, entries }, { path: top });
  const faulty = found.diagnostics.filter(isError).map(({ file }) => file);
  return [...new Set([...found.files, ...faulty])].sort();
}
