import type { z } from 'zod';
import type { Client } from '../client.ts';
import { isOnOurBranch } from '../github/common.ts';
import { proposalReply, proposalWrites, PULLS, toProposal } from '../github/proposals.ts';
import type { ProposalCalls } from '../proposals.ts';

/**
 * Gitea's list has no filter for the head, and `pulls/{base}/{head}` gives the oldest. So the open ones are searched,
 * and then the closed ones that we opened, which spares reading the repository's whole history.
 */
export const giteaProposals = (
  client: Client,
  ourLogin: () => Promise<string | undefined>,
): ProposalCalls => ({
  ...proposalWrites(client),
  async list(head, base) {
    // Once the branch is deleted, only the label still names it.
    const isWanted = (pull: z.infer<typeof proposalReply>) =>
      isOnOurBranch(pull) && pull.head.label === head && pull.base.ref === base;
    const search = async (query: Record<string, string | undefined>) =>
      (await client.list(`GET ${PULLS}`, { ...query, base_branch: base, limit: 50 }, proposalReply, isWanted))
        .filter(isWanted)
        .map(toProposal);

    const open = await search({ state: 'open' });
    return open.length > 0 ? open : search({ state: 'closed', poster: await ourLogin() });
  },
});
