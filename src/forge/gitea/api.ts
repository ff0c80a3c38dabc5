import { z } from 'zod';
import { ForgeError, type Forge } from '../../reconcile/ports/forge.ts';
import type { Api, Client } from '../client.ts';
import { deliver, hasStatus, unlessMissing } from '../failure.ts';
import { bearer, commonCalls, postStatus } from '../github/common.ts';
import { encodePath } from '../text.ts';

export const api: Api = {
  name: 'Gitea',
  headers: bearer,
  accessHint:
    'Check that TRUEUP_FORGE_TOKEN is valid and has the scopes write:repository, write:issue and read:user.',
};

const pageSize = { limit: 50 };
const commit = z.object({ sha: z.string() });
const commitWithParents = commit.extend({ parents: z.array(commit).nullish() });
const features = z.object({ empty: z.boolean(), has_pull_requests: z.boolean() });

export function createGiteaForge(
  client: Client,
  webUrl: string,
  ourLogin: () => Promise<string | undefined>,
): Forge {
  const common = commonCalls(client, { pageSize, baseFilter: 'base_branch', ourLogin });

  return {
    ...common,
    setStatus: (sha, status) => deliver(() => postStatus(client, sha, status)),
    openPulls: (base) =>
      common.openPulls(base).catch(async (error: unknown) => {
        // A repository that can have no pull requests answers as one that we may not see.
        const found = hasStatus(error, 404) && (await client.call('GET /repos/{owner}/{repo}', {}, features));
        if (found && (found.empty || !found.has_pull_requests)) return [];
        throw error;
      }),
    mergeGroups: () => Promise.resolve([]),
    // Only an edit or a later attachment moves the time, and the API does not say which it was.
    isEdited: ({ changedAt }) => Promise.resolve(changedAt !== undefined),
    mergeBase: ({ head }, base) => findMergeBase(client, head, base),
    isInHistory: async (sha, tip) => (await unlessMissing(isAncestor(client, sha, tip))) === true,
    canWrite: (person) =>
      common.canWrite(person).catch((error: unknown) => {
        if (!hasStatus(error, 403) || error.kind !== 'denied') throw error;
        throw new ForgeError(
          'Gitea tells only an administrator who may write. ' +
            'Make the user of TRUEUP_FORGE_TOKEN an administrator of this repository.',
          error.retryAfterSeconds,
        );
      }),
    lineUrl: (sha, file, line) => `${webUrl}/src/commit/${sha}/${encodePath(file)}#L${line}`,
    commitUrl: (sha) => `${webUrl}/commit/${sha}`,
  };
}

const COMMITS = 'GET /repos/{owner}/{repo}/commits';
const between = (sha: string, not: string) => ({ sha, not, stat: false, files: false, verification: false });

const isAncestor = async (client: Client, older: string, newer: string) =>
  (await client.call(COMMITS, { ...between(older, newer), limit: 1 }, z.array(commit))).length === 0;

/**
 * A pull request's `merge_base` is refreshed in the background, if at all, and a comparison names none.
 * So it is worked out: the head's own commits hang on shared ones, and the merge base is the newest of those.
 */
async function findMergeBase(client: Client, head: string, base: string): Promise<string> {
  const own = await client.list(COMMITS, { ...between(head, base), ...pageSize }, commitWithParents);
  if (own.length === 0) return head;

  const shared = new Set(own.flatMap(({ parents }) => parents ?? []).map(({ sha }) => sha));
  for (const { sha } of own) shared.delete(sha);

  let newest: string | undefined;
  for (const candidate of shared) {
    if (newest === undefined || (await isAncestor(client, newest, candidate))) newest = candidate;
  }
  if (newest === undefined) throw new ForgeError(`${head} and ${base} have no history in common.`);
  return newest;
}
