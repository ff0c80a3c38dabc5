import { kindOf } from '../../planning/catalog.ts';
import { idKey } from '../../core/id.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { bodyOf, type LiveResult } from '../../core/live-result.ts';
import type { Resource } from '../../core/resource.ts';
import { assess } from '../record/transition.ts';
import { connectionOf, publish } from '../secrets/connection.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import type { Failure } from '../ports/arm.ts';
import {
  awaitsRestart,
  CLOCK_TOLERANCE,
  hasWork,
  isCurrent,
  isUsable,
  scheduleStep,
} from '../record/phase.ts';
import type { ResourceRecord } from '../store/rows.ts';
import { generateSecrets, secretRefsOf } from '../secrets/versions.ts';
import { failureOf, setBack } from '../record/retry.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readHead } from '../store/tables.ts';
import { describeStrangers, strangersIn } from '../../planning/contents.ts';
import { followWrite } from './poll.ts';
import { conclude, look, read, type Job, type Look } from './job.ts';
import { lanesOf, LEASE, takeLanes } from './write-locks.ts';
import { sendChange, sendRestart } from './send.ts';

const BUSY: Failure = { class: 'busy', message: 'Azure is busy with another operation on it.' };

/** Moves one resource forward by at most one write, and never waits. Safe to repeat, and to interrupt anywhere. */
export async function step(context: Context, key: string): Promise<void> {
  const { state, now } = context;
  const row = await state.resources.get(key);
  if (!row || !hasWork(row.value)) return;
  const record = row.value;
  if ((record.dueAt ?? 0) - now() > CLOCK_TOLERANCE) return scheduleStep(context, record);

  const head = await readHead(state);
  const snapshot = await state.snapshots.get(head.snapshot);
  if (!snapshot) return;
  const setting = { context, snapshot, row, policy: head.policy ?? snapshot.policy };
  if (record.write) return followWrite({ ...setting, lease: record.write.lease }, record.write);

  // A record that the sync has not yet compared with this commit has passed none of its checks.
  const declared = snapshot.find(key);
  if (!isCurrent(snapshot, record) || !(await dependenciesAreMet(context, snapshot, declared))) return;

  const deadline = now() + LEASE;
  const lease = await takeLanes(context, key, lanesOf(declared, record.applied));
  if (lease) await advance({ ...setting, lease }, declared, await read(context, record), deadline);
}

async function dependenciesAreMet({ state }: Context, snapshot: Snapshot, declared: Resource | undefined) {
  for (const id of declared?.dependsOn ?? []) {
    if (!isUsable(snapshot, (await state.resources.get(keyOf(id)))?.value)) return false;
  }
  return true;
}

async function advance(
  job: Job,
  declared: Resource | undefined,
  reading: LiveResult,
  deadline: number,
): Promise<void> {
  const { context } = job;
  const before = job.row.value;
  const seen = await look(job, before, declared, reading);
  const { change, live: found, resource } = seen.gated;
  if (found.status === 'unknown' && found.transient)
    return conclude(job, setBack(context, before, failureOf(found)));

  const assessed = assess(context, { ...seen, before, digest: before.digest });
  if (assessed?.phase !== 'pending') return conclude(job, assessed);
  const record = { ...assessed, setback: before.setback };
  const fail = (failure: Failure) => conclude(job, setBack(context, record, failure));

  const live = bodyOf(found);
  if (live && kindOf(record).observe.health(live) === 'busy') return fail(BUSY);
  if (awaitsRestart(record)) return sendRestart(job, record, deadline);
  if (change.action === 'none') return publishConnection(job, record, seen);
  if (!change.request) {
    return fail({
      class: 'absent',
      message: 'A live value that it refers to is not set. Check the field of that ref.',
    });
  }

  const toGenerate = secretRefsOf(resource).filter(
    (ref) => ref.generate && seen.secrets(ref)?.status === 'absent',
  );
  if (change.action === 'create' && toGenerate.length > 0) {
    const problem = await generateSecrets(context.vault, toGenerate, context.deployment.owner);
    // Planned again later, from the version that the vault then shows.
    return problem ? fail(failureOf(problem)) : conclude(job, record);
  }

  const obstacle =
    live && change.request.method === 'DELETE'
      ? await obstacleToDelete(context, record, resource, live)
      : undefined;
  return obstacle ? fail(obstacle) : sendChange(job, record, seen.gated, change.request, deadline);
}

/** Looks inside just before deleting, because a delete takes everything along, whoever made it. */
async function obstacleToDelete(
  { arm }: Context,
  record: ResourceRecord,
  resource: Resource,
  live: JsonObject,
) {
  const expected = new Set(record.takes?.map(idKey));
  const strangers = await strangersIn(arm, resource, live, (key) => expected.has(key));
  if ('status' in strangers) return failureOf(strangers);
  return strangers.length > 0
    ? ({ class: 'in-use', message: describeStrangers(strangers) } satisfies Failure)
    : undefined;
}

async function publishConnection(
  job: Job,
  record: ResourceRecord,
  { gated, restraints }: Look,
): Promise<void> {
  const connection = connectionOf(gated);
  const published = connection && (await publish(job.context, connection));
  if (published && 'status' in published)
    return conclude(job, setBack(job.context, record, failureOf(published)));
  const before = { ...record, connection: published };
  const secrets = () => published && ({ status: 'found', version: published.version } as const);
  return conclude(job, assess(job.context, { gated, before, secrets, restraints, digest: record.digest }));
}
