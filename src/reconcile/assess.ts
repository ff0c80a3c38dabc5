import { kindOf } from '../catalog/index.ts';
import { isWrite } from '../core/change.ts';
import { bodyOf } from '../core/reading.ts';
import type { Resource } from '../core/resource.ts';
import { describeStanding, sentences } from '../report/describe.ts';
import { connectionOf, isPublished } from './connection.ts';
import type { Context } from './context.ts';
import { forgetCured } from './futility.ts';
import { describeHold, fingerprintOf, type Gated } from './gate.ts';
import { isSettled } from './progress.ts';
import type { Phase, ResourceRecord } from './records.ts';
import type { SecretVersions } from './secrets.ts';

export interface Assessment {
  readonly gated: Gated;
  readonly before: ResourceRecord | undefined;
  readonly digest: string;
  readonly secrets: SecretVersions;
  /** Its hold has just been approved. */
  readonly isApproved?: boolean;
}

export const asApplied = ({ initial, ...applied }: Resource): Resource => applied;

/**
 * What a resource's record should say, given its plan: `pending` if a step has work to do, and nothing if the
 * record can go. A sync and a step both decide here, so they cannot disagree.
 */
export function assess({ deployment, now }: Context, assessment: Assessment): ResourceRecord | undefined {
  const { gated, before, digest, secrets } = assessment;
  const { change, resource, hold, isLeaving } = gated;
  const live = bodyOf(gated.live);
  const kind = kindOf(resource);
  const owesRestart =
    before?.owesRestart && (live ? kind.restart?.isPending(live) : gated.live.status === 'unknown');
  const record = (phase: Phase, details: Partial<ResourceRecord> = {}): ResourceRecord => ({
    id: resource.id,
    kind: resource.kind,
    digest,
    phase,
    action: change.action,
    reason: change.reason,
    applied: carryApplied(assessment),
    origin: gated.origin,
    futility: before?.futility,
    connection: before?.connection,
    after: gated.after,
    takes: gated.takes,
    ...(owesRestart && { owesRestart }),
    ...details,
  });

  if (change.action === 'orphan') return record('orphaned');
  if (change.action === 'unknown' || change.action === 'blocked')
    return record(change.action, { approved: before?.approved });

  const isApproved =
    assessment.isApproved === true ||
    (before?.approved !== undefined && before.approved === fingerprintOf(change));
  const approved = isApproved ? fingerprintOf(change) : undefined;
  if (isWrite(change) && deployment.mode === 'observe') {
    return record('blocked', { reason: `TRUEUP_MODE is observe, so this ${change.action} is not made.` });
  }
  if (hold && !isApproved && deployment.mode === 'apply')
    return record('held', { reason: describeHold(hold), fingerprint: hold.fingerprint });
  if (isWrite(change)) return record('pending', { approved });

  const matched = {
    applied: resource.lifecycle.observe ? undefined : asApplied(resource),
    origin: resource.lifecycle.observe ? undefined : (gated.origin ?? 'adopted'),
  };
  if (owesRestart)
    return record('pending', { ...matched, reason: 'It takes effect when its parent restarts.' });
  if (isLeaving) return undefined;

  // Azure shows a value as soon as it accepts it, so a match counts only once the operation has ended.
  const wasConfirmed = before !== undefined && isSettled(before) && before.digest === digest;
  if (live && kind.health(live) === 'busy' && !wasConfirmed) return record('pending', { approved });

  const connection = deployment.mode === 'apply' ? connectionOf(gated) : undefined;
  if (connection && !isPublished(connection, before, secrets))
    return record('pending', { ...matched, approved });

  const { standing, notes } = change;
  const phase = standing.some(({ why }) => why === 'ignored')
    ? 'ignored'
    : standing.length > 0
      ? 'drifted'
      : 'synced';
  return record(phase, {
    ...matched,
    reason: sentences([...standing.map(describeStanding), ...notes]),
    standing: standing.length > 0 ? standing : undefined,
    futility: forgetCured(before?.futility, standing, now()),
  });
}

/** How a resource is to leave is Git's latest word, even when its body has not been applied. */
function carryApplied({ gated: { resource, isLeaving }, before }: Assessment): Resource | undefined {
  if (isLeaving) return resource;
  if (resource.lifecycle.observe || before?.origin === 'stray') return undefined;
  return before?.applied && { ...before.applied, lifecycle: resource.lifecycle };
}
