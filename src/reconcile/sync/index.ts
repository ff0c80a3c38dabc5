import { followBranch } from './branch.ts';
import { compare, type Trouble } from './save.ts';
import { SECOND, type Context } from '../context.ts';
import { markTimerRun } from '../status/health.ts';
import { purgeHistory } from '../status/history.ts';
import { sweepMarks } from '../store/mutex.ts';
import { answersTo } from '../controls/names.ts';
import type { SyncRequest } from '../ports/queue.ts';
import { collectApprovals, markInForce, unseenMerges } from '../pulls/after-merge.ts';
import { changeHead, modify, readHead } from '../store/tables.ts';
import { READ_PATIENCE } from '../status/summary.ts';

/** Follows the branch and compares it with Azure. It never writes to Azure: steps do. */
export async function sync(context: Context, { cause, force, resources }: SyncRequest): Promise<void> {
  const { state, queue, forge } = context;
  const startedAt = context.now();
  if (cause === 'timer') await markTimerRun(context);
  if (force) await forgive(context, resources);

  const merges = await unseenMerges(context);
  await followBranch(context);
  const head = await readHead(state);
  const isNew = head.snapshot !== head.compared;
  if (isNew) await Promise.all([queue.send({ type: 'review' }), collectApprovals(context)]);
  if (head.needsAnotherLook)
    await changeHead(state, (rest) => ({ ...rest, needsAnotherLook: undefined, compared: undefined }));

  const snapshot = await state.snapshots.get(head.snapshot);
  const retryFailed = isNew || head.needsAnotherLook === true;
  const { isComplete = true, unread = [] } = snapshot ? await compare(context, snapshot, retryFailed) : {};
  if (isComplete)
    await changeHead(state, (rest) => ({ ...rest, syncedAt: Math.max(startedAt, rest.syncedAt ?? 0) }));
  // A merge that is not in force asks for a sync when it is scanned, so scanning it now would never end.
  const inForce = isComplete && !head.unreachable ? merges : [];
  await markInForce(context, inForce);

  const delay = isComplete ? retryDelay(context, [head.unreachable, ...unread]) : 1;
  if (delay !== undefined) await queue.send({ type: 'sync', cause: 'follow-up' }, delay);
  await queue.send({ type: 'review' });
  if (forge && (cause === 'timer' || cause === 'resync' || inForce.length > 0))
    await queue.send({ type: 'scan-pulls' });
  if (cause === 'timer') await Promise.all([purgeHistory(context), sweepMarks(context)]);
}

/** What could not be read is tried again soon, for a while, and after that by the timer. */
function retryDelay({ now }: Context, troubles: readonly (Trouble | undefined)[]): number | undefined {
  const delays = troubles
    .filter((trouble) => trouble !== undefined)
    .filter(({ since }) => now() - since < READ_PATIENCE)
    .map(({ since, retryAfterSeconds = 0 }) => Math.max(retryAfterSeconds, 1 + (now() - since) / SECOND));
  return delays.length > 0 ? Math.ceil(delays.reduce((a, b) => Math.min(a, b))) : undefined;
}

/** Clears back-off and the loop breaker's memory. A hold is not touched. */
async function forgive({ state, log }: Context, names: readonly string[] | undefined): Promise<void> {
  const rows = await state.resources.list();
  const chosen = names ? rows.filter(({ value }) => names.some((name) => answersTo(value, name))) : rows;
  if (names && chosen.length === 0) log('warn', `The resync names no known resource: ${names.join(', ')}`);

  for (const { key } of chosen.filter(({ value }) => value.setback ?? value.futility)) {
    await modify(state.resources, key, (record) => {
      if (!record || record.write) return undefined;
      const phase = record.phase === 'failed' ? 'pending' : record.phase;
      return { ...record, phase, setback: undefined, dueAt: undefined, futility: undefined };
    });
  }
}
