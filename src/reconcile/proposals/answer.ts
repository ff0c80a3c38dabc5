import { isAtOrBelow } from '../../core/id.ts';
import { applyEvent } from '../apply/save-result.ts';
import { recordEvent } from '../status/history.ts';
import { requestSync } from '../sync/request.ts';
import { isAtTip, Overtaken, type Job } from './job.ts';
import type { Pull } from './rows.ts';

/** Learns what has become of the pull request. Tells whether that was a "no", or took one back. */
export async function readAnswer(job: Job): Promise<boolean> {
  const { ports, forge, proposals, subject } = job;
  const { pull, branch, isOpening } = job.row();
  const opened = isOpening && branch ? await proposals.find(branch.name) : undefined;
  if (opened?.state === 'open') await job.save({ pull: { ...opened, shown: [] }, isOpening: undefined });
  if (!pull || opened?.state === 'open') return false;

  const state = (await forge.pull(pull.number))?.state;
  // One that the host no longer has was not closed, and a host that calls a merged one open is behind.
  if (state === pull.state || pull.state === 'merged') return false;
  const isAnswer = !pull.isClosing && pull.shown.length > 0 && (state === 'closed' || state === 'open');
  if (isAnswer) await pass(job, pull, state === 'closed' ? 'declined' : 'reopened');
  await job.save({ pull: state && { ...pull, state } });
  if (isAnswer && state === 'closed') {
    const about = { id: subject.id, kind: subject.kind, commit: job.snapshot.commit };
    await recordEvent(ports, { ...about, event: 'decline', detail: `Pull request ${pull.number}.` });
  }
  return isAnswer;
}

/** The record changes first and the row last, so a crash in between only repeats this. */
async function pass(
  { ports, snapshot, subject, subjects }: Job,
  { shown }: Pull,
  type: 'declined' | 'reopened',
) {
  // Whoever commits the change by hand and then closes the pull request has said yes.
  if (!(await isAtTip(ports, snapshot))) throw new Overtaken();
  const ids = subjects
    .filter(
      ({ id, wentWith }) => id === subject.id || (wentWith !== undefined && isAtOrBelow(id, subject.id)),
    )
    .map(({ id }) => id);
  for (const id of ids) await applyEvent(ports, id, { type, digests: shown });
  await requestSync(ports, ids);
}
