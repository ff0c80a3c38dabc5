import type { Ports } from '../context.ts';
import { isPublic } from '../outbox/audience.ts';
import type { PullRequest } from '../ports/forge.ts';
import { modify } from '../store/tables.ts';
import type { ProposalRow } from './rows.ts';

// Whoever looks at pull requests anyway notices what people do to ours, so that takes no call of its own.

/** After a webhook. */
export const watchProposal = (ports: Ports<'forge'>, seen: PullRequest): Promise<void> =>
  markIf(ports, (row) => row.pull?.number === seen.number && differs(row, seen));

/** With all open pull requests at hand, for the webhook that was lost. */
export const watchProposals = (ports: Ports<'forge'>, open: readonly PullRequest[]): Promise<void> =>
  markIf(ports, async (row) => {
    const seen = open.find(({ number }) => number === row.pull?.number);
    if (!seen) return row.pull?.state === 'open';
    return differs(row, seen) || (await isPublic(ports)) !== (row.isPublic === true);
  });

const differs = ({ pull, branch }: ProposalRow, { state, head }: PullRequest) =>
  state !== pull?.state || (state === 'open' && head !== branch?.head && head !== branch?.next);

async function markIf(
  { state, queue, now }: Ports,
  isStale: (row: ProposalRow) => boolean | Promise<boolean>,
) {
  for (const { key, value } of await state.proposals.list()) {
    if (!value.pull || value.pull.isClosing || !(await isStale(value))) continue;
    await modify(
      state.proposals,
      key,
      (row) => row && { ...row, input: undefined, newsAt: now(), notBefore: undefined },
    );
    await queue.send({ type: 'propose' });
  }
}
