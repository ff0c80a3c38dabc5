import { kindOf } from '../../planning/catalog.ts';
import { isWrite, restartsSomething } from '../../core/plan/change.ts';
import { bodyOf } from '../../core/live-result.ts';
import type { Resource } from '../../core/resource.ts';
import { describeUnapplied, sentences } from '../../report/describe.ts';
import { connectionOf, isPublished } from '../secrets/connection.ts';
import type { Context } from '../context.ts';
import { forgetCured } from './loop-guard.ts';
import { describeHold, fingerprintOf, type Gated } from '../../planning/approval-rules.ts';
import { isSettled } from './phase.ts';
import type { ResourceRecord } from '../store/rows.ts';
import type { Restraints } from '../controls/windows.ts';
import type { SecretVersions } from '../secrets/versions.ts';

export interface Assessment {
  readonly gated: Gated;
  readonly before: ResourceRecord | undefined;
  readonly digest: string;
  readonly secrets: SecretVersions;
  readonly restraints: Restraints;
  /** Who has just approved its hold. */
  readonly approvedBy?: string;
}

type Verdict = Pick<ResourceRecord, 'phase'> & Partial<ResourceRecord>;

const MOST_FIELDS_SHOWN = 50;

export const asApplied = ({ initial, ...applied }: Resource): Resource => applied;

/**
 * What a resource's record should say, given its plan: `pending` if a step has work to do, and nothing if the
 * record can go. A sync and a step both decide here, so they cannot disagree.
 */
export function assess(context: Context, assessment: Assessment): ResourceRecord | undefined {
  const { gated, before, digest } = assessment;
  const { change, resource, live } = gated;
  const body = bodyOf(live);
  const owesRestart =
    before?.owesRestart &&
    (body ? kindOf(resource).setting?.awaitsRestart?.(body) : live.status === 'unknown');
  const verdict = verdictOn(context, assessment, owesRestart === true);
  const fields = change.action === 'create' ? [] : change.fields.slice(0, MOST_FIELDS_SHOWN);
  const stillDiffers = change.action !== 'none' || change.unapplied.length > 0;
  return (
    verdict && {
      id: resource.id,
      kind: resource.kind,
      digest,
      action: change.action,
      reason: change.reason,
      applied: carryApplied(assessment),
      origin: gated.origin,
      futility: before?.futility,
      connection: before?.connection,
      after: gated.after,
      takes: gated.takes,
      ...(fields.length > 0 && { fields: fields.map(({ path, from, to }) => ({ path, from, to })) }),
      ...(stillDiffers && { changedBy: before?.changedBy }),
      ...(owesRestart && { owesRestart }),
      ...verdict,
    }
  );
}

function verdictOn(context: Context, assessment: Assessment, owesRestart: boolean): Verdict | undefined {
  const { gated, before, restraints, approvedBy } = assessment;
  const { change, hold, isLeaving } = gated;
  if (change.action === 'orphan') return { phase: 'orphaned' };
  if (change.action === 'unknown' || change.action === 'blocked')
    return { phase: change.action, approved: before?.approved };

  const earlier =
    before?.approved && before.approved.fingerprint === fingerprintOf(change) ? before.approved : undefined;
  const approved =
    approvedBy === undefined ? earlier : { fingerprint: fingerprintOf(change), by: approvedBy };
  if (context.deployment.mode === 'observe') {
    if (isWrite(change))
      return { phase: 'blocked', reason: `TRUEUP_MODE is observe, so this ${change.action} is not made.` };
  } else if (hold && !approved) {
    return { phase: 'held', reason: describeHold(hold), fingerprint: hold.fingerprint };
  }

  if (isWrite(change))
    return {
      ...whenToWrite(restraints, [change.id, ...(gated.takes ?? [])], restartsSomething(change)),
      approved,
    };
  if (owesRestart) {
    return {
      ...matched(gated),
      reason: 'It takes effect when its parent restarts.',
      ...whenToWrite(restraints, [change.id], true),
    };
  }
  return isLeaving ? undefined : verdictOnMatch(context, assessment, approved);
}

export function whenToWrite(
  { pauseOf, nextWindow }: Restraints,
  ids: readonly string[],
  restarts: boolean,
): Verdict {
  const pause = ids.map(pauseOf).find(Boolean);
  if (pause !== undefined) return { phase: 'paused', reason: pause };
  if (!restarts || nextWindow === undefined) return { phase: 'pending' };
  return {
    phase: 'waiting',
    reason: `It causes a restart, so it waits for the window at ${new Date(nextWindow).toISOString()}.`,
  };
}

const matched = ({ resource, origin = 'adopted' }: Gated): Partial<ResourceRecord> =>
  resource.lifecycle.observe
    ? { applied: undefined, origin: undefined }
    : { applied: asApplied(resource), origin };

function verdictOnMatch(
  { deployment, now }: Context,
  assessment: Assessment,
  approved: ResourceRecord['approved'],
): Verdict {
  const { gated, before, digest, secrets, restraints } = assessment;
  const { id, unapplied: standing, notes } = gated.change;
  const live = bodyOf(gated.live);

  // Azure shows a value as soon as it accepts it, so a match counts only once the operation has ended.
  const wasConfirmed = before !== undefined && isSettled(before) && before.digest === digest;
  if (live && kindOf(gated.resource).observe.health(live) === 'busy' && !wasConfirmed)
    return { phase: 'pending', approved };

  const connection = deployment.mode === 'apply' ? connectionOf(gated) : undefined;
  if (connection && !isPublished(connection, before, secrets))
    return { ...matched(gated), phase: 'pending', approved };

  const pause = restraints.pauseOf(id);
  const culprit =
    standing.length > 0 && before?.changedBy !== undefined ? [`last changed by ${before.changedBy}`] : [];
  const whileUnchanged = pause === undefined ? 'synced' : 'paused';
  return {
    ...matched(gated),
    phase:
      standing.length === 0
        ? whileUnchanged
        : standing.some(({ why }) => why === 'ignored')
          ? 'ignored'
          : 'drifted',
    reason: sentences([...standing.map(describeUnapplied), ...culprit]) ?? pause ?? sentences(notes),
    standing: standing.length > 0 ? standing : undefined,
    futility: forgetCured(before?.futility, standing, now()),
  };
}

/** How a resource is to leave is Git's latest word, even when its body has not been applied. */
function carryApplied({ gated: { resource, isLeaving }, before }: Assessment): Resource | undefined {
  if (isLeaving) return resource;
  if (resource.lifecycle.observe || before?.origin === 'stray') return undefined;
  return before?.applied && { ...before.applied, lifecycle: resource.lifecycle };
}
