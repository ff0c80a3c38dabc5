import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import type { FileTree, TreeEntry } from '../../core/file-tree.ts';
import { idKey, nameOf } from '../../core/id.ts';
import { memoize } from '../../core/memoize.ts';
import type { Resource } from '../../core/resource.ts';
import {
  foldersToRead,
  isManifestFile,
  loadDesiredState,
  SETTINGS_FILE,
  type DesiredState,
  type LoadOptions,
} from '../../manifest/index.ts';
import { joinPaths } from '../../manifest/discover/paths.ts';
import { digestOf } from '../digest.ts';
import { MissingObjectError, type History, type Revision, type Source } from '../ports/source.ts';

export interface Removal {
  /** What the last version of the manifest said. Absent where that cannot be known. */
  readonly deletion?: 'delete' | 'orphan';
  /** Completes "It needs approval because …". */
  readonly approvalNeeded?: string;
}

interface Loaded {
  readonly revision: Revision;
  readonly desired: DesiredState;
}

/** Each is one more download, made only when the last was too shallow. The first comes with the tip. */
const DEPTHS = [1, 4, 16, 100];
const MOST_COMMITS = 200;
const MOST_LOADS = 32;

const SETTING_CHANGED = "the deployment's path or subscription setting changed";

/** History does not tell. The message is the reason for an approval. */
class Unknown extends Error {}

const short = (commit: string) => commit.slice(0, 7);

/** Asks history about the resources that `from` declared and `to` does not. The answers are keyed by `idKey`. */
export async function traceRemovals(
  source: Source,
  options: LoadOptions,
  from: { commit: string },
  to: Loaded,
  removed: readonly Resource[],
): Promise<Map<string, Removal>> {
  const graph = openGraph(source, to.revision.commit, from.commit);
  const whyNotRemoved = await graph.whyNotDescendant();
  if (whyNotRemoved)
    return new Map(
      removed.map(({ id, lifecycle: { deletion } }) => [
        idKey(id),
        { deletion, approvalNeeded: whyNotRemoved },
      ]),
    );

  const versionAt = await versionLoader(graph, options, to, removed);
  const mayHideEdit = hiddenEditFinder();
  const whyNotRead = exclusionFinder(to);

  async function trace(resource: Resource): Promise<Removal> {
    try {
      const last = await lastManifests(resource, graph, versionAt, mayHideEdit);
      const [approvalNeeded] = last.flatMap((manifest) => whyNotRead(manifest) ?? []);
      return {
        deletion: last.some(saysOrphan) ? 'orphan' : 'delete',
        ...(approvalNeeded && { approvalNeeded }),
      };
    } catch (error) {
      if (error instanceof Unknown) return { approvalNeeded: error.message };
      throw error;
    }
  }

  const removals = new Map<string, Removal>();
  for (const resource of removed) removals.set(idKey(resource.id), await trace(resource));
  return removals;
}

/** One resource's manifest, as one commit has it. */
interface Manifest extends Declared {
  readonly commit: string;
  readonly version: Version;
}

const saysOrphan = ({ deletion }: Manifest) => deletion === 'orphan';

