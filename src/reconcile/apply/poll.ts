import { textAt } from '../../core/json/value.ts';
import { bodyOf } from '../../core/live-result.ts';
import { isLoaded } from '../../core/resource-type.ts';
import { secretRefsOf } from '../../planning/secrets.ts';
import type { Failure, Progress } from '../ports/arm.ts';
import type { Write } from '../record/state.ts';
import { readSecrets } from '../secrets/reveal.ts';
import { MINUTE } from '../time.ts';
import type { Job } from './job.ts';
import { saveResult } from './save-result.ts';
import { accept, giveUp, LONGEST_OPERATION, readBack, verify } from './verify.ts';

/** Carries on with a write that an earlier step, perhaps of a process long dead, has recorded. */
export async function followWrite(job: Job, write: Write): Promise<unknown> {
  const { arm, now } = job.ports;
  const { type } = job.row.value;
  const message = `This release cannot load its type, ${type.type}.`;
  if (!isLoaded(job.catalog, type)) return giveUp(job, write, { class: 'final', message });
  if (write.stage !== 'running' || !write.operation) return verify(job, write);
  if (now() - write.since > LONGEST_OPERATION) return verify(job, { ...write, stage: 'sent' });
  // A quick create shows its own success, which saves the poll. ARM's limit on reads is what bounds a build.
  // A cautious type may show success while its operation fails, and what it lacks would be learnt as hidden.
  // So may the child in a joint write, whose operation is its parent's.
  const showsSuccess = write.intent === 'create' && !write.along && !job.catalog.typeOf(type).shape.cautious;
  if (showsSuccess && now() - write.since < MINUTE) {
    const live = await readBack(job, write.address);
    if (live.status === 'unknown' && live.retryAfterSeconds !== undefined)
      return saveResult(job, { type: 'polled', write, retryAfterSeconds: live.retryAfterSeconds });
    if (textAt(bodyOf(live), 'properties.provisioningState') === 'Succeeded') return accept(job, write, live);
  }
  return takeProgress(job, write, await arm.poll(write.operation));
}

export async function takeProgress(job: Job, write: Write, progress: Progress): Promise<unknown> {
  switch (progress.status) {
    case 'running': {
      const { operation, retryAfterSeconds } = progress;
      const running: Write = { ...write, stage: 'running', operation };
      return saveResult(job, { type: 'polled', write: running, retryAfterSeconds });
    }
    case 'done':
      return verify(job, { ...write, stage: 'done', operation: undefined, since: job.ports.now() });
    case 'uncertain':
      return saveResult(job, { type: 'polled', write: { ...write, stage: 'sent', operation: undefined } });
    case 'failed':
      return giveUp(job, write, await withoutSecrets(job, write, progress.failure));
  }
}

async function withoutSecrets({ ports, catalog, row }: Job, write: Write, failure: Failure) {
  const declared = secretRefsOf(catalog.typeOf(row.value.type), write.applies ?? { body: {} });
  const secrets = await readSecrets(ports.vault, [...declared, ...(write.secrets ?? [])]);
  return 'status' in secrets
    ? { ...failure, message: 'Its operation failed. See the activity log in Azure.' }
    : secrets.scrub(failure);
}
