import { kindOf } from '../../planning/catalog.ts';
import { containerOf } from '../../core/id.ts';
import { textAt } from '../../core/json/value.ts';
import { bodyOf, type LiveResult, type ReadFailure } from '../../core/live-result.ts';
import type { Resource } from '../../core/resource.ts';
import { overlay } from '../../core/schema/walk.ts';
import { HOUR, MINUTE, SECOND } from '../context.ts';
import type { Failure, Progress } from '../ports/arm.ts';
import type { ResourceRecord, Write } from '../store/rows.ts';
import { revealSecrets } from '../secrets/versions.ts';
import { setBack } from '../record/retry.ts';
import { claimChildren } from './late-write.ts';
import { conclude, read, type Job } from './job.ts';
import { acceptWrite } from './verify.ts';

/** Longer than any request is allowed to take, so that its sender has either got through or given up. */
const IN_FLIGHT = 40 * SECOND;
/** How long a resource may stay invisible although it is being made, or has been. */
const INVISIBLE = 2 * MINUTE;
const LONGEST_OPERATION = 24 * HOUR;
const LONGEST_POLL_DELAY = 30 * SECOND;

/** Carries on with a write that an earlier step, perhaps of a process long dead, has recorded. */
export async function followWrite(job: Job, write: Write): Promise<void> {
  const { arm, now } = job.context;
  if (write.stage !== 'running' || !write.operation) return verify(job, write);
  if (now() - write.since > LONGEST_OPERATION) return verify(job, { ...write, stage: 'unconfirmed' });
  // A quick create shows its own success, which saves the poll. ARM's limit on reads is what bounds a build.
  if (write.intent === 'create' && now() - write.since < MINUTE) {
    const live = await read(job.context, job.row.value);
    if (live.status === 'unknown' && live.retryAfterSeconds !== undefined)
      return lookAgainLater(job, write, live.retryAfterSeconds);
    if (textAt(bodyOf(live), 'properties.provisioningState') === 'Succeeded')
      return acceptWrite(job, write, live);
  }
  return takeProgress(job, write, await arm.poll(write.operation));
}

export async function takeProgress(job: Job, write: Write, progress: Progress): Promise<void> {
  switch (progress.status) {
    case 'running':
      return lookAgainLater(
        job,
        { ...write, stage: 'running', operation: progress.operation },
        progress.retryAfterSeconds,
      );
    case 'done':
      return verify(job, { ...write, stage: 'succeeded', operation: undefined, since: job.context.now() });
    case 'uncertain':
      return lookAgainLater(job, { ...write, stage: 'unconfirmed', operation: undefined });
    case 'failed':
      return giveUp(job, write, await withoutSecrets(job, write, progress.failure));
  }
}

/** Polls often while an operation is young, and never sooner than Azure asks. */
function lookAgainLater(job: Job, write: Write, retryAfterSeconds = 0): Promise<void> {
  const now = job.context.now();
  const paced = Math.min(Math.max((now - write.since) / 10, SECOND), LONGEST_POLL_DELAY);
  return conclude(job, {
    ...job.row.value,
    write,
    dueAt: now + Math.round(Math.max(paced, retryAfterSeconds * SECOND)),
  });
}

/** The operation has ended, or nobody knows. Either way the resource itself has the last word. */
async function verify(job: Job, write: Write): Promise<void> {
  const record = job.row.value;
  const live = await read(job.context, record);
  const age = job.context.now() - write.since;
  const verdict = (await whileRestarting(job, write)) ?? judge(record, write, live);
  if (verdict === 'confirmed') return acceptWrite(job, write, live);
  if (age < verdict.waitUpTo)
    return lookAgainLater(job, write, live.status === 'unknown' ? live.retryAfterSeconds : 0);
  return giveUp(job, write, { class: 'transient', message: verdict.otherwise });
}

type Verdict = 'confirmed' | { readonly waitUpTo: number; readonly otherwise: string };

const UNENDING = { waitUpTo: LONGEST_OPERATION, otherwise: 'Its operation does not end.' };

/** A restart shows on the parent alone. Giving up on one that still runs would send a second. */
async function whileRestarting(
  { context, row }: Job,
  { intent, stage }: Write,
): Promise<Verdict | undefined> {
  if (intent !== 'restart' || stage === 'succeeded') return undefined;
  const parent = { id: containerOf(row.value.id) ?? '', kind: kindOf(row.value).child?.parent ?? '' };
  const live = await read(context, parent);
  if (live.status === 'unknown') return unreadable(live);
  return live.status === 'found' && kindOf(parent).observe.health(live.body) === 'busy'
    ? UNENDING
    : undefined;
}

const unreadable = ({ reason }: ReadFailure): Verdict => ({
  waitUpTo: INVISIBLE,
  otherwise: `It could not be read back: ${reason}`,
});

function judge(record: ResourceRecord, { intent, stage }: Write, live: LiveResult): Verdict {
  const kind = kindOf(record);
  const body = bodyOf(live);
  const succeeded = stage === 'succeeded';
  if (live.status === 'unknown') return unreadable(live);
  if (body && kind.observe.health(body) === 'busy') return UNENDING;

  const unanswered = { waitUpTo: IN_FLIGHT, otherwise: `Azure did not confirm the ${intent}.` };
  if (intent === 'remove') {
    if (!body || kind.setting?.isAtDefault(body)) return 'confirmed';
    return succeeded
      ? { waitUpTo: INVISIBLE, otherwise: 'Azure reported it removed, but it is still there.' }
      : unanswered;
  }
  if (body) return succeeded || intent === 'create' ? 'confirmed' : unanswered;
  if (succeeded) return { waitUpTo: INVISIBLE, otherwise: 'Azure reported success, but it cannot be found.' };
  return intent === 'create' && kind.observe.hiddenWhileCreating
    ? { ...unanswered, waitUpTo: INVISIBLE }
    : unanswered;
}

/** Closes a write that failed or cannot be confirmed. The next step starts over from a fresh read. */
async function giveUp(job: Job, write: Write, failure: Failure): Promise<void> {
  await claimChildren(job.context, write);
  const record = job.row.value;
  const applied = write.intent === 'update' ? perhapsApplied(record.applied, write.applies) : record.applied;
  // If the setting did change, the next read shows whether it waits for a restart.
  const owesRestart = record.owesRestart ?? (kindOf(record).setting?.needsRestart && true);
  return conclude(job, setBack(job.context, { ...record, write: undefined, applied, owesRestart }, failure));
}

/**
 * Claims the old fields and the new, as Azure may hold either. Old values win, so that a change which Git asked
 * for is never taken for drift, and a new secret goes again.
 */
function perhapsApplied(before: Resource | undefined, attempted: Resource | undefined): Resource | undefined {
  // A first write claims the resource, so that a parameter is reset if it leaves Git before the next try.
  if (!before) return attempted && { ...attempted, body: {} };
  if (!attempted || before.lifecycle.drift === 'report') return before;
  return { ...before, body: overlay(kindOf(before).shape, attempted.body, before.body) };
}

async function withoutSecrets({ context, row }: Job, { applies }: Write, failure: Failure): Promise<Failure> {
  const secrets = await revealSecrets(context.vault, row.value.kind, applies?.body ?? {});
  const message =
    'status' in secrets
      ? 'Its operation failed. See the activity log in Azure.'
      : secrets.scrub(failure.message);
  return { ...failure, message };
}