/** Walks back from the tip. Each side of a merge can have a last version of its own. */
function lastManifests(
  resource: Resource,
  graph: Graph,
  versionAt: (commit: string) => Promise<Version>,
  mayHideEdit: ReturnType<typeof hiddenEditFinder>,
): Promise<Manifest[]> {
  async function manifestAt(commit: string): Promise<Manifest | undefined> {
    const version = await versionAt(commit);
    const declared = version.declared.get(idKey(resource.id));
    return declared && { ...declared, commit, version };
  }

  const lastAt = memoize(async (commit: string): Promise<Manifest[]> => {
    const [version, own] = [await versionAt(commit), await manifestAt(commit)];
    if (commit === graph.from) {
      if (!own) throw new Unknown(`${SETTING_CHANGED} since commit ${short(commit)}`);
      return [{ ...own, deletion: resource.lifecycle.deletion }];
    }
    if (own && (version.errors.length === 0 || saysOrphan(own))) return [own];
    // `from` overrules whatever is older than the place where a branch left its history.
    if (graph.isBehindFrom(commit)) return own ? [own] : [];

    const earlier = await lastBefore(commit);
    if (await mayHideEdit(version, resource, earlier))
      throw new Unknown(`commit ${short(commit)} has errors that may hide its deletion policy`);
    // Without the settings, a policy that is a variable reads as the default.
    const hasLostSettings = !version.settingsDigest && earlier.some((each) => each.version.settingsDigest);
    return own && !hasLostSettings ? [own] : earlier;
  });

  async function lastBefore(commit: string): Promise<Manifest[]> {
    const parents = await graph.parentsOf(commit);
    const without: string[] = [];
    for (const parent of parents) if (!(await manifestAt(parent))) without.push(parent);
    // One side may have forked before the resource was added. Deepening to that fork ends the walk there.
    if (without.length > 1) for (const parent of without) await graph.mergeBases(parent, graph.from);

    const sides: Manifest[] = [];
    for (const parent of parents) sides.push(...(await lastAt(parent)));
    const deleting = sides.find((manifest) => !saysOrphan(manifest));
    const last: Manifest[] = [];
    for (const manifest of new Set(sides)) {
      // A side that removed it under `orphan` meant that, whatever the other side set meanwhile.
      const isKept = parents.includes(manifest.commit);
      if (deleting && isKept && saysOrphan(manifest) && (await isInherited(manifest, deleting))) continue;
      last.push(manifest);
    }
    return last;
  }

  /** Whether `orphan` dates from before the two sides parted, so that the other side changed it knowingly. */
  async function isInherited(orphaning: Manifest, deleting: Manifest): Promise<boolean> {
    const bases = await graph.mergeBases(orphaning.commit, deleting.commit);
    if (!bases) {
      const sides = `${short(orphaning.commit)} and ${short(deleting.commit)}`;
      throw new Unknown(`commits ${sides} differ on its deletion policy, and parted too far back to compare`);
    }
    for (const base of bases) if ((await manifestAt(base))?.deletion !== 'orphan') return false;
    return bases.length > 0;
  }

  return lastBefore(graph.tip);
}

/** Why the tip does not read a manifest's file, which it still has: in its place, or moved unchanged. */
function exclusionFinder({ revision, desired }: Loaded) {
  const paths = new Set(revision.entries.map(({ path }) => path));
  const pathsByDigest = new Map<string | undefined, string[]>();
  for (const { path, digest } of revision.entries) {
    if (!pathsByDigest.has(digest)) pathsByDigest.set(digest, []);
    pathsByDigest.get(digest)?.push(path);
  }
  return ({ version, file }: Manifest): string | undefined => {
    const why = desired.whyNotRead(file);
    if (why !== undefined || paths.has(file)) return why;
    const copies = pathsByDigest.get(version.files.get(file)?.digest) ?? [];
    return copies.flatMap((path) => (version.copies.has(path) ? [] : (desired.whyNotRead(path) ?? [])))[0];
  };
}

type Graph = ReturnType<typeof openGraph>;

