import { shortCommit as short } from '../../core/commit.ts';
import { isError } from '../../core/diagnostic.ts';
import { idKey } from '../../core/id.ts';
import { memoize } from '../../core/memoize.ts';
import { groupByIds, indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { mayChangeDeletion } from '../../manifest/deletion-words.ts';
import {
  inputsOf,
  loadDesiredState,
  type DesiredState,
  type Inputs,
  type LoadOptions,
} from '../../manifest/index.ts';
import { digestOf } from '../../planning/digest.ts';
import type { Removal } from '../../planning/plan.ts';
import { MissingObjectError, TooLargeError, type Revision, type Source } from '../ports/source.ts';
import { openHistory, Unknown, type Graph } from './ancestry.ts';

const MOST_LOADS = 32;
const SETTING_CHANGED = "the deployment's path or subscription setting changed";

interface Tip {
  readonly revision: Revision;
  readonly desired: DesiredState;
  /** Takes all that came after `from` for one commit. */
  readonly isSquashed?: boolean;
}

/** The commits that the branch has moved over, or that a pin has. */
interface Move {
  /** Tells it from the others. */
  readonly key: string;
  readonly from: string;
  readonly to: string;
  readonly history: Graph;
  /** What to load to learn what one of them says. */
  readonly readingOf: (commit: string) => Promise<[Revision, LoadOptions]>;
}

interface PinMove extends Move {
  readonly folders: readonly string[];
}

/** To only observe a resource, or to keep only parts of it, is to let go of it too. */
const deletionOf = ({ lifecycle, partial }: Resource, earlier?: Resource) =>
  lifecycle.observe || (partial && earlier && !earlier.partial) ? 'orphan' : lifecycle.deletion;

/** Asks history whether anybody meant the commit `to` to remove or replace what `from` declared. By case-folded id. */
export async function traceRemovals(
  source: Source,
  options: LoadOptions,
  from: string,
  to: Tip,
  atStake: readonly Resource[],
): Promise<Map<string, Removal>> {
  const tip = to.revision.commit;
  const history = openHistory(source, tip);
  const forAll = (approvalNeeded: string) =>
    new Map(atStake.map((each) => [idKey(each.id), { deletion: deletionOf(each), approvalNeeded }]));
  if (from === tip) return forAll(SETTING_CHANGED);
  if (!(await history.reaches(from))) {
    const forced = `the branch was force-pushed from ${short(from)} to ${short(tip)}`;
    return forAll(
      history.isWhole() ? forced : `${forced}, or moved further than the history that could be read`,
    );
  }

  const declared = indexById(to.desired.resources);
  const removed = atStake.filter(({ id }) => !declared.has(idKey(id)));
  if (removed.length === 0) return new Map();
  const atTip = await inputsOf(to.revision, options);
  const versionAt = versionLoader(atTip, to.desired, removed);
  const branch: Move = {
    key: 'branch',
    from,
    to: tip,
    history,
    readingOf: async (commit) => [
      await (commit === from ? source.fetch(from) : history.revision(commit)),
      options,
    ],
  };
  const pinMovesSince = memoize(async (commit: string) =>
    pinMovesBetween(source, await branch.readingOf(commit), tip, atTip),
  );

  /** Walks back until each line of history declares it, or arrives at where the move began. */
  async function lastWords(key: string, move: Move, starts: readonly string[]) {
    const last: { commit: string; said: Removal | undefined }[] = [];
    const commits = new Set(starts);
    for (const each of commits) {
      // `from` overrules whatever is older than the place where a branch left its history.
      const commit = move.history.ancestryOf(move.from).has(each) ? move.from : each;
      const { declared, doubt } = await versionAt(move, commit);
      const said = declared.get(key);
      if (!said && doubt !== undefined) throw new Unknown(doubt);
      if (said ?? commit === move.from) last.push({ commit, said });
      else for (const parent of await move.history.parentsOf(commit)) commits.add(parent);
    }
    return last;
  }

  /** To move a pin is to push to its folder, so the commits that it jumps over count too. */
  async function across(key: string, move: PinMove, before: Removal): Promise<Removal[]> {
    const atEnd = (await versionAt(move, move.to)).declared.get(key);
    if (atEnd) return [before, atEnd];
    if (await move.history.reaches(move.from)) {
      const last = await lastWords(key, move, [move.to]);
      return last.map(({ commit, said = before }) => (commit === move.from ? before : said));
    }
    const moved = `${move.folders.join(', ')} moved from commit ${short(move.from)} to ${short(move.to)}`;
    const known = move.history.isWhole() ? '' : ' in the history that could be read';
    return [{ ...before, approvalNeeded: `${moved}, which is not a later one${known}` }];
  }

  /** Where the sides of a merge disagree, or two pins do, `orphan` wins. */
  async function trace(resource: Resource): Promise<Removal> {
    const key = idKey(resource.id);
    const starts = to.isSquashed ? [from] : await history.parentsOf(tip);
    const last: Removal[] = [];
    for (const { commit, said } of await lastWords(key, branch, starts)) {
      const onBranch: Removal =
        said && commit !== from
          ? said
          : { approvalNeeded: SETTING_CHANGED, ...said, deletion: deletionOf(resource) };
      const moves = said ? await pinMovesSince(commit) : [];
      if (moves.length === 0) last.push(onBranch);
      for (const move of moves) last.push(...(await across(key, move, onBranch)));
    }
    return {
      deletion: last.some(({ deletion }) => deletion === 'orphan') ? 'orphan' : 'delete',
      approvalNeeded: last.map(({ approvalNeeded }) => approvalNeeded).find(Boolean),
    };
  }

  const removals = new Map<string, Removal>();
  for (const resource of removed) removals.set(idKey(resource.id), await trace(resource).catch(asApproval));
  return removals;
}

/** A failure to reach Git is never an answer. */
function asApproval(error: unknown): Removal {
  if (error instanceof MissingObjectError)
    return { approvalNeeded: 'the repository lacks part of its history' };
  if (error instanceof TooLargeError) return { approvalNeeded: 'an earlier commit is too large to read' };
  if (error instanceof Unknown) return { approvalNeeded: error.message };
  throw error;
}

/**
 * How pins have moved since an earlier commit, which is then read with those folders at each commit on the way.
 * A folder without a pin is at the branch's own commit, so adding a pin is a move, and so is dropping its include.
 */
async function pinMovesBetween(
  source: Source,
  [earlier, options]: [Revision, LoadOptions],
  tip: string,
  atTip: Inputs,
): Promise<PinMove[]> {
  const before = await inputsOf(earlier, options);
  const moves = new Map<string, { from: string; to: string; folders: string[] }>();
  for (const folder of new Set([...before.pins.keys(), ...atTip.pins.keys()])) {
    const [was, is] = [before, atTip].map((inputs) => inputs.folder.commitOf?.(folder));
    const [from, to] = [was ?? earlier.commit, is ?? tip];
    if (was === is || from === to) continue;
    moves.set(from + to, { from, to, folders: [...(moves.get(from + to)?.folders ?? []), folder] });
  }
  return Array.from(moves.values(), (move) => {
    const history = openHistory(source, move.to);
    async function readingOf(commit: string): Promise<[Revision, LoadOptions]> {
      if (commit === move.from) return [earlier, options];
      const tree = await history.revision(commit);
      return [earlier, { ...options, moved: { folders: move.folders, commit, tree } }];
    }
    return { ...move, key: [earlier.commit, ...move.folders].join(' '), history, readingOf };
  });
}

/** What a commit says of the removed resources that it declares, and why it may say more than that. */
interface Version {
  readonly declared: ReadonlyMap<string, Removal>;
  readonly doubt?: string;
}

const signatureOf = ({ entries }: Inputs) =>
  digestOf(entries.map(({ path, type, digest }) => [path, type, digest].join(' ')).sort());

/** Loads no two commits with the same manifests, and keeps little of each, since a load takes much memory. */
function versionLoader(atTip: Inputs, tip: DesiredState, removed: readonly Resource[]) {
  const wanted = indexById(removed);
  const tipFiles = groupByIds(atTip.tree.entries, ({ digest = '' }) => [digest]);
  const tipSignature = signatureOf(atTip);
  const loaded = new Map<string, Version>();

  function declaredIn(desired: DesiredState, { tree }: Inputs): Version['declared'] {
    const files = new Map(tree.entries.map(({ path, digest = '-' }) => [path, digest]));
    // The tip may still have its file, in place or moved unchanged, and only not read it.
    const whyNotRead = (file: string) =>
      [
        file,
        ...(tipFiles.get(files.get(file) ?? '-') ?? []).flatMap(({ path }) => (files.has(path) ? [] : path)),
      ]
        .map((each) => tip.whyNotRead(each, desired.routes?.get(file)))
        .find(Boolean);
    // Of a commit with errors, only a plain `orphan` is believed.
    const isSound = !desired.diagnostics.some(isError);
    return new Map(
      desired.resources.flatMap((version) => {
        const [key, deletion] = [idKey(version.id), deletionOf(version, wanted.get(idKey(version.id)))];
        if (!wanted.has(key) || !(isSound || deletion === 'orphan')) return [];
        // What a module makes goes as well with the file of its instance.
        const written = [desired.locate(version.id, []), ...(desired.originOf(version.id, {})?.via ?? [])];
        const approvalNeeded = written.map(({ file }) => whyNotRead(file)).find(Boolean);
        return [[key, { deletion, approvalNeeded }] as const];
      }),
    );
  }

  async function versionAt({ from, readingOf }: Move, commit: string): Promise<Version> {
    const reading = await readingOf(commit);
    const inputs = await inputsOf(...reading);
    const signature = signatureOf(inputs);
    const known = signature === tipSignature ? { declared: new Map() } : loaded.get(signature);
    if (known) return known;
    if (loaded.size >= MOST_LOADS)
      return { declared: new Map(), doubt: `too many commits came after ${short(commit)} to read them all` };

    const desired = await loadDesiredState(...reading);
    const mayHide =
      desired.diagnostics.some(isError) &&
      (await mayChangeDeletion(await inputsOf(...(await readingOf(from))), inputs, desired));
    const doubt = `commit ${short(commit)} has errors that may hide its deletion policy`;
    const version = { declared: declaredIn(desired, inputs), doubt: mayHide ? doubt : undefined };
    loaded.set(signature, version);
    return version;
  }

  return memoize(versionAt, ({ key }, commit) => `${key} ${commit}`);
}
