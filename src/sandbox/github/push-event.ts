import {
  author,
  defaultBranch,
  fullName,
  name,
  owner,
  type RefUpdate,
  type Repository,
} from './repository.ts';

const noCommit = '0'.repeat(40);
const maxCommits = 2048;

/** The payload of GitHub's `push` webhook, without the commits' lists of files. */
export async function pushEvent(repository: Repository, cloneUrl: string, { ref, before, after }: RefUpdate) {
  const log = (...revisions: string[]) => readLog(repository, revisions);
  const [head = null] = after ? await log('--max-count=1', after) : [];
  const known = before ? [before] : [`--exclude=${ref}`, '--glob=refs/*'];
  const commits = after ? await log(`--max-count=${maxCommits}`, after, '--not', ...known) : [];
  const dropped = before && after ? await log('--max-count=1', before, '--not', after) : [];

  return {
    ref,
    before: before ?? noCommit,
    after: after ?? noCommit,
    created: !before,
    deleted: !after,
    forced: dropped.length > 0,
    base_ref: null,
    commits: commits.reverse(),
    head_commit: head,
    repository: {
      id: 1,
      name,
      full_name: fullName,
      owner: { name: owner, login: owner },
      default_branch: defaultBranch,
      clone_url: cloneUrl,
    },
    pusher: author,
    sender: { id: 1, login: owner, type: 'User' },
  };
}

async function readLog({ git }: Repository, revisions: readonly string[]) {
  const format = ['%H', '%T', '%cI', '%an', '%ae', '%cn', '%ce', '%B'].join('%n');
  const records = String(await git(['log', '-z', `--format=${format}`, ...revisions, '--'])).split('\0');
  return records.filter(Boolean).map((record) => {
    const [id, tree, timestamp, authorName, authorEmail, name, email, ...message] = record.split('\n');
    return {
      id,
      tree_id: tree,
      distinct: true,
      message: message.join('\n').trim(),
      timestamp,
      author: { name: authorName, email: authorEmail },
      committer: { name, email },
    };
  });
}
