import { LIMITS } from '../../git/limits.ts';
import { createClient } from '../client.ts';
import { fixed } from '../credential.ts';
import type { Host } from '../host.ts';
import { rateLimit } from '../rate-limit.ts';
import { createAzureDevOpsForge } from './api.ts';
import { azureDevOpsProposals } from './proposals.ts';
import { credentialOf, identityApi, PROPOSAL_HINT, tokenApi } from './rest.ts';
import { azureDevOpsSetup } from './setup.ts';
import { cleanUrl, isServices, locateRepository } from './url.ts';
import { webhooks } from './webhook.ts';

export const azureDevOps: Host = {
  matches: (url) => isServices(url) || url.pathname.includes('/_git/'),
  cleanUrl,
  webhooks,
  connect({ repoUrl, token, identity, timeoutMs, ...given }) {
    const repository = locateRepository(repoUrl, given.apiUrl);
    const { apiUrl, project, repo, webUrl } = repository;
    // The identity's token opens every organization that knows it, so no other server may see it. Plain HTTP is on loopback.
    const isIdentity = identity && !token && (isServices(new URL(apiUrl)) || apiUrl.startsWith('http:'));
    const options = {
      apiUrl,
      names: { project, repo },
      limit: rateLimit(tokenApi.name),
      ...(isIdentity
        ? { api: identityApi, credential: credentialOf(identity) }
        : { api: tokenApi, credential: fixed(token) }),
    };
    const client = createClient({ ...options, timeoutMs });
    const forReading = createClient({ ...options, timeoutMs: timeoutMs ?? LIMITS.timeoutMs });
    const proposing = { ...options, api: { ...options.api, accessHint: PROPOSAL_HINT }, timeoutMs };
    return {
      forge: createAzureDevOpsForge(client, repository),
      setup: azureDevOpsSetup(client, repository, isIdentity || token ? undefined : 'TRUEUP_FORGE_TOKEN'),
      git: { store: async () => (await import('./store.ts')).restStore(forReading, webUrl) },
      proposalCalls: azureDevOpsProposals(createClient(proposing), webUrl),
      pushes: { ...proposing, apiUrl: webUrl },
    };
  },
};
