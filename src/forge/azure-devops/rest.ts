import type { TokenCredential } from '@azure/core-auth';
import type { TeamProjectReference } from 'azure-devops-node-api/interfaces/CoreInterfaces.js';
import type {
  GitCommit,
  GitRepository,
  GitUserDate,
} from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { z } from 'zod';
import { firstLineOf } from '../../core/error.ts';
import type { Api, Client } from '../client.ts';
import { renewing, type Credential } from '../credential.ts';
import { denial, unlessAbsent } from '../failure.ts';
import { commitId, type Fields } from '../shapes.ts';

export const REPO = '/{project}/_apis/git/repositories/{repo}';

/** The oldest version in which the statuses of a pull request are no preview. Server 2022 has it. */
const VERSION = '7.0';
/** The same in every tenant. */
const SCOPE = '499b84ac-1321-427f-aa17-267ca6975798/.default';

function apiWith(authorization: (token: string) => string, accessHint: string): Api {
  return {
    name: 'Azure DevOps',
    accessHint,
    headers: (token) => ({
      authorization: token && authorization(token),
      // Asks for a 401 in place of the page to sign in.
      'x-tfs-fedauthredirect': 'Suppress',
    }),
    prepare: (send) => (address, init) => {
      const url = new URL(address instanceof Request ? address.url : address);
      if (!url.searchParams.has('api-version')) url.search += `${url.search && '&'}api-version=${VERSION}`;
      return send(url, init);
    },
  };
}

export const tokenApi = apiWith(
  (token) => `Basic ${Buffer.from(`:${token}`).toString('base64')}`,
  'Check TRUEUP_REPO, that TRUEUP_FORGE_TOKEN is a personal access token that has not expired, with the scopes Code (Read, Status) ' +
    'and Pull Request Threads (Read & write), and that its user may contribute to this repository.',
);

export const identityApi = apiWith(
  (token) => `Bearer ${token}`,
  "Check TRUEUP_REPO, and that the app's managed identity is a user of the organization, with Basic access, and may contribute to " +
    'this repository. If the organization is in another tenant, set TRUEUP_FORGE_TOKEN.',
);

export const PROPOSAL_HINT =
  'In the repository\'s Security, allow trueup\'s user "Contribute", "Create branch" and "Contribute to pull requests". ' +
  'A token also needs the scope Code (Read & write).';

export function credentialOf(identity: TokenCredential): Credential {
  const access = renewing(async () => {
    const found = await identity.getToken(SCOPE).catch(firstLineOf);
    if (typeof found === 'object' && found)
      return { token: found.token, expiresAt: found.expiresOnTimestamp };
    const reason = `The managed identity got no token for Azure DevOps: ${found ?? 'none was given'}`;
    throw denial(reason, 'Outside Azure, run "az login" or set TRUEUP_FORGE_TOKEN.', 401);
  });
  return { token: async () => (await access.current()).token, rejected: access.clear };
}

export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({ value: z.array(item) }).transform(({ value }) => value);

const repositoryReply = z.object({
  id: z.string(),
  project: z.object({ id: z.string(), visibility: z.string() } satisfies Fields<TeamProjectReference>),
} satisfies Fields<GitRepository>);

export const readRepository = (client: Client) => client.call(`GET ${REPO}`, {}, repositoryReply);

const commitReply = z.object({
  commitId,
  treeId: commitId,
  parents: z.array(commitId).default([]),
  comment: z.string().optional(),
  author: z.object({ name: z.string().optional() } satisfies Fields<GitUserDate>).optional(),
} satisfies Fields<GitCommit>);

export const readCommit = (client: Client, id: string) =>
  unlessAbsent(client.call(`GET ${REPO}/commits/{id}`, { id }, commitReply), () => readRepository(client));
