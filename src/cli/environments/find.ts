import { posix } from 'node:path';
import { resemblesSettings } from '../../manifest/discover/files.ts';
import { isBelow, isManifestFile, SETTINGS_FILE } from '../../manifest/index.ts';
import { treeBelow } from '../load-folder.ts';
import { candidateAt, filesBelow, manifestsAmong, type Candidate } from './survey.ts';

/** A folder that holds several deployments. All paths are from that folder. */
export interface Layout {
  readonly environments: readonly string[];
  /** The other folders with a trueup.yaml, each with the environments that use it. */
  readonly shared: readonly { readonly path: string; readonly usedBy: readonly string[] }[];
  /** Manifests that no environment reads. One that is pinned is read, but as it was at some commit. */
  readonly unread: readonly { readonly file: string; readonly isPinned: boolean }[];
  /** Without that, these could be the folders of one deployment, with stray settings. */
  readonly isDeliberate: boolean;
  /** For an environment that may have been meant as a base: why it is none, and how to make it one. */
  readonly hints: ReadonlyMap<string, string>;
}

/**
 * Nothing if the folder is one deployment. That is told from the settings and from where files lie,
 * and never from whether manifests are valid, so that a mistake in one cannot take it out of the check.
 */
export async function findEnvironments(dir: string): Promise<Layout | undefined> {
  const { tree, path: top } = await treeBelow(dir);
  const nameOf = (path: string) => posix.relative(top, path) || '.';
  const found = filesBelow(tree, top);
  // A misspelt trueup.yaml counts, so that loading its folder tells of it.
  const folders = new Set(found.filter(resemblesSettings).map((file) => posix.dirname(file)));
  if ([...folders].every((path) => path === top)) return undefined;

  const all: Candidate[] = [];
  for (const path of folders) all.push(await candidateAt(tree, path));
  const isDeliberate = all.some((one) => one.path !== top && one.isDeliberate);
  if (folders.has(top) && !isDeliberate) return undefined;

  const files = found.filter((file) => isManifestFile(file) && !resemblesSettings(file));
  const environments: Candidate[] = [];
  const hints = new Map<string, string>();
  const add = (one: Candidate, hint?: string) => {
    environments.push(one);
    if (hint) hints.set(nameOf(one.path), `If that is only a base, ${hint}.`);
  };
  for (const one of all) {
    const heirs = all.filter((other) => other.extends(one) && !one.extends(other));
    if (heirs.length === 0) {
      const isIncluded = all.some((other) => other.takes(one));
      add(one, isIncluded ? `name its ${SETTINGS_FILE} under extends, or remove that file` : undefined);
    } else if (one.readsOutside) {
      add(one, 'let it read no folder outside its own');
    } else {
      const others = [...heirs, ...all.filter((other) => other !== one && isBelow(other.path, one.path))];
      const isOwn = (file: string) =>
        one.reads(file) && !others.some((each) => each.reads(file) || each.pins(file) || each.excludes(file));
      const [own] = await manifestsAmong(tree, top, files.filter(isOwn));
      if (own) add(one, `include ${nameOf(own)} in a folder that extends it, or exclude that file`);
    }
  }

  const isUnread = (file: string) =>
    !environments.some((one) => one.reads(file)) && !all.some((one) => one.excludes(file));
  const namesOf = (some: readonly Candidate[]) => some.map(({ path }) => nameOf(path));
  return {
    environments: namesOf(environments),
    shared: all
      .filter((one) => !environments.includes(one))
      .map((one) => ({
        path: nameOf(one.path),
        usedBy: namesOf(environments.filter((other) => other.takes(one) || other.extends(one))),
      })),
    unread: (await manifestsAmong(tree, top, files.filter(isUnread))).map((file) => ({
      file: nameOf(file),
      isPinned: environments.some((one) => one.pins(file)),
    })),
    isDeliberate,
    hints,
  };
}
