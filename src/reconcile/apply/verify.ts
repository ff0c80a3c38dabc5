import { kindOf } from '../../planning/catalog.ts';
import { bodyOf, type LiveResult } from '../../core/live-result.ts';
import { assess } from '../record/transition.ts';
import { SECOND, type Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { learnFrom } from '../record/loop-guard.ts';
import { recordEvent, recordWrite } from '../status/history.ts';
import { awaitsRestart, isCurrent } from '../record/phase.ts';
import type { ResourceRecord, Write } from '../store/rows.ts';
import { failureOf, setBack } from '../record/retry.ts';
import { changeHead, modify } from '../store/tables.ts';
import { childrenOf, claimChildren } from './late-write.ts';
import { conclude, look, type Job } from './job.ts';

/** Gives a read that lagged behind the write time to catch up, before the value is sent once more. */
const BEFORE_SENDING_AGAIN = 2 * SECOND;

/** Closes a write that went through, and holds what Azure now has against Git. */
export async function acceptWrite(job: Job, write: Write, live: LiveResult): Promise<void> {
  const { context, snapshot, row } = job;
  const declared = snapshot.find(row.key);
  const isGone = write.intent === 'remove' && live.status === 'absent';

  await recordWrite(context, row.value, write);
  await Promise.all([claimChildren(context, write), recordCarried(context, write)]);
  if (isGone && declared) await forgetChildren(job);
  // A sibling may have been refused the range or priority that this has just given up.
  const madeRoom =
    write.intent === 'update' &&
    kindOf(row.value).child?.inline !== undefined &&
    write.fields.some(({ drift }) => !drift);
  // Said before the record is, so that no review sees the work as finished in between.
  if (isGone || madeRoom || row.value.approved !== undefined || snapshot.isLookedUp(row.value.id)) {
    await changeHead(context.state, (head) => ({ ...head, needsAnotherLook: true }));
  }

  const written = afterWrite(row.value, write, isGone);
  if (isGone && !declared) return conclude(job, undefined);
  if (!isCurrent(snapshot, written)) {
    // A newer commit came meanwhile, and its sync had to pass this record by.
    await changeHead(context.state, (head) => ({ ...head, needsAnotherLook: true }));
    return conclude(job, written);
  }
  return conclude(job, isGone ? written : await compare(job, written, write, live));
}

/** Dated from the write, so that a repeated step records each once, and just after it, to sort after the parent. */
function recordCarried(context: Context, { carries = [], commit, sentAt }: Write) {
  const event = { event: 'create', commit, time: sentAt + 1, detail: 'With its parent.' } as const;
  return Promise.all(carries.map(({ id, kind }) => recordEvent(context, { ...event, id, kind })));
}

function afterWrite(record: ResourceRecord, write: Write, isGone: boolean): ResourceRecord {
  const closed = {
    ...record,
    phase: 'pending',
    write: undefined,
    dueAt: undefined,
    approved: undefined,
    changedBy: undefined,
  } as const;
  if (isGone)
    return { ...closed, applied: undefined, origin: undefined, setback: undefined, action: 'create' };
  return {
    ...closed,
    applied: write.applies ?? record.applied,
    origin: write.intent === 'create' ? 'created' : (record.origin ?? 'adopted'),
    owesRestart:
      write.intent !== 'restart' && kindOf(record).setting?.needsRestart !== undefined ? true : undefined,
  };
}

async function compare(
  job: Job,
  written: ResourceRecord,
  write: Write,
  live: LiveResult,
): Promise<ResourceRecord | undefined> {
  const { context, snapshot, row } = job;
  const declared = snapshot.find(row.key);
  const first = await look(job, written, declared, live);
  if (first.gated.live.status === 'unknown') return setBack(context, written, failureOf(first.gated.live));

  const body = bodyOf(live);
  if (body && kindOf(written).observe.health(body) === 'failed') {
    return setBack(context, written, {
      // If its outcome was never heard, only another attempt can tell whether the failure lasts.
      class: write.stage === 'succeeded' ? 'final' : 'transient',
      message: 'Azure took the write, but reports it as Failed.',
    });
  }

  const before = {
    ...written,
    futility: learnFrom(written.futility, write, first.gated.change, context.now()),
  };
  const seen =
    first.gated.change.fields.length + first.gated.change.unapplied.length > 0
      ? await look(job, before, declared, live)
      : first;
  const next = assess(context, { ...seen, before, digest: before.digest });
  if (next?.phase !== 'pending') return next;
  if (awaitsRestart(next)) return { ...next, parked: true };
  return next.action === 'none' ? next : { ...next, dueAt: context.now() + BEFORE_SENDING_AGAIN };
}

/** A replacement took the children along, with the approval that it was given. They are new again, not vanished. */
async function forgetChildren({ context, snapshot, row }: Job): Promise<void> {
  for (const { id } of childrenOf(snapshot, row.value.id)) {
    await modify(
      context.state.resources,
      keyOf(id),
      (child) => child && { ...child, applied: undefined, origin: undefined },
    );
  }
}
