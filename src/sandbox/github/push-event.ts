import { pushedCommits, readLog, type Commit } from '../git-host/history.ts';
import { author, defaultBranch, noCommit, type RefUpdate, type Repository } from '../git-host/repository.ts';
import { fullName, name, owner, userJson } from './shapes.ts';

const maxCommits = 2048;

/** The payload of GitHub's `push` webhook, without the commits' lists of files. */
export async function pushEvent(
  repository: Repository,
  cloneUrl: string,
  { ref, before, after }: RefUpdate,
  pusher: string,
) {
  const log = (...revisions: string[]) => readLog(repository, ...revisions);
  const [head] = after ? await log('--max-count=1', after) : [];
  const commits = (await pushedCommits(repository, { ref, before, after })).slice(0, maxCommits);
  const dropped = before && after ? await log('--max-count=1', before, '--not', after) : [];

  return {
    ref,
    before: before ?? noCommit,
    after: after ?? noCommit,
    created: !before,
    deleted: !after,
    forced: dropped.length > 0,
    base_ref: null,
    commits: commits.reverse().map(commitJson),
    head_commit: head ? commitJson(head) : null,
    repository: {
      id: 1,
      name,
      full_name: fullName,
      owner: { name: owner, login: owner },
      default_branch: defaultBranch,
      clone_url: cloneUrl,
    },
    pusher: { name: pusher, email: author.email },
    sender: userJson(new URL(cloneUrl).origin, pusher),
  };
}

function commitJson({ id, tree, message, time, author, committer }: Commit) {
  return { id, tree_id: tree, distinct: true, message, timestamp: time, author, committer };
}
