import { idKey, nameOf } from '../../core/id.ts';
import { indexById } from '../../core/plan/order.ts';
import type { ProposalStatus } from '../../report/status/model.ts';
import type { Ports } from '../context.ts';
import type { Summary } from '../status/summary.ts';
import {
  isAsked,
  isMergedAlready,
  limitOf,
  obstacleTo,
  roomAmong,
  subjectsOf,
  type Subject,
} from './subjects.ts';

const whyNoRoom = (limit: number) =>
  limit === 0
    ? 'policy.maxProposals is 0, so none is opened.'
    : `It waits for its turn, as policy.maxProposals allows ${limit} at a time.`;

/** Tells of each resource which pull request offers its change to Git, or why none does. */
export async function readProposals(ports: Ports<'forge'>, summary: Summary) {
  const { branch, snapshot, entries } = summary;
  const rows = entries.some(({ row }) => row?.value.offers) ? await ports.state.proposals.list() : [];
  const subjects = indexById(subjectsOf(summary, rows));
  const obstacle = obstacleTo(ports, branch);
  const whyNotYet = snapshot && roomAmong(rows, snapshot) <= 0 ? whyNoRoom(limitOf(snapshot)) : undefined;

  function statusOf(subject: Subject): ProposalStatus | undefined {
    const { record, row, offers, wentWith } = subject;
    const { pull, failure, isOpening } = row?.value ?? {};
    const [link, trouble] = [pull && { number: pull.number, url: pull.url }, obstacle ?? failure?.reason];
    if (!record?.offers) return undefined;
    if (wentWith !== undefined)
      return {
        state: 'none',
        reason: `It was deleted with ${nameOf(wentWith)}, and shares the answer to that.`,
      };
    if (offers.length === 0)
      return record.declined && { state: 'declined', ...(pull?.state === 'closed' && link) };
    if (pull?.state === 'open') return { state: 'open', ...link, reason: trouble };
    if (isMergedAlready(subject, row?.value)) return { state: 'merged', ...link };
    const waiting = isOpening ? undefined : whyNotYet;
    return isAsked(subject)
      ? { state: 'none', reason: trouble ?? waiting ?? 'One is about to be opened.' }
      : undefined;
  }

  return (id: string): ProposalStatus | undefined => {
    const subject = subjects.get(idKey(id));
    return subject && statusOf(subject);
  };
}
