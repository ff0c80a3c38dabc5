import { posix } from 'node:path';
import { isManifestFile, SETTINGS_FILE } from '../../manifest/index.ts';
import { treeBelow } from '../load-folder.ts';
import { candidateAt, filesBelow, isWithin, manifestsAmong, type Candidate } from './survey.ts';

/** A folder that holds several deployments. All paths are from that folder. */
export interface Layout {
  readonly environments: readonly string[];
  /** The other folders with a trueup.yaml, each with the environments that use it. */
  readonly shared: readonly { readonly path: string; readonly usedBy: readonly string[] }[];
  /** Manifests that no environment reads. One that is pinned is read, but as it was at some commit. */
  readonly unread: readonly { readonly file: string; readonly isPinned: boolean }[];
}

const isSettings = (file: string) => posix.basename(file) === SETTINGS_FILE;

/**
 * Nothing if the folder is one deployment. That is told from the settings and from where files lie,
 * and never from whether manifests are valid, so that a mistake in one cannot take it out of the check.
 * `isKnown` is for a folder that held environments before.
 */
export async function findEnvironments(dir: string, isKnown = false): Promise<Layout | undefined> {
  const { tree, path: top } = await treeBelow(dir);
  const files = filesBelow(tree, top).filter(isManifestFile);
  const folders = files.filter(isSettings).map((file) => posix.dirname(file));
  if (folders.every((path) => path === top)) return undefined;

  const all: Candidate[] = [];
  for (const path of folders) all.push(await candidateAt(tree, path));
  const isExtended = (one: Candidate) => all.some((other) => other.extends(one));
  const root = all.find(({ path }) => path === top);
  if (root && !isExtended(root)) return undefined;

  // Settings above the folders that extend them would take those in, if they were a deployment's.
  const parents = new Set(
    all.filter((one) => all.some((other) => isBelow(other, one) && other.extends(one) && one.takes(other))),
  );
  const uses = (user: Candidate, used: Candidate) =>
    user.takes(used) && !(parents.has(user) && isBelow(used, user));
  const free = all.filter((one) => !all.some((other) => uses(other, one) && !uses(one, other)));
  const certain = free.filter(
    (one) => !isExtended(one) || (!parents.has(one) && (one.includes || one.builds)),
  );

  const isLeftBy = (readers: readonly Candidate[]) => (file: string) =>
    !root?.excludes(file) && !readers.some((one) => one.reads(file) || one.excludes(file));
  const left = await manifestsAmong(
    tree,
    top,
    files.filter((file) => !isSettings(file)).filter(isLeftBy(certain)),
  );
  // One that is only extended is an environment too if it has manifests, as dev is when staging extends it.
  const owns = (one: Candidate, file: string) =>
    !certain.some((other) => other.pins(file)) &&
    (parents.has(one) ? posix.dirname(file) === one.path : isWithin(file, one.path));
  const environments = free.filter((one) => certain.includes(one) || left.some((file) => owns(one, file)));
  const unread = left.filter(isLeftBy(environments));

  // A deployment needs no trueup.yaml, and may hold stray ones. Any one of these signs could be chance.
  const signs = [environments.length > 1, environments.some((one) => one.includes), unread.length === 0];
  const isSure = isKnown || all.some((one) => one.isDeliberate) || signs.filter(Boolean).length > 1;
  if (!isSure || environments.length === 0) return undefined;

  const nameOf = (path: string) => posix.relative(top, path) || '.';
  const namesOf = (some: readonly Candidate[]) => some.map(({ path }) => nameOf(path));
  return {
    environments: namesOf(environments),
    shared: all
      .filter((one) => !environments.includes(one))
      .map((one) => ({
        path: nameOf(one.path),
        usedBy: namesOf(environments.filter((other) => other.takes(one) || other.extends(one))),
      })),
    unread: unread.map((file) => ({
      file: nameOf(file),
      isPinned: environments.some((one) => one.pins(file)),
    })),
  };
}

const isBelow = (inner: Candidate, outer: Candidate) => inner !== outer && isWithin(inner.path, outer.path);
