import { tmpdir } from 'node:os';
import { memoize } from '../core/memoize.ts';
import type { Connection, HostSettings } from './host.ts';
import { createProposals } from './proposals.ts';
import { createPusher } from './push.ts';
import * as HOSTS from './registry.ts';
import { readAs, type Webhook, type WebhookRequest } from './webhook.ts';

export type ForgeType = keyof typeof HOSTS;

export const FORGE_TYPES = Object.keys(HOSTS) as ForgeType[];

/** An address that no host claims is taken for a GitHub Enterprise Server. */
export const guessForge = (repoUrl: string): ForgeType =>
  FORGE_TYPES.find((type) => URL.canParse(repoUrl) && HOSTS[type].matches(new URL(repoUrl))) ?? 'github';

export const cleanUrl = (repoUrl: string): string =>
  HOSTS[guessForge(repoUrl)].cleanUrl?.(repoUrl) ?? repoUrl;

interface ForgeSettings extends HostSettings {
  readonly type: ForgeType;
  /** Its name, after which the branches of its proposals are named. */
  readonly deployment?: string;
}

/** Throws at once if the settings are unusable, and makes no request. */
export function connectForge({ type, deployment = 'trueup', ...settings }: ForgeSettings): Connection {
  if (settings.app && type !== 'github')
    throw new Error('Only GitHub has Apps. Leave TRUEUP_GITHUB_APP_ID and TRUEUP_GITHUB_APP_KEY out.');
  const host = HOSTS[type].connect({ ...settings, token: settings.token?.trim() });
  const { forge, setup, git, pushes, proposalCalls: calls } = host;
  const pusher = createPusher({ ...pushes, timeoutMs: settings.timeoutMs });
  const overGit = async () => {
    const { remoteStore } = await import('../git/remote-store.ts');
    return remoteStore(settings.repoUrl.replace(/\/+$/, ''), { ...git, cacheDirectory: tmpdir() });
  };
  // Shared with the source, so that a proposal is built from the folders that a sync has downloaded.
  const store = memoize(git.store ?? overGit);
  return {
    forge,
    git: { ...git, store },
    proposals: createProposals({ deployment, base: settings.branch, store, pusher, calls, forge }),
    setup: {
      ...setup,
      async missingProposalRights() {
        if (!(await pusher.mayStart())) return [{ to: 'push', fix: pushes.api.accessHint }];
        return (await setup.missingProposalRights?.()) ?? [];
      },
    },
  };
}

export const readWebhook = (type: ForgeType, request: WebhookRequest, secret: string | undefined): Webhook =>
  readAs(HOSTS[type].webhooks, request, secret);
