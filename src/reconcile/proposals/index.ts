import { messageOf } from '../../core/error.ts';
import { memoize } from '../../core/memoize.ts';
import { editorFor } from '../../manifest/edit/index.ts';
import type { Ports, PullPorts } from '../context.ts';
import { RATE_LIMIT } from '../outbox/deliver.ts';
import { loadOptionsOf } from '../pins.ts';
import { ForgeError } from '../ports/forge.ts';
import { readOpenSummary, type Summary } from '../status/summary.ts';
import { exclusively, sendOnce } from '../store/mutex.ts';
import { modify } from '../store/tables.ts';
import { CLOCK_TOLERANCE, DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { isAtTip, jobFor, NotDelivered, Overtaken, type Job, type Run } from './job.ts';
import { updateProposal } from './pull.ts';
import { dueSubjects, isAsked, subjectsOf } from './subjects.ts';

const PROPOSE = { type: 'propose' } as const;
const READS_PUT_OFF = 'proposals-retry';
const FIRST_DELAY = 15 * SECOND;
/** A later retry is left to the timer. */
const LONGEST_QUEUED_DELAY = 5 * MINUTE;

/** For each progress check. Unless a pull request needs work, it reads one table and writes nothing. */
export async function requestProposals(ports: Ports<'forge' | 'proposals'>, summary: Summary): Promise<void> {
  if (ports.proposals && dueSubjects(ports, summary, await ports.state.proposals.list()).length > 0)
    await ports.queue.send(PROPOSE);
}

/** Opens, updates and closes the pull requests for changes made in Azure, and passes people's answers on. */
export async function propose(ports: PullPorts & Ports<'proposals'>): Promise<void> {
  const { forge, proposals, state, source, queue } = ports;
  if (!forge || !proposals) return;
  await exclusively(ports, 'proposals', PROPOSE, async () => {
    const [summary, rows] = await Promise.all([readOpenSummary(ports), state.proposals.list()]);
    const [{ snapshot }, due] = [summary, dueSubjects(ports, summary, rows)];
    if (!snapshot || due.length === 0 || (await isRateLimited(ports))) return;
    // A newer tip may be the merge of one of these. Its sync comes back here, and so does one that cannot read it.
    if (!(await isAtTip(ports, snapshot).catch(() => false))) return;

    const editor = memoize(async () =>
      editorFor(await source.fetch(snapshot.commit), { ...loadOptionsOf(ports), isForPullRequest: true }),
    );
    const run: Run = { ports, forge, proposals, snapshot, editor, subjects: subjectsOf(summary, rows) };
    let hasNews = false;
    for (const subject of due) {
      const job = jobFor(run, subject);
      await updateProposal(job).catch((error: unknown) => afterFailure(job, error));
      await comeBackAt(ports, job.row().notBefore);
      hasNews ||= job.hasWritten();
      if (job.row().failure && (await isRateLimited(ports))) break;
    }
    // For the status's link, and for those that wait for a place.
    if (hasNews) await queue.send({ type: 'review' });
  });
}

async function isRateLimited(ports: Ports): Promise<boolean> {
  const waits = await Promise.all([RATE_LIMIT, READS_PUT_OFF].map((key) => ports.state.timestamps.get(key)));
  const until = Math.max(...waits.map((wait) => wait?.value.time ?? 0));
  await comeBackAt(ports, until);
  return until - ports.now() > CLOCK_TOLERANCE;
}

async function comeBackAt(ports: Ports, time = 0): Promise<void> {
  const delay = time - ports.now();
  const seconds = Math.ceil(delay / SECOND);
  if (delay > CLOCK_TOLERANCE && delay <= LONGEST_QUEUED_DELAY)
    await sendOnce(ports, `propose-at-${Math.ceil(time / SECOND)}`, PROPOSE, seconds, delay);
}

/** Each resource backs off alone, since a host may refuse just one branch. */
async function afterFailure(job: Job, error: unknown): Promise<void> {
  const { ports, subject } = job;
  const { state, queue, now, log } = ports;
  const again = (cause: unknown) => {
    if (cause instanceof Overtaken) return queue.send(PROPOSE, 1);
    throw cause;
  };
  if (error instanceof Overtaken) return again(error);

  const deferral =
    error instanceof NotDelivered && error.delivery.outcome === 'deferred' ? error.delivery : undefined;
  const asked = ((error instanceof ForgeError ? error : deferral)?.retryAfterSeconds ?? 0) * SECOND;
  // A read that is put off does not tell a rate limit from a missing right, which must not hold up statuses.
  const waiters = deferral ? deferral.isRateLimited && RATE_LIMIT : asked > 0 && READS_PUT_OFF;
  if (waiters) await modify(state.timestamps, waiters, () => ({ time: now() + asked }));

  // Nobody has asked for this pull request, so a credential that may not push is as it should be.
  const isQuiet = !isAsked(subject) && !job.row().pull;
  const count = job.row().failure?.count ?? 0;
  const delay = Math.max(asked, Math.min(FIRST_DELAY * 2 ** count, isQuiet ? DAY : HOUR));
  const reason = `The last try failed: ${messageOf(error)}`;
  if (!isQuiet)
    log('warn', `A change made in Azure could not be proposed: ${messageOf(error)}`, { id: subject.id });
  await job.save({ failure: { reason, count: count + 1 }, notBefore: now() + delay }).catch(again);
}
