import { GitFailure } from './git.ts';
import { apiError, json, Refusal, type Call, type Reply, type Route } from './http.ts';
import { author, type Repository } from './repository.ts';
import { links, repositoryApi } from './shapes.ts';

const signature = {
  GIT_AUTHOR_NAME: author.name,
  GIT_AUTHOR_EMAIL: author.email,
  GIT_COMMITTER_NAME: author.name,
  GIT_COMMITTER_EMAIL: author.email,
};

const ask = async ({ git }: Repository, ...args: string[]) =>
  String(await git(args, { env: signature })).trim();

export async function contains(repository: Repository, tip: string, commit: string): Promise<boolean> {
  return (await ask(repository, 'rev-list', '--max-count=1', commit, '--not', tip)) === '';
}

export interface Merge {
  readonly ours: string;
  readonly theirs: string;
  readonly message: string;
  readonly squash?: boolean;
}

/** Writes the commit and moves no ref. It needs git 2.38, which can merge without a work tree. */
export async function writeMerge(repository: Repository, merge: Merge): Promise<string> {
  const { ours, theirs, message, squash } = merge;
  const tree = await ask(repository, 'merge-tree', '--write-tree', ours, theirs).catch((error: unknown) => {
    // It prints the conflicts. Any other failure prints nothing.
    const isConflict = error instanceof GitFailure && error.output.length > 0;
    throw isConflict ? new Refusal(405, 'Pull Request is not mergeable') : error;
  });
  const parents = squash ? ['-p', ours] : ['-p', ours, '-p', theirs];
  return ask(repository, 'commit-tree', ...parents, '-m', message, tree);
}

/** Comparisons, without their lists of commits and files. */
export function compareRoute(repository: Repository): Route {
  async function commitJson(origin: string, sha: string) {
    const shown = await ask(repository, 'show', '--no-patch', '--format=%T%n%P%n%B', sha);
    const [tree = '', parents = '', ...message] = shown.split('\n');
    const reference = (id: string) => ({ sha: id, url: `${repositoryApi(origin)}/commits/${id}` });
    const { url } = reference(sha);
    const nobody = { author: null, committer: null };
    return {
      sha,
      node_id: sha,
      url,
      ...links(url, 'html comments'),
      ...nobody,
      commit: { ...nobody, url, message: message.join('\n'), comment_count: 0, tree: reference(tree) },
      parents: parents.split(' ').filter(Boolean).map(reference),
    };
  }

  async function compare({ params, url: { origin } }: Call): Promise<Reply> {
    const [base, head] = await Promise.all(
      [params.base, params.head].map((ref = '') => repository.resolve(ref)),
    );
    if (!base || !head) return apiError(404, 'Not Found');
    const mergeBase = await ask(repository, 'merge-base', base, head).catch(() => undefined);
    if (!mergeBase) return apiError(404, `No common ancestor between ${base} and ${head}.`);

    const counts = await ask(repository, 'rev-list', '--left-right', '--count', `${base}...${head}`);
    const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
    const url = `${repositoryApi(origin)}/compare/${base}...${head}`;
    return json(200, {
      url,
      ...links(url, 'html permalink diff patch'),
      base_commit: await commitJson(origin, base),
      merge_base_commit: await commitJson(origin, mergeBase),
      status: ahead && behind ? 'diverged' : ahead ? 'ahead' : behind ? 'behind' : 'identical',
      ahead_by: ahead,
      behind_by: behind,
      total_commits: ahead,
      commits: [],
    });
  }

  return { method: 'GET', path: /^\/compare\/(?<base>.+)\.\.\.(?<head>.+)$/, handle: compare };
}
