import { z } from 'zod';
import { memoize } from '../../core/memoize.ts';
import type { Forge } from '../../reconcile/ports/forge.ts';
import type { Api, Client, ClientOptions } from '../client.ts';
import { deliver, unlessMissing } from '../failure.ts';
import { encodePath } from '../text.ts';
import type { Installation } from './app.ts';
import { writeCheckRun } from './check-run.ts';
import { commonCalls, loginOfToken, postStatus } from './common.ts';
import { createNodeReader } from './graphql.ts';
import { REST } from './rest.ts';

export const tokenApi: Api = {
  ...REST,
  accessHint:
    'Check that TRUEUP_FORGE_TOKEN is valid and may write commit statuses and pull requests in this repository. ' +
    'A fine-grained token does not work for a collaborator, and an organization may have to approve a token first.',
};

const comparison = z.object({ merge_base_commit: z.object({ sha: z.string() }) });
const reference = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) });
const lastEdit = z.object({ lastEditedAt: z.string().nullable() });
const merge = z.object({ mergeCommit: z.object({ oid: z.string() }).nullable() });

export function createGitHubForge(
  client: Client,
  options: ClientOptions,
  webUrl: string,
  installation?: Installation,
): Forge {
  const readNode = createNodeReader(options);
  const ourLogin = memoize(async () => {
    if (installation) return installation.login();
    return (await options.credential.token()) ? loginOfToken(client) : undefined;
  });

  const mergeCommitOf = async (nodeId: string | undefined) =>
    (await readNode(nodeId, 'PullRequest { mergeCommit { oid } }', merge)).mergeCommit?.oid;

  async function mergeBase(head: string, base: string): Promise<string> {
    const route = 'GET /repos/{owner}/{repo}/compare/{base}...{head}';
    return (await client.call(route, { base, head, per_page: 1 }, comparison)).merge_base_commit.sha;
  }

  return {
    ...commonCalls(client, { pageSize: { per_page: 100 }, baseFilter: 'base', ourLogin, mergeCommitOf }),

    async mergeGroups(base) {
      const queue = `heads/gh-readonly-queue/${base}/`;
      const route = 'GET /repos/{owner}/{repo}/git/matching-refs/{start}';
      const found = await client.call(route, { start: `${queue}pr-` }, z.array(reference));
      // One with a further slash belongs to another branch, such as `${base}/pr-x`.
      return found
        .filter(({ ref }) => !ref.slice(`refs/${queue}`.length).includes('/'))
        .map(({ ref, object }) => ({ commit: object.sha, ref }));
    },

    // A comment's times also differ once it is hidden, and now and then from the start.
    isEdited: async ({ changedAt, nodeId }) =>
      changedAt !== undefined &&
      (await readNode(nodeId, 'IssueComment { lastEditedAt }', lastEdit)).lastEditedAt !== null,

    setStatus: (commit, status) =>
      deliver(async () => {
        await postStatus(client, commit, status);
        if (await installation?.mayWriteChecks()) await writeCheckRun(client, commit, status);
      }),

    mergeBase: ({ head }, base) => mergeBase(head, base),
    isInHistory: async (commit, tip) => (await unlessMissing(mergeBase(commit, tip))) === commit,

    lineUrl: (commit, file, line) => `${webUrl}/blob/${commit}/${encodePath(file)}#L${line}`,
    commitUrl: (commit) => `${webUrl}/commit/${commit}`,
  };
}
