import { createClient } from '../client.ts';
import { fixed } from '../credential.ts';
import type { Host } from '../host.ts';
import { basic } from '../push.ts';
import { createGitLabForge } from './api.ts';
import { gitLabProposals } from './proposals.ts';
import { api } from './rest.ts';
import { gitLabSetup } from './setup.ts';
import { locateProject } from './url.ts';
import { webhooks } from './webhook.ts';

export const gitlab: Host = {
  matches: ({ hostname }) => /^(www\.)?gitlab\./.test(hostname),
  webhooks,
  connect({ repoUrl, branch, token, timeoutMs, ...given }) {
    const { path, apiUrl, webUrl } = locateProject(repoUrl, given.apiUrl);
    const options = { api, apiUrl, names: { project: path }, credential: fixed(token), timeoutMs };
    const [client, hasToken] = [createClient(options), !!token];
    const { credential } = options;
    // Without `.git`, GitLab redirects.
    const [url, user] = [`${webUrl}.git`, 'oauth2'];
    return {
      forge: createGitLabForge(client, options, { webUrl, branch, hasToken }),
      setup: gitLabSetup(client, webUrl, hasToken),
      git: { url, user, token: credential.token },
      proposalCalls: gitLabProposals(client),
      pushes: { api: { ...api, headers: basic(user) }, apiUrl: url, credential },
    };
  },
};