/** The history of `tip`, which is downloaded only as deep as the questions go. */
function openGraph(source: Source, tip: string, from: string) {
  const depths = [...DEPTHS];
  let history: History | undefined;
  let behindFrom = new Set<string>();
  const isListed = (commit: string) => history?.parents.has(commit) === true;

  /** A commit and its known ancestors, but none that is only reached through one of `stops`. */
  function ancestry(commit: string, stops?: ReadonlySet<string>): Set<string> {
    const found = new Set([commit]);
    for (const each of found)
      if (!stops?.has(each)) for (const parent of history?.parents.get(each) ?? []) found.add(parent);
    return found;
  }
  const isWhole = () => [...ancestry(tip)].every(isListed);

  async function deepenUntil(isEnough: () => boolean): Promise<boolean> {
    while (!isEnough()) {
      const depth = depths.shift();
      if (depth === undefined || isWhole()) return false;
      history = await source.history(tip, depth);
      behindFrom = ancestry(from);
    }
    return true;
  }

  async function historyWith(commit: string): Promise<History> {
    if ((await deepenUntil(() => isListed(commit))) && history) return history;
    throw new Unknown(`commit ${short(commit)} is further back than the history that could be read`);
  }

  /** Where the lines of `a` run into the ancestry of `b`. Nothing while one of them ends in the unknown. */
  function junctions(a: string, b: string): string[] | undefined {
    const stops = ancestry(b);
    const reached = [...ancestry(a, stops)];
    const isKnown = reached.every((commit) => stops.has(commit) || isListed(commit));
    return isKnown ? reached.filter((commit) => stops.has(commit)) : undefined;
  }

  return {
    tip,
    from,
    isBehindFrom: (commit: string) => behindFrom.has(commit),
    parentsOf: async (commit: string) => (await historyWith(commit)).parents.get(commit) ?? [],
    // `from` is likely to be in the cache, so a push of one commit needs no download.
    revision: async (commit: string) =>
      commit === from && !isListed(from) ? source.fetch(from) : (await historyWith(commit)).revision(commit),

    mergeBases: memoize(async (a: string, b: string) => {
      if (!(await deepenUntil(() => Boolean(junctions(a, b) && junctions(b, a))))) return undefined;
      const common = junctions(a, b) ?? [];
      const older = new Set(common.flatMap((commit) => [...ancestry(commit)].slice(1)));
      return common.filter((commit) => !older.has(commit));
    }),

    async whyNotDescendant(): Promise<string | undefined> {
      if (from === tip) return `${SETTING_CHANGED}, and no commit removed it`;
      if (await deepenUntil(() => ancestry(tip).has(from))) return undefined;
      const forced = `the branch was force-pushed from ${short(from)} to ${short(tip)}`;
      return isWhole() ? forced : `${forced}, or moved further than the history that could be read`;
    },
  };
}

/** Loads each commit at most once, and none whose files are those of one that was loaded. */
async function versionLoader(graph: Graph, given: LoadOptions, tip: Loaded, removed: readonly Resource[]) {
  // Each commit is read on its own terms, and not judged as an edit of the last good one.
  const { previousFiles, previousValues, nameOf, ...options } = given;
  const wanted = new Set(removed.map(({ id }) => idKey(id)));
  const settingsPath = joinPaths('.', options.path, SETTINGS_FILE);
  const versions = new Map([[await signatureOf(tip.revision), versionOf(tip, wanted, settingsPath)]]);
  let commits = 0;

  async function signatureOf(revision: Revision): Promise<string> {
    const folders = await foldersToRead(revision, options);
    const isRead = ({ path, type }: TreeEntry) =>
      type !== 'file' ||
      (isManifestFile(path) && folders.some((folder) => folder === '.' || path.startsWith(`${folder}/`)));
    return digestOf(revision.entries.filter(isRead).map(({ path, type, digest }) => [path, type, digest]));
  }

  async function load(commit: string): Promise<Version> {
    const tooMany = new Unknown(`too many commits came after ${short(commit)} to read them all`);
    if (++commits > MOST_COMMITS) throw tooMany;
    const revision = await graph.revision(commit);
    const signature = await signatureOf(revision);
    if (!versions.has(signature) && versions.size > MOST_LOADS) throw tooMany;
    const version =
      versions.get(signature) ??
      versionOf({ revision, desired: await loadDesiredState(revision, options) }, wanted, settingsPath);
    versions.set(signature, version);
    return version;
  }

  // A refusal is remembered too, or each resource would repeat the work that led to it.
  const attempt = memoize((commit: string) =>
    load(commit).catch((error: unknown) => {
      if (error instanceof MissingObjectError)
        return new Unknown(`the repository lacks commit ${short(commit)}, or part of it`);
      if (error instanceof Unknown) return error;
      throw error;
    }),
  );
  return async (commit: string): Promise<Version> => {
    const outcome = await attempt(commit);
    if (outcome instanceof Unknown) throw outcome;
    return outcome;
  };
}

interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

interface Declared extends Position {
  readonly deletion: 'delete' | 'orphan';
}

/** How much an error can hide: nothing, a value of a body, its manifest, or any manifest. */
type Reach = 'nothing' | 'value' | 'manifest' | 'everything';

/** The little that is kept of a load, as a whole one takes much memory. */
interface Version {
  /** The first commit that was found to be like this. */
  readonly commit: string;
  /** The removed resources that it declares, each at its name. */
  readonly declared: ReadonlyMap<string, Declared>;
  readonly errors: readonly { readonly file: string; readonly line: number; readonly reach: Reach }[];
  /** Where all its resources are named. Empty unless there are errors. */
  readonly names: readonly Position[];
  /** Those that hold manifests or errors, by path. */
  readonly files: ReadonlyMap<string, TreeEntry>;
  /** Digests, by path, of the files that an error kept the loader from parsing. */
  readonly unparsed: ReadonlyMap<string, string | undefined>;
  /** Every path of the tree that has the content of one of `files`. */
  readonly copies: ReadonlySet<string>;
  readonly settingsDigest: string | undefined;
  readonly tree: FileTree;
}

function versionOf(
  { revision, desired }: Loaded,
  wanted: ReadonlySet<string>,
  settingsPath: string,
): Version {
  function positionOf({ id }: Resource): Position {
    const { file, line, column } = desired.locate(id, []);
    return { file, line, column };
  }
  const diagnostics = desired.diagnostics.filter(isError);
  const errors = diagnostics.map((error) => ({
    file: error.file,
    line: error.line,
    reach: reachOf(error, settingsPath),
  }));
  const paths = new Set([...desired.files, ...errors.map(({ file }) => file)]);
  const files = revision.entries.filter(({ path }) => paths.has(path));
  const refused = new Set(diagnostics.filter(isAboutWholeFile).map(({ file }) => file));
  const mayHaveStopped = errors.some(({ reach }) => reach === 'everything');
  const isUnparsed = ({ path }: TreeEntry) =>
    refused.has(path) || (mayHaveStopped && isManifestFile(path) && !paths.has(path));
  const digests = new Set(files.map(({ digest }) => digest));
  return {
    commit: revision.commit,
    declared: new Map(
      desired.resources
        .filter(({ id }) => wanted.has(idKey(id)))
        .map((each) => [idKey(each.id), { ...positionOf(each), deletion: each.lifecycle.deletion }]),
    ),
    errors,
    names: errors.length > 0 ? desired.resources.map(positionOf) : [],
    files: new Map(files.map((entry) => [entry.path, entry])),
    unparsed: new Map(revision.entries.filter(isUnparsed).map(({ path, digest }) => [path, digest])),
    copies: new Set(revision.entries.filter(({ digest }) => digests.has(digest)).map(({ path }) => path)),
    settingsDigest: revision.entries.find(({ path }) => path === settingsPath)?.digest,
    tree: { ...revision, entries: files },
  };
}

const isAboutWholeFile = ({ line, column, path }: Diagnostic) => line === 1 && column === 1 && path === '';

function reachOf({ code, file, path }: Diagnostic, settingsPath: string): Reach {
  if (file === settingsPath || code === 'limit') return 'everything';
  if (code === 'unresolved-reference') return 'nothing';
  // An unknown field may be a deletion policy at the wrong indent, and a duplicate may have another policy.
  const isInBody = /^spec\.(properties|forProvider)\./.test(path);
  return isInBody && code !== 'unknown-field' && code !== 'duplicate-resource' ? 'value' : 'manifest';
}

