import { memoize } from '../../core/memoize.ts';
import { pinnedCommits, type LoadOptions } from '../../manifest/index.ts';
import type { PullPorts } from '../context.ts';
import { loadOptionsOf } from '../pins.ts';
import type { Forge } from '../ports/forge.ts';
import type { Revision } from '../ports/source.ts';

/**
 * A pull request may add a pin only to a commit of the branch. A host also serves those of pull requests and forks,
 * but a squash merge leaves them on no branch, and a stranger must not choose what is downloaded.
 */
export async function loadOptionsFor(
  ports: PullPorts,
  forge: Forge,
  { ancestor, base }: Record<'ancestor' | 'base', Revision>,
): Promise<LoadOptions> {
  const options = loadOptionsOf(ports);
  const known = new Set([
    ...(await pinnedCommits(base, options)),
    ...(await pinnedCommits(ancestor, options)),
  ]);
  const { branch } = ports.deployment;
  const fetchCommit = memoize(async (commit: string) =>
    known.has(commit) || (await forge.isInHistory(commit, base.commit))
      ? options.fetchCommit(commit)
      : `It is not in the history of ${branch}, so it could be lost after the merge. Check the id, or merge that change first and pin the commit that ${branch} gets.`,
  );
  return { ...options, fetchCommit, isForPullRequest: true };
}
