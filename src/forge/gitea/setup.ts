import { z } from 'zod';
import { NO_COMMIT } from '../../git/names.ts';
import type { Client } from '../client.ts';
import { AS_JSON, loginOfToken, repositoryHooks } from '../github/common.ts';
import { isAllowed, mayAttempt, missingEvents, type Setup } from '../setup.ts';

const EVENTS = {
  push: 'Push',
  pull_request: 'Pull Request',
  pull_request_sync: 'Pull Request Synchronized',
  pull_request_comment: 'Pull Request Comment',
};

export const PUSH_HINT =
  'Give TRUEUP_FORGE_TOKEN the scope write:repository, and its user write access to the repository.';

const repositoryReply = z.object({ permissions: z.object({ admin: z.boolean(), push: z.boolean() }) });

export function giteaSetup(client: Client, webUrl: string, token: string | undefined): Setup {
  const newToken =
    'Make a token with the scopes write:repository, write:issue and read:user, for TRUEUP_FORGE_TOKEN.';
  const makeAdministrator = `Give the token's user Administrator access at ${webUrl}/settings/collaboration.`;

  return {
    lacks: token ? undefined : 'TRUEUP_FORGE_TOKEN',
    guide: {
      ...AS_JSON,
      place: `${webUrl}/settings/hooks`,
      events: Object.values(EVENTS),
      resend: 'open the webhook and click Test Delivery',
      log: 'open the webhook, and see Recent Deliveries',
    },
    async missingRights() {
      const [{ permissions }, mayPost, mayComment, knowsItself] = await Promise.all([
        client.call('GET /repos/{owner}/{repo}', {}, repositoryReply),
        // No state is a number, and no comment is empty.
        mayAttempt(client, 'POST /repos/{owner}/{repo}/statuses/{sha}', { sha: NO_COMMIT, state: 0 }),
        mayAttempt(client, 'POST /repos/{owner}/{repo}/issues/0/comments', { body: '' }),
        isAllowed(loginOfToken(client)),
      ]);
      return [
        !mayPost && { to: 'post statuses', fix: permissions.admin ? newToken : makeAdministrator },
        !mayComment && { to: 'comment on pull requests', fix: newToken },
        !knowsItself && { to: 'ask for its own name, by which it knows its comments', fix: newToken },
        !permissions.admin && { to: 'ask who has write access, which commands need', fix: makeAdministrator },
      ].filter((right) => right !== false);
    },
    // A reader may start a push too, since it could be to refs/for/main.
    missingProposalRights: async () =>
      (await client.call('GET /repos/{owner}/{repo}', {}, repositoryReply)).permissions.push
        ? []
        : [{ to: 'push', fix: PUSH_HINT }],
    hooks: async () =>
      (await repositoryHooks(client, { limit: 50 }))?.map(({ id, active, events, config }) => ({
        url: config.url,
        isActive: active,
        missingEvents: missingEvents(EVENTS, events),
        // Of a form, Gitea signs the payload and not the body that it sends.
        ...(config.content_type === 'form' && {
          faults: [
            [
              'With its content type, no signature matches.',
              'set its content type to application/json',
            ] as const,
          ],
        }),
        send(branch) {
          const route = 'POST /repos/{owner}/{repo}/hooks/{id}/tests?ref={ref}';
          return isAllowed(client.call(route, { id, ref: `refs/heads/${branch}` }, z.unknown()));
        },
      })),
  };
}
