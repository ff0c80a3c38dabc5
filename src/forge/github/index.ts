import { createClient } from '../client.ts';
import { fixed } from '../credential.ts';
import type { Host } from '../host.ts';
import { basic } from '../push.ts';
import { createGitHubForge, tokenApi } from './api.ts';
import { appApi, findInstallation, PUSH_HINT } from './app.ts';
import { gitHubProposals } from './proposals.ts';
import { appSetup, tokenSetup } from './setup.ts';
import { locateRepository } from './url.ts';
import { webhooks } from './webhook.ts';

const TOKEN_PUSH_HINT =
  'Give TRUEUP_FORGE_TOKEN the permission Contents: Read and write (a classic token, the scope repo), and its account write access to the repository.';

export const github: Host = {
  matches: ({ hostname }) => hostname === 'github.com',
  webhooks,
  connect({ repoUrl, apiUrl, token, app, timeoutMs }) {
    const repository = locateRepository(repoUrl, apiUrl);
    const { owner, repo, webUrl } = repository;
    const where = { apiUrl: repository.apiUrl, names: { owner, repo }, timeoutMs };
    const installation = app && findInstallation(app, where);
    const options = { ...where, api: app ? appApi : tokenApi, credential: installation ?? fixed(token) };
    const client = createClient(options);
    return {
      forge: createGitHubForge(client, options, webUrl, installation),
      setup: installation ? appSetup(installation.asApp) : tokenSetup(client, webUrl, token),
      git: { token: options.credential.token },
      proposalCalls: gitHubProposals(client, owner),
      pushes: {
        api: {
          name: options.api.name,
          headers: basic('x-access-token'),
          accessHint: app ? PUSH_HINT : TOKEN_PUSH_HINT,
        },
        apiUrl: `${webUrl}.git`,
        credential: installation?.forPushing ?? options.credential,
      },
    };
  },
};
