import type { PlanningPorts, Ports } from '../context.ts';
import { clearFailures } from '../controls/resync.ts';
import type { SyncRequest } from '../ports/queue.ts';
import { collectApprovals, markActive, unseenMerges } from '../pulls/after-merge.ts';
import { unreadableFor } from '../record/phase.ts';
import { hasMissedRuns, recordTimerRun } from '../status/health.ts';
import { purgeHistory } from '../status/history.ts';
import { sendOnce, sweepTimestamps } from '../store/mutex.ts';
import { readBranch } from '../store/tables.ts';
import { CLOCK_TOLERANCE, SECOND } from '../time.ts';
import { followBranch } from './branch.ts';
import { planAndSave, type Unreadable } from './save.ts';

const LONGEST_DELAY_SECONDS = 120;

/** Follows the branch and compares it with Azure: all of it for the timer or a resync, else what has changed. It cannot write to Azure: steps do. */
export async function sync(
  ports: PlanningPorts<'source' | 'forge' | 'vault'>,
  { cause, force, resources }: SyncRequest,
): Promise<void> {
  const { state, queue, forge } = ports;
  const startedAt = ports.now();
  if (force) await clearFailures(ports, resources);

  const merges = await unseenMerges(ports);
  await followBranch(ports);
  const branch = await readBranch(state);
  // If the timer has died, pushes and events are all that is left to find drift.
  const isOfAll =
    cause === 'timer' || cause === 'resync' || hasMissedRuns(ports, branch.syncedAt ?? startedAt);
  if (branch.snapshot !== branch.compared)
    await Promise.all([queue.send({ type: 'review' }), collectApprovals(ports)]);

  const snapshot = await state.snapshots.get(branch.snapshot);
  const {
    isComplete = true,
    wasOvertaken = false,
    unreadable = [],
  } = snapshot ? await planAndSave(ports, snapshot, { isOfAll, startedAt }) : {};
  // A merge that is not active asks for a sync when it is scanned, so scanning it now would never end.
  const activated = isComplete && !branch.unreachable ? merges : [];
  await markActive(ports, activated);

  const delay = isComplete ? retryDelay(ports, [branch.unreachable ?? [], unreadable].flat()) : 1;
  const next = isOfAll && wasOvertaken ? 'resync' : 'follow-up';
  // While reads fail now and then, every retry asks for another, so those of different syncs must not add up.
  if (delay !== undefined)
    await sendOnce(
      ports,
      `${next}-in-${delay}`,
      { type: 'sync', cause: next },
      delay,
      delay * SECOND - CLOCK_TOLERANCE,
    );
  await queue.send({ type: 'review' });
  if (forge && (isOfAll || activated.length > 0)) await queue.send({ type: 'scan-pulls' });
  if (cause === 'timer')
    await Promise.all([recordTimerRun(ports), purgeHistory(ports), sweepTimestamps(ports)]);
}

/** What could not be read is tried again soon, for a while, and after that by the timer. */
function retryDelay({ now }: Ports, unreadable: readonly Unreadable[]): number | undefined {
  const delays = unreadable
    .filter((each) => now() - each.since < unreadableFor(each))
    .map(({ since, retryAfterSeconds = 0 }) =>
      Math.max(retryAfterSeconds, Math.min(1 + (now() - since) / SECOND, LONGEST_DELAY_SECONDS)),
    );
  return delays.length > 0 ? Math.ceil(delays.reduce((a, b) => Math.min(a, b))) : undefined;
}
