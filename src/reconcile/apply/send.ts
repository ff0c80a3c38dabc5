import { kindOf } from '../../planning/catalog.ts';
import type { Request } from '../../core/plan/change.ts';
import { containerOf } from '../../core/id.ts';
import { asApplied } from '../record/transition.ts';
import { SECOND } from '../context.ts';
import type { Gated } from '../../planning/approval-rules.ts';
import type { Progress } from '../ports/arm.ts';
import { scheduleStep } from '../record/phase.ts';
import type { ResourceRecord, Write } from '../store/rows.ts';
import { revealSecrets } from '../secrets/versions.ts';
import { failureOf, setBack } from '../record/retry.ts';
import { carriedByCreate, ownUpTo } from './late-write.ts';
import { takeProgress } from './poll.ts';
import { conclude, type Job } from './job.ts';

/** When to come and look if the sender is never heard of again. */
const FIRST_CHECK = 10 * SECOND;

export async function sendChange(
  job: Job,
  record: ResourceRecord,
  { change, resource, isLeaving }: Gated,
  request: Request,
  deadline: number,
): Promise<void> {
  const { context } = job;
  const secrets = await revealSecrets(context.vault, record.kind, request.body ?? {});
  if ('status' in secrets) return conclude(job, setBack(context, record, failureOf(secrets)));

  const intent = change.action === 'create' || change.action === 'update' ? change.action : 'remove';
  const applies = asApplied(isLeaving ? { ...resource, body: {}, anchors: [] } : resource);
  const vanished = intent === 'create' && (record.origin === 'created' || record.origin === 'adopted');
  const fields =
    intent === 'update' ? change.fields.map(({ path, from, to, drift }) => ({ path, from, to, drift })) : [];
  const write = {
    intent,
    fields: vanished ? [{ path: '', to: '(exists)', drift: true }] : fields,
    ...(intent !== 'remove' && { applies }),
    ...(intent === 'create' && { carries: carriedByCreate(job.snapshot, record.id) }),
  } as const;

  const creating = intent === 'create' ? ({ origin: 'creating', applied: applies } as const) : {};
  await journalAndSend(job, { ...record, ...creating }, write, deadline, async () => {
    const body = request.body && secrets.reveal(request.body);
    const progress = await context.arm.send(record.id, kindOf(record).apiVersion, { ...request, body });
    if (!('failure' in progress)) return progress;
    return {
      ...progress,
      failure: { ...progress.failure, message: secrets.scrub(progress.failure.message) },
    };
  });
}

export function sendRestart(job: Job, record: ResourceRecord, deadline: number): Promise<void> {
  const restart = () => job.context.arm.restart(containerOf(record.id) ?? '', kindOf(record).apiVersion);
  return journalAndSend(job, record, { intent: 'restart', fields: [] }, deadline, restart);
}

/** The intent is stored first: whoever finds it after a crash knows that Azure may have the request. */
async function journalAndSend(
  job: Job,
  record: ResourceRecord,
  intent: Pick<Write, 'intent' | 'applies' | 'carries' | 'fields'>,
  deadline: number,
  send: () => Promise<Progress>,
): Promise<void> {
  const { context, row, lease, snapshot } = job;
  const { state, now } = context;
  // The lanes may be someone else's by now, and what was read is as old.
  if (now() > deadline) return conclude(job, row.value);

  const write: Write = {
    ...intent,
    lease,
    stage: 'unconfirmed',
    since: now(),
    sentAt: now(),
    commit: snapshot.commit,
  };
  const value: ResourceRecord = { ...record, phase: 'applying', write, dueAt: now() + FIRST_CHECK };
  const journalled = await state.resources.put({ ...row, value });
  if (!journalled) return conclude(job, row.value);
  // Sent any later, it could arrive after another step has given up on it.
  if (now() - write.since > FIRST_CHECK) return scheduleStep(context, value);

  context.log('info', `Sending ${write.intent}`, { id: record.id, commit: snapshot.commit });
  const progress = await send();
  // A slow answer is still worth having, even if another step has come to check on the write.
  const latest = now() - write.since < FIRST_CHECK / 2 ? journalled : await state.resources.get(row.key);
  const open = latest?.value.write;
  if (!latest || open?.lease.token !== lease.token) {
    if (progress.status === 'failed') return;
    const operation = progress.status === 'running' ? progress.operation : undefined;
    return ownUpTo(context, record, {
      ...write,
      since: now(),
      ...(operation && { stage: 'running', operation }),
    });
  }

  if (progress.status === 'failed') {
    // Refused outright, so nothing has changed: the record is as it was before the intent.
    const { origin, applied } = row.value;
    const untouched = write.intent === 'create' ? { ...record, origin, applied } : record;
    return conclude({ ...job, row: latest }, setBack(context, untouched, progress.failure));
  }
  return takeProgress({ ...job, row: latest }, { ...write, late: open.late }, progress);
}
