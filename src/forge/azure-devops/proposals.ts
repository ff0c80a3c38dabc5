import type { GitPullRequest } from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import type { z } from 'zod';
import type { Proposal } from '../../reconcile/ports/proposals.ts';
import type { Client } from '../client.ts';
import type { ProposalCalls } from '../proposals.ts';
import type { Sent } from '../shapes.ts';
import { escape } from './markdown.ts';
import { PULL, pullReply, searchPulls, STATES } from './pulls.ts';
import { REPO } from './rest.ts';

export function azureDevOpsProposals(client: Client, webUrl: string): ProposalCalls {
  const toProposal = ({ pullRequestId: number, status }: z.infer<typeof pullReply>): Proposal => ({
    number,
    url: `${webUrl}/pullrequest/${number}`,
    state: STATES[status],
  });
  const refsOf = (head: string, base: string) => ({
    sourceRefName: `refs/heads/${head}`,
    targetRefName: `refs/heads/${base}`,
  });
  const update = (number: number, fields: Sent<GitPullRequest>) =>
    client.call(`PATCH ${PULL}`, { number, ...fields }, pullReply);

  return {
    longestDescription: 4000,
    escape,
    list: async (head, base) =>
      (await searchPulls(client, { status: 'all', ...refsOf(head, base) }))
        .filter(({ forkSource }) => !forkSource)
        .map(toProposal),
    async open(head, base, { title, body: description }) {
      const request = { ...refsOf(head, base), title, description } satisfies Sent<GitPullRequest>;
      return toProposal(await client.call(`POST ${REPO}/pullRequests`, request, pullReply));
    },
    edit: (number, { title, body: description }) => update(number, { title, description }),
    close: (number) => update(number, { status: 'abandoned' }),
  };
}
