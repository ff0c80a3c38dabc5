import { z } from 'zod';
import { NO_COMMIT } from '../../git/names.ts';
import type { Client } from '../client.ts';
import { isAllowed, mayAttempt, missingEvents, unlessDenied, type Setup } from '../setup.ts';
import { AS_JSON, repositoryHooks } from './common.ts';

const EVENTS = { push: 'Pushes', pull_request: 'Pull requests', issue_comment: 'Issue comments' };
const APP_EVENTS = { push: 'Push', pull_request: 'Pull request', issue_comment: 'Issue comment' };

const RIGHTS = [
  {
    to: 'post statuses',
    permission: 'statuses',
    label: 'Commit statuses',
    attempt: (client: Client) =>
      mayAttempt(client, 'POST /repos/{owner}/{repo}/statuses/{sha}', { sha: NO_COMMIT, state: 'pending' }),
  },
  {
    to: 'comment on pull requests',
    permission: 'pull_requests',
    label: 'Pull requests',
    // It takes the same permission as a comment, and needs no pull request to exist.
    attempt: (client: Client, branch: string) =>
      mayAttempt(client, 'POST /repos/{owner}/{repo}/pulls', { head: branch, base: branch }),
  },
];

/** GitHub does not say what a token may do, so each right is tried. */
export function tokenSetup(client: Client, webUrl: string, token: string | undefined): Setup {
  return {
    lacks: token ? undefined : 'TRUEUP_FORGE_TOKEN, or TRUEUP_GITHUB_APP_ID and TRUEUP_GITHUB_APP_KEY',
    guide: {
      ...AS_JSON,
      place: `${webUrl}/settings/hooks`,
      events: Object.values(EVENTS),
      resend: 'open the webhook, then Recent Deliveries, open one and click Redeliver',
      log: 'open the webhook, then Recent Deliveries',
    },
    async missingRights(branch) {
      const granted = await Promise.all(RIGHTS.map(({ attempt }) => attempt(client, branch)));
      return RIGHTS.filter((_, at) => !granted[at]).map(({ to, label }) => ({
        to,
        fix: `Give the token the permission ${label}: Read and write (a classic token, the scope repo), and its account write access to the repository.`,
      }));
    },
    hooks: async () =>
      (await repositoryHooks(client, { per_page: 100 }))?.map(({ id, active, events, config }) => ({
        url: config.url,
        isActive: active,
        missingEvents: missingEvents(EVENTS, events),
        send: () =>
          isAllowed(client.call('POST /repos/{owner}/{repo}/hooks/{id}/pings', { id }, z.unknown())),
      })),
  };
}

const installationReply = z.object({
  permissions: z.record(z.string(), z.string()),
  events: z.array(z.string()),
});
const deliveryReply = z.object({ id: z.union([z.number(), z.bigint()]), event: z.string() });

/** `asApp` calls as the App itself, not as its installation. */
export function appSetup(asApp: Client): Setup {
  const place = "the App's page on GitHub (Settings > Developer settings > GitHub Apps)";
  const installation = () => asApp.call('GET /repos/{owner}/{repo}/installation', {}, installationReply);

  /** An App cannot be pinged. A ping or a push that comes again asks for no more than a look at the branch. */
  async function redeliver(): Promise<boolean> {
    const recent = await asApp.call('GET /app/hook/deliveries', { per_page: 100 }, z.array(deliveryReply));
    const id = recent.find(({ event }) => event === 'ping' || event === 'push')?.id.toString();
    const route = 'POST /app/hook/deliveries/{id}/attempts';
    return id !== undefined && isAllowed(asApp.call(route, { id }, z.unknown()));
  }

  return {
    guide: {
      ...AS_JSON,
      place,
      events: Object.values(APP_EVENTS),
      resend: 'open Advanced, open a delivery and click Redeliver',
      log: 'open Advanced',
    },
    async missingRights() {
      const { permissions } = await installation();
      return RIGHTS.filter(({ permission }) => permissions[permission] !== 'write').map(({ to, label }) => ({
        to,
        fix: `At ${place}, open Permissions & events and set ${label} to Read and write. Then accept the change where the App is installed.`,
      }));
    },
    async hooks() {
      const { events } = await installation();
      // An App without a webhook answers 404.
      const config = await unlessDenied(
        asApp.call('GET /app/hook/config', {}, z.object({ url: z.string().nullish() })),
      );
      if (!config?.url) return [];
      return [
        {
          url: config.url,
          isActive: true,
          missingEvents: missingEvents(APP_EVENTS, events),
          send: redeliver,
        },
      ];
    },
  };
}
