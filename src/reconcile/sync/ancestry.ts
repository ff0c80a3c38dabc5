import { shortCommit } from '../../core/commit.ts';
import { TooLargeError, type History, type Source } from '../ports/source.ts';

/** Each is one more download, made only when the last was too shallow. The first comes with the tip. */
const DEPTHS = [1, 4, 16, 100];

/** History does not tell. The message is the reason for an approval. */
export class Unknown extends Error {}

export type Graph = ReturnType<typeof openHistory>;

/** These commits, and all that are named above them. */
export function ancestorsIn(
  parents: History['parents'] | undefined,
  commits: readonly string[],
): Set<string> {
  const found = new Set(commits);
  for (const each of found) for (const parent of parents?.get(each) ?? []) found.add(parent);
  return found;
}

/** The history of `tip`, downloaded only as deep as the questions go. */
export function openHistory(source: Source, tip: string) {
  const depths = [...DEPTHS];
  let history: History | undefined;
  const ancestries = new Map<string, Set<string>>();

  const isWhole = () =>
    history !== undefined &&
    [...history.parents.values()].flat().every((commit) => history?.parents.has(commit));

  async function deepenUntil(isEnough: () => boolean): Promise<boolean> {
    while (!isEnough()) {
      const depth = depths.shift();
      if (depth === undefined || isWhole()) return false;
      try {
        history = await source.history(tip, depth);
      } catch (error) {
        if (error instanceof TooLargeError) return false;
        throw error;
      }
      ancestries.clear();
    }
    return true;
  }

  async function listing(commit: string): Promise<History> {
    if ((await deepenUntil(() => history?.parents.has(commit) === true)) && history) return history;
    throw new Unknown(`commit ${shortCommit(commit)} is further back than the history that could be read`);
  }

  /** A commit and those of its ancestors that are known so far. */
  function ancestryOf(commit: string): ReadonlySet<string> {
    const found = ancestries.get(commit) ?? ancestorsIn(history?.parents, [commit]);
    ancestries.set(commit, found);
    return found;
  }

  return {
    /** Whether `tip` is that commit, or is known to descend from it. */
    reaches: (commit: string) => deepenUntil(() => ancestryOf(tip).has(commit)),
    isWhole,
    parentsOf: async (commit: string) => (await listing(commit)).parents.get(commit) ?? [],
    revision: async (commit: string) => (await listing(commit)).revision(commit),
    ancestryOf,
  };
}

/** Walks back until each line of history has something to say, or arrives at `from`. By commit. */
export async function lastWords<Said>(
  history: Graph,
  from: string,
  starts: readonly string[],
  saidAt: (commit: string) => Promise<Said | undefined>,
): Promise<Map<string, Said | undefined>> {
  const last = new Map<string, Said | undefined>();
  const commits = new Set(starts);
  for (const each of commits) {
    // `from` overrules whatever is older than the place where a branch left its history.
    const commit = history.ancestryOf(from).has(each) ? from : each;
    const said = await saidAt(commit);
    if (said !== undefined || commit === from) last.set(commit, said);
    else for (const parent of await history.parentsOf(commit)) commits.add(parent);
  }
  return last;
}
