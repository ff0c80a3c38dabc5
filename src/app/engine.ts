import pLimit from 'p-limit';
import { step } from '../reconcile/apply/step.ts';
import { approve } from '../reconcile/approvals.ts';
import type { Log } from '../reconcile/context.ts';
import { lastTimerRun } from '../reconcile/health.ts';
import type { Message, Queue, SyncRequest } from '../reconcile/ports/queue.ts';
import { review } from '../reconcile/review.ts';
import { readStatus } from '../reconcile/summary.ts';
import { sync } from '../reconcile/sync.ts';
import type { Settings } from './settings.ts';
import { wire } from './wire.ts';

/** The use cases, bound to their adapters. */
export function createEngine(settings: Settings, queue: Queue) {
  const wired = wire(settings, queue);
  const oneAtATime = pLimit(1);
  const waiting = new Map<string, Promise<void>>();

  /** A sync that has not started yet will see all that a second one would, so a burst shares it. */
  function syncInTurn(request: SyncRequest, log: Log): Promise<void> {
    const key = JSON.stringify(request);
    const run =
      waiting.get(key) ??
      oneAtATime(() => {
        waiting.delete(key);
        return sync({ ...wired, log }, request);
      });
    waiting.set(key, run);
    return run;
  }

  return {
    handle(message: Message, log: Log): Promise<void> {
      switch (message.type) {
        case 'sync':
          return syncInTurn(message, log);
        case 'step':
          return step({ ...wired, log }, message.key);
        case 'review':
          return review({ ...wired, log });
      }
    },
    status: (log: Log) => readStatus({ ...wired, log }),
    approve: (fingerprint: string, by: string, log: Log) => approve({ ...wired, log }, fingerprint, by),
    lastTimerRun: (log: Log) => lastTimerRun({ ...wired, log }),
  };
}