/** A name as it is written, which may be with variables. */
const WORD = /(?:\$\{[^\s{}]*\}|[^\s"',:{}[\]])+/g;
const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/**
 * A commit with errors may hold a manifest that the loader lost or misread. That matters to a resource only if
 * the manifest names it, was edited since its last known version, and has an error that reaches far enough.
 */
function hiddenEditFinder() {
  const hasSameSettings = (version: Version, before: Version) =>
    [undefined, before.settingsDigest].includes(version.settingsDigest);

  /** The manifests that differ from those of `before`, and that errors touch. */
  async function findEdits(version: Version, before: Version) {
    const isComparable = hasSameSettings(version, before);
    const changedIn = (one: Version, other: Version) =>
      [...one.files.values()].filter(
        ({ path, digest }) =>
          !one.unparsed.has(path) && !(isComparable && digest === other.files.get(path)?.digest),
      );
    const replaced = isComparable ? await manifestsIn(before, changedIn(before, version)) : [];
    const unchanged = new Set(replaced.map(({ text }) => text));
    const edited = (await manifestsIn(version, changedIn(version, before))).filter(
      ({ text }) => !unchanged.has(text),
    );

    return edited.flatMap(({ text, holds }) => {
      // In a list of manifests, one that loaded says nothing of the others.
      const wasLoaded = version.names.some(holds) && text.split('apiVersion').length === 2;
      const reaches = version.errors
        .filter((error) => error.reach === 'everything' || holds(error))
        .map(({ reach }) => reach);
      if (wasLoaded && reaches.every((reach) => reach === 'nothing')) return [];
      const losesOnlyValues = wasLoaded && reaches.every((reach) => reach === 'nothing' || reach === 'value');
      return { words: new Set(wordsIn(text)), losesOnlyValues };
    });
  }
  const editsBetween = memoize(findEdits, (version, before) => version.commit + before.commit);

  const linesOf = memoize(
    async ({ version, file }: Manifest) => {
      const entry = version.files.get(file);
      return textOf(entry && (await version.tree.read([entry]))[0]).split('\n');
    },
    ({ version, file }) => version.commit + file,
  );

  async function mayHideEditOf(version: Version, { id }: Resource, manifest: Manifest): Promise<boolean> {
    const { version: before, file, line, column } = manifest;
    if (version.unparsed.has(file))
      return (
        !hasSameSettings(version, before) || version.unparsed.get(file) !== before.files.get(file)?.digest
      );

    // The position is that of the key, such as `name`, and the name follows it.
    const written = wordsIn((await linesOf(manifest))[line - 1]?.slice(column - 1, column + 500) ?? '')[1];
    const isDeclared = version.declared.has(idKey(id));
    return (await editsBetween(version, before)).some(
      ({ words, losesOnlyValues }) =>
        !(isDeclared && losesOnlyValues) && (!written || words.has(written) || words.has(idKey(nameOf(id)))),
    );
  }

  return async (version: Version, resource: Resource, earlier: readonly Manifest[]): Promise<boolean> => {
    if (version.errors.length === 0) return false;
    // A merge that takes a manifest from one of its sides has not edited it.
    for (const manifest of earlier) if (!(await mayHideEditOf(version, resource, manifest))) return false;
    return earlier.length > 0;
  };
}

/** Good enough to find ASCII words, also in UTF-16. */
const textOf = (bytes: Uint8Array | undefined) =>
  new TextDecoder()
    .decode(bytes)
    .replace(/[\0\uFFFD]/g, '')
    .replace(/\r\r?\n|\r/g, '\n');

/** Splits files without parsing them, as they may not parse. What a misplaced `---` cut off stays with its manifest. */
async function manifestsIn({ tree }: Version, entries: readonly TreeEntry[]) {
  const contents = await tree.read(entries);
  return entries.flatMap(({ path }, index) => {
    const texts: string[] = [];
    for (const piece of textOf(contents[index]).split(/^(?=---)/m))
      texts.push(piece.includes('apiVersion') ? piece : (texts.pop() ?? '') + piece);
    let nextLine = 1;
    return texts.map((text) => {
      const firstLine = nextLine;
      nextLine += text.split('\n').length - 1;
      const endLine = text.endsWith('\n') ? nextLine : Infinity;
      return {
        text: text.replace(/^---/, '').trim(),
        holds: (at: Pick<Position, 'file' | 'line'>) =>
          at.file === path && at.line >= firstLine && at.line < endLine,
      };
    });
  });
}
