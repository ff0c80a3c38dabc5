import { shortCommit as short } from '../../core/commit.ts';
import { inputsOf, isBelowAny, type Inputs } from '../../manifest/index.ts';
import type { Removal } from '../../planning/plan.ts';
import type { Revision, Source } from '../ports/source.ts';
import { lastWords, openHistory, Unknown, type Graph } from './ancestry.ts';
import { hiddenBy, safestOf, type Reading, type VersionAt, type VersionsOf } from './versions.ts';

/** The commits that the pin of some folders has moved over. */
export interface PinMove {
  readonly folders: readonly string[];
  readonly from: string;
  readonly to: string;
  readonly history: Graph;
  /** Each of them with the settings and the other files from before the move. */
  readonly withOld: VersionAt;
  /** And with those of the tip, since a promotion may bring a folder or a variable that they need. */
  readonly withNew: VersionAt;
  readonly addsFolders: boolean;
}

interface Tip {
  readonly revision: Revision;
  readonly inputs: Inputs;
  readonly versionsOf: VersionsOf;
}

/**
 * How pins have moved since an earlier commit.
 * A folder without a pin is at the branch's own commit, so adding a pin is a move, and so is dropping its include.
 */
export async function pinMovesBetween(
  source: Source,
  [earlier, options]: Reading,
  { revision: tip, inputs: after, versionsOf }: Tip,
): Promise<PinMove[]> {
  const before = await inputsOf(earlier, options);
  const moves = new Map<string, { from: string; to: string; folders: string[] }>();
  for (const folder of new Set([...before.pins.keys(), ...after.pins.keys()])) {
    const [was, is] = [before, after].map((inputs) => inputs.folder.commitOf?.(folder));
    const [from, to] = [was ?? earlier.commit, is ?? tip.commit];
    if (was === is || from === to) continue;
    moves.set(from + to, { from, to, folders: [...(moves.get(from + to)?.folders ?? []), folder] });
  }
  const added = [...after.pins.keys()].filter((folder) => !isBelowAny(folder, before.pins));
  return Array.from(moves.values(), ({ from, to, folders }) => {
    const history = openHistory(source, to);
    const moving = (revision: Revision, folders: readonly string[]) =>
      versionsOf(async (commit) => {
        if (commit === from && revision === earlier) return [earlier, options];
        const tree = await (commit === from ? source.fetch(from) : history.revision(commit));
        return [revision, { ...options, moved: { folders, commit, tree } }];
      }, from);
    const [withOld, withNew] = [moving(earlier, folders), moving(tip, [...folders, ...added])];
    return { folders, from, to, history, withOld, withNew, addsFolders: added.length > 0 };
  });
}

/** A pin that does not move forwards is a force-push to its folder. Completes "It needs approval because …". */
export async function whyForced({ folders, from, to, history }: PinMove): Promise<string | undefined> {
  if (await history.reaches(from)) return undefined;
  const known = history.isWhole() ? '' : ' in the history that could be read';
  return `${folders.join(', ')} moved from commit ${short(from)} to ${short(to)}, which is not a later one${known}`;
}

/** To move a pin is to push to its folder, so the commits that it jumps over have a say in a removal. */
export async function across(move: PinMove, key: string, before: Removal): Promise<Removal[]> {
  const { from, to, withOld, withNew } = move;
  const atEnd = (await withOld(to)).declared.get(key);
  if (atEnd) return [before, atEnd];
  const approvalNeeded = await whyForced(move);
  if (approvalNeeded) return [{ ...before, approvalNeeded }];

  const unconfirmed: string[] = [];
  const undecided = (commit: string) =>
    new Unknown(`commit ${short(commit)} needs the new settings, which may hide its deletion policy`);

  async function saidAt(commit: string): Promise<Removal | undefined> {
    if (commit === from) return before;
    const [old, now] = [await withOld(commit), await withNew(commit)];
    const [was, is] = [old.declared.get(key), now.declared.get(key)];
    if (was && is?.deletion !== 'orphan') return was;
    // An orphan that the tip's settings give at the old pin too is not this commit's doing.
    if (was && (await withNew(from)).declared.get(key)?.deletion === 'orphan') return was;
    if (is) return safestOf([was ?? before, is]);

    // A folder that the old settings lack may hide anything.
    if (!old.hasErrors || !(old.mayHide || move.addsFolders || (now.hasErrors && now.mayHide)))
      return undefined;
    if (now.hasErrors) throw hiddenBy(commit);
    if (old.mayHide && old.isUndecided) throw undecided(commit);
    unconfirmed.push(commit);
    return undefined;
  }

  const last = await lastWords(move.history, from, [to], saidAt);
  // That the tip's settings do not find it in a commit means nothing, if they would not have found it before.
  const [doubtful] = unconfirmed;
  for (const commit of last.keys())
    if (doubtful && !(await withNew(commit)).seen.has(key)) throw undecided(doubtful);
  return Array.from(last.values(), (said = before) => said);
}
