import { SECOND, type Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import type { ResourceRecord } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';

/** Beyond this, no message is queued and the timer picks the work up. */
const LONGEST_DELAY_SECONDS = 600;

/** A queue's clock is not ours. */
export const CLOCK_TOLERANCE = SECOND / 2;

export const isSettled = ({ phase, action, owesRestart }: ResourceRecord): boolean =>
  phase === 'synced' ||
  phase === 'drifted' ||
  phase === 'ignored' ||
  (phase === 'paused' && action === 'none' && !owesRestart);

export const awaitsRestart = (record: ResourceRecord): boolean =>
  record.owesRestart === true && record.action === 'none';

export const hasWork = ({ write, phase, parked }: ResourceRecord): boolean =>
  write !== undefined || (!parked && (phase === 'pending' || phase === 'failed'));

export const isCurrent = (snapshot: Snapshot, record: ResourceRecord): boolean =>
  record.digest === snapshot.digestFor(keyOf(record.id));

/** Whether what depends on a resource may go ahead. A change to it that is put off stops nothing else. */
export function isUsable(snapshot: Snapshot, record: ResourceRecord | undefined): boolean {
  if (!record || !isCurrent(snapshot, record)) return false;
  const isPutOff = record.phase === 'held' || record.phase === 'waiting' || record.phase === 'paused';
  const exists = record.action === 'update' || record.action === 'none';
  return isSettled(record) || awaitsRestart(record) || (isPutOff && exists);
}

/** Queues a step for when the record is due. */
export async function scheduleStep({ queue, now }: Context, record: ResourceRecord): Promise<void> {
  const delay = Math.max(0, Math.ceil(((record.dueAt ?? 0) - now()) / SECOND));
  if (delay <= LONGEST_DELAY_SECONDS) await queue.send({ type: 'step', key: keyOf(record.id) }, delay);
}
