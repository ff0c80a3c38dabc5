import type { MergeRequestSchema } from '@gitbeaker/rest';
import { z } from 'zod';
import type { Proposal } from '../../reconcile/ports/proposals.ts';
import { written, type Client } from '../client.ts';
import type { ProposalCalls } from '../proposals.ts';
import type { Fields } from '../shapes.ts';
import { isFork, MERGE_REQUEST, mergeRequestReply, STATES } from './merge-requests.ts';
import { PAGE_SIZE, PROJECT } from './rest.ts';

const MERGE_REQUESTS = `${PROJECT}/merge_requests`;

const proposalReply = mergeRequestReply.extend({ web_url: z.string() } satisfies Fields<MergeRequestSchema>);

const toProposal = ({ iid, web_url: url, state }: z.infer<typeof proposalReply>): Proposal => ({
  number: iid,
  url,
  state: STATES[state],
});

export const gitLabProposals = (client: Client): ProposalCalls => ({
  longestDescription: 1_000_000,
  // A quick action in a description runs with our rights.
  escape: (markdown) => markdown.replace(/^(?=\/\w+(\s|$))/gm, '\u200b'),

  async list(head, base) {
    const query = { state: 'all', source_branch: head, target_branch: base, ...PAGE_SIZE };
    const found = await client.list(`GET ${MERGE_REQUESTS}`, query, proposalReply);
    return found.filter((request) => !isFork(request)).map(toProposal);
  },
  async open(head, base, { title, body: description }) {
    const request = { source_branch: head, target_branch: base, title, description };
    return toProposal(await client.call(`POST ${MERGE_REQUESTS}`, request, proposalReply));
  },
  edit: (number, { title, body: description }) =>
    client.call(`PUT ${MERGE_REQUEST}`, { number, title, description }, written),
  close: (number) => client.call(`PUT ${MERGE_REQUEST}`, { number, state_event: 'close' }, written),
});
