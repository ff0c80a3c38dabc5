import pLimit from 'p-limit';
import { approve } from '../reconcile/controls/approvals.ts';
import type { Log } from '../reconcile/context.ts';
import { handle } from '../reconcile/handle.ts';
import { isTimerAlive } from '../reconcile/status/health.ts';
import { readHistory, type HistoryQuery } from '../reconcile/status/history.ts';
import { readCommitPage, readOverviewPage, type CommitLink } from '../reconcile/status/page.ts';
import { pause, resume, type PauseRequest } from '../reconcile/controls/pauses.ts';
import { isForPulls, type Message, type Queue } from '../reconcile/ports/queue.ts';
import { readStatus } from '../reconcile/status/status.ts';
import type { Page } from '../report/html/page.ts';
import type { Settings } from './settings.ts';
import { wire } from './wire.ts';

/** The use cases, bound to their adapters. */
export function createEngine(settings: Settings, queue: Queue) {
  const wired = wire(settings, queue);
  // These hold every resource in memory, so an instance runs one of each at a time.
  const [syncs, previews] = [inTurn(), inTurn()];

  return {
    handle(message: Message, log: Log): Promise<unknown> {
      const work = () => handle({ ...wired, log }, message);
      if (message.type === 'sync') return syncs(message, work);
      return isForPulls(message.type) ? previews(message, work) : work();
    },
    status: (log: Log) => readStatus({ ...wired, log }),
    approve: (fingerprint: string, by: string, log: Log) => approve({ ...wired, log }, fingerprint, by),
    pause: (request: PauseRequest, log: Log) => pause({ ...wired, log }, request),
    resume: (request: Omit<PauseRequest, 'reason'>, log: Log) => resume({ ...wired, log }, request),
    history: (query: HistoryQuery, log: Log) => readHistory({ ...wired, log }, query),
    overviewPage: (log: Log) => readOverviewPage({ ...wired, log }).then(render),
    commitPage: (link: CommitLink, log: Log) =>
      readCommitPage({ ...wired, log }, link).then((page) => page && render(page)),
    doctor: async (log: Log) => (await import('./doctor/index.ts')).createDoctor(settings, { ...wired, log }),
    isTimerAlive: (log: Log) => isTimerAlive({ ...wired, log }),
  };
}

/** Loaded on first use, as most instances never serve a page. */
const render = async (page: Page) => (await import('../report/html/index.ts')).renderPage(page);

/** Work that has not started yet will see all that the same work would see after it, so a burst shares one run. */
function inTurn() {
  const oneAtATime = pLimit(1);
  const waiting = new Map<string, Promise<unknown>>();
  return (message: Message, work: () => Promise<unknown>): Promise<unknown> => {
    const key = JSON.stringify(message);
    const run =
      waiting.get(key) ??
      oneAtATime(() => {
        waiting.delete(key);
        return work();
      });
    waiting.set(key, run);
    return run;
  };
}
