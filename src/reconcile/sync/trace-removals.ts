import { shortCommit as short } from '../../core/commit.ts';
import { idKey } from '../../core/id.ts';
import { memoize } from '../../core/memoize.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { inputsOf, type DesiredState, type Earlier, type LoadOptions } from '../../manifest/index.ts';
import type { Removal } from '../../planning/plan.ts';
import { MissingObjectError, TooLargeError, type Revision, type Source } from '../ports/source.ts';
import { lastWords, openHistory, Unknown } from './ancestry.ts';
import { across, pinMovesBetween, whyForced } from './pin-moves.ts';
import { deletionOf, hiddenBy, safestOf, versionLoader, type Reading } from './versions.ts';

const SETTING_CHANGED = "the deployment's path or subscription setting changed";

interface Tip {
  readonly revision: Revision;
  readonly desired: DesiredState;
  /** The load of `from`. */
  readonly earlier?: Earlier;
}

/** Asks history whether anybody meant the tip to remove or replace what `from` declared. By case-folded id. */
export async function traceRemovals(
  source: Source,
  options: LoadOptions,
  from: string,
  { revision, desired, earlier }: Tip,
  atStake: readonly Resource[],
): Promise<Map<string, Removal>> {
  const tip = revision.commit;
  const history = openHistory(source, tip);
  const hold = (resources: readonly Resource[], approvalNeeded: string) =>
    new Map<string, Removal>(
      resources.map((each) => [idKey(each.id), { deletion: deletionOf(each), approvalNeeded }]),
    );
  if (from === tip) return hold(atStake, SETTING_CHANGED);
  if (!(await history.reaches(from))) {
    const forced = `the branch was force-pushed from ${short(from)} to ${short(tip)}`;
    const further = history.isWhole() ? '' : ', or moved further than the history that could be read';
    return hold(atStake, forced + further);
  }

  const declared = indexById(desired.resources);
  const removed = atStake.filter(({ id }) => !declared.has(idKey(id)));
  const kept = atStake.filter(({ id }) => declared.has(idKey(id)));
  const inputs = await inputsOf(revision, options);
  const versionsOf = versionLoader(inputs, desired, removed, earlier);
  const readingOf = async (commit: string): Promise<Reading> => [
    await (commit === from ? source.fetch(from) : history.revision(commit)),
    options,
  ];
  const versionAt = versionsOf(readingOf, from);
  const pinMovesSince = memoize(async (commit: string) =>
    pinMovesBetween(source, await readingOf(commit), { revision, inputs, versionsOf }),
  );

  async function whyPinForced(): Promise<string | undefined> {
    for (const move of await pinMovesSince(from)) {
      const why = await whyForced(move);
      if (why) return why;
    }
    return undefined;
  }

  /** Each side of a merge has a say, and so has each pin. */
  async function trace(resource: Resource): Promise<Removal> {
    const key = idKey(resource.id);
    const last = await lastWords(history, from, await history.parentsOf(tip), async (commit) => {
      const { declared, mayHide } = await versionAt(commit);
      if (mayHide && !declared.has(key)) throw hiddenBy(commit);
      return declared.get(key);
    });
    const all: Removal[] = [];
    for (const [commit, said] of last) {
      const onBranch: Removal =
        said && commit !== from
          ? said
          : { approvalNeeded: SETTING_CHANGED, ...said, deletion: deletionOf(resource) };
      const moves = said ? await pinMovesSince(commit) : [];
      if (moves.length === 0) all.push(onBranch);
      for (const move of moves) all.push(...(await across(move, key, onBranch)));
    }
    return safestOf(all);
  }

  const forced = kept.length > 0 ? await whyPinForced().catch(whyUnknown) : undefined;
  const removals = forced ? hold(kept, forced) : new Map<string, Removal>();
  for (const resource of removed) {
    const removal = await trace(resource).catch((error: unknown) => ({ approvalNeeded: whyUnknown(error) }));
    removals.set(idKey(resource.id), removal);
  }
  return removals;
}

/** A failure to reach Git is never an answer. */
function whyUnknown(error: unknown): string {
  if (error instanceof MissingObjectError) return 'the repository lacks part of its history';
  if (error instanceof TooLargeError) return 'an earlier commit is too large to read';
  if (error instanceof Unknown) return error.message;
  throw error;
}
