import { z } from 'zod';
import type { Proposal } from '../../reconcile/ports/proposals.ts';
import { written, type Client } from '../client.ts';
import type { ProposalCalls } from '../proposals.ts';
import { isOnOurBranch, pullReply, stateOf } from './common.ts';

export const PULLS = '/repos/{owner}/{repo}/pulls';

export const proposalReply = pullReply.extend({ html_url: z.string() });
type Reply = z.infer<typeof proposalReply>;

export const toProposal = (pull: Reply): Proposal => ({
  number: pull.number,
  url: pull.html_url,
  state: stateOf(pull),
});

/** Gitea takes the same. */
export const proposalWrites = (client: Client): Omit<ProposalCalls, 'list'> => ({
  longestDescription: 65_536,
  open: async (head, base, text) =>
    toProposal(await client.call(`POST ${PULLS}`, { head, base, ...text }, proposalReply)),
  edit: (number, text) => client.call(`PATCH ${PULLS}/{number}`, { number, ...text }, written),
  close: (number) => client.call(`PATCH ${PULLS}/{number}`, { number, state: 'closed' }, written),
});

export const gitHubProposals = (client: Client, owner: string): ProposalCalls => ({
  ...proposalWrites(client),
  async list(head, base) {
    const query = { state: 'all', head: `${owner}:${head}`, base, per_page: 100 };
    // The same owner may have a fork, and GitHub ignores a filter that it cannot read.
    return (await client.list(`GET ${PULLS}`, query, proposalReply))
      .filter((pull) => isOnOurBranch(pull) && pull.head.ref === head && pull.base.ref === base)
      .map(toProposal);
  },
});
