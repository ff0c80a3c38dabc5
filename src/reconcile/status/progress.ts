import { PROGRESS_REQUESTED } from '../apply/save-result.ts';
import { releaseTurns } from '../apply/turns.ts';
import type { Ports } from '../context.ts';
import { enqueueNotices } from '../notices/enqueue.ts';
import { deliver } from '../outbox/deliver.ts';
import { requestProposals } from '../proposals/index.ts';
import { exclusively } from '../store/mutex.ts';
import { updateCommitStatus } from './commit-status.ts';
import { readOpenSummary } from './summary.ts';

/** Looks at all open work together: starts what had to go last, and tells the Git host how things stand. */
export async function checkProgress(ports: Ports<'forge' | 'channels' | 'proposals'>): Promise<void> {
  const ran = await exclusively(ports, 'review', { type: 'review' }, async () => {
    // Cleared before reading, so that whatever happens from here on asks for a check of its own.
    const requested = await ports.state.timestamps.get(PROGRESS_REQUESTED);
    if (requested) await ports.state.timestamps.remove(requested);
    const summary = await readOpenSummary(ports);
    await releaseTurns(ports, summary);
    if (ports.forge) await updateCommitStatus(ports, summary);
    await enqueueNotices(ports, summary);
    await requestProposals(ports, summary);
  });
  if (ran) await deliver(ports);
}
