import { memoize } from '../../core/memoize.ts';
import { createClient } from '../client.ts';
import { fixed } from '../credential.ts';
import { loginOfToken } from '../github/common.ts';
import { splitUrl } from '../github/url.ts';
import { webhooks } from '../github/webhook.ts';
import type { Host } from '../host.ts';
import { basic } from '../push.ts';
import { api, createGiteaForge } from './api.ts';
import { giteaProposals } from './proposals.ts';
import { giteaSetup, PUSH_HINT } from './setup.ts';

/** For Forgejo too. Both follow GitHub's API for most of what trueup needs, and may live under a sub-path. */
export const gitea: Host = {
  matches: ({ hostname }) => /^(codeberg\.org$|gitea\.|forgejo\.)/.test(hostname),
  webhooks,
  connect({ repoUrl, apiUrl, token, timeoutMs }) {
    const found = splitUrl(repoUrl);
    if (!found)
      throw new Error('TRUEUP_REPO names no owner and repository, as https://codeberg.org/shop/infra does.');
    const { root, webUrl, ...names } = found;
    const credential = fixed(token);
    const client = createClient({ api, apiUrl: apiUrl ?? `${root}/api/v1`, names, credential, timeoutMs });
    const ourLogin = memoize(async () => (token ? loginOfToken(client) : undefined));
    return {
      forge: createGiteaForge(client, webUrl, ourLogin),
      setup: giteaSetup(client, webUrl, token),
      git: credential,
      proposalCalls: giteaProposals(client, ourLogin),
      pushes: {
        api: { name: api.name, headers: basic('x-access-token'), accessHint: PUSH_HINT },
        apiUrl: `${webUrl}.git`,
        credential,
      },
    };
  },
};
