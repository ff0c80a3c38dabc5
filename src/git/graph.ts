import { MissingObjectError } from '../reconcile/ports/source.ts';
import type { CommitRange, GitDriver } from './driver.ts';

/** The parents of each commit in a range. It goes a generation at a time, as Git counts the depth of a fetch. */
export async function readGraph(
  driver: GitDriver,
  gitDirectory: string,
  range: CommitRange,
): Promise<Map<string, string[]>> {
  const read = driver.commitReader(gitDirectory);
  const graph = new Map<string, string[]>();
  let generation = [range.commit];
  for (let depth = 0; depth < range.depth && generation.length > 0; depth++) {
    const texts = await read(generation);
    generation.forEach((commit, index) => {
      const text = texts[index];
      if (text !== undefined) graph.set(commit, parentsIn(text));
    });
    const parents = new Set(generation.flatMap((commit) => graph.get(commit) ?? []));
    generation = [...parents].filter((commit) => !graph.has(commit));
  }
  // A damaged download must be replaced, and not pass for a history that ends early.
  if (graph.size === 0) throw new MissingObjectError('there is no such commit.');
  return graph;
}

/** They follow the line of the tree. A line further down is part of the message or a signature. */
function parentsIn(commit: string): string[] {
  const lines = /^tree \w+\n((?:parent [\da-f]{40}\n)*)/.exec(commit)?.[1];
  if (lines === undefined) throw new Error('A commit is damaged.');
  return lines.match(/[\da-f]{40}/g) ?? [];
}
