import pLimit from 'p-limit';
import { idKey } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import { withoutLoosening } from '../../core/policy.ts';
import { approvalsInForce, spendApprovals, type Approvals } from '../controls/approvals.ts';
import { assess } from '../record/transition.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { describeHold, gateAll, gatePolicy, POLICY, type Gated } from '../../planning/approval-rules.ts';
import { recordEvent, recordTurn } from '../status/history.ts';
import { readPauses } from '../controls/pauses.ts';
import type { Stored, Update } from '../ports/store.ts';
import { awaitsRestart, hasWork, isUsable, scheduleStep } from '../record/phase.ts';
import type { ResourceRecord } from '../store/rows.ts';
import { restraintsOf } from '../controls/windows.ts';
import { readSecretVersions } from '../secrets/versions.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { changeHead, readHead } from '../store/tables.ts';
import { survey } from '../../planning/index.ts';

const CONCURRENT_CALLS = 16;

export interface Trouble {
  readonly since: number;
  readonly retryAfterSeconds?: number;
}

export interface Comparison {
  /** False if a step or a newer commit got in between, so that some of it has to be done again. */
  readonly isComplete: boolean;
  readonly unread: readonly Trouble[];
}

/** Holds a commit against Azure, records what each resource needs, and queues the steps that can run. */
export async function compare(
  context: Context,
  snapshot: Snapshot,
  retryFailed: boolean,
): Promise<Comparison> {
  const { state, deployment, now } = context;
  const [approvals, pauses] = await Promise.all([approvalsInForce(context), readPauses(context)]);
  const { policy, spent } = await settlePolicy(context, snapshot, approvals);

  // Records are read before Azure is, so a step that gets in between wins the race for its record.
  const rows = new Map((await state.resources.list()).map((row) => [row.key, row]));
  const memories = new Map([...rows.values()].map(({ value }) => [idKey(value.id), value]));
  const secrets = await readSecretVersions(context.vault, snapshot.resources);
  const { owner } = deployment;
  const planned = await survey(context, { resources: snapshot.resources, memories, secrets, owner });
  const restraints = restraintsOf(
    context,
    policy,
    pauses,
    new Map(planned.map(({ change, live }) => [idKey(change.id), live])),
  );

  const updates: Update<ResourceRecord>[] = [];
  const obsolete = new Map([...rows].filter(([, { value }]) => !value.write));
  const unread: Trouble[] = [];
  for (const gated of gateAll(planned, memories, { policy, owner })) {
    const key = keyOf(gated.change.id);
    const before = rows.get(key)?.value;
    if (before?.write) continue;
    const approval = gated.hold && approvals.get(gated.hold.fingerprint);
    if (approval) spent.add(approval.key);

    const digest = snapshot.digestFor(key);
    const assessed = assess(context, {
      gated,
      before,
      secrets,
      restraints,
      digest,
      approvedBy: approval?.value.by,
    });
    if (!assessed) continue;
    const value = withSchedule(assessed, before, gated, retryFailed, now());
    if (value.unreadSince !== undefined && gated.live.status === 'unknown')
      unread.push({ ...gated.live, since: value.unreadSince });
    obsolete.delete(key);
    if (!sameJson(value, before)) updates.push({ key, value, etag: rows.get(key)?.etag });
  }

  const limit = pLimit(CONCURRENT_CALLS);
  const lost = new Set(await state.resources.putAll(updates));
  const removed = await limit.map(obsolete.values(), (row) => state.resources.remove(row));
  const saved = updates.filter(({ key }) => !lost.has(key));
  await limit.map(saved, ({ key, value }) =>
    recordTurn(context, snapshot.commit, rows.get(key)?.value, value),
  );

  const isUndisturbed = lost.size === 0 && removed.every(Boolean);
  if (isUndisturbed) await spendApprovals(context, approvals, spent);
  const head = await changeHead(state, (rest) =>
    isUndisturbed && rest.snapshot === snapshot.key ? { ...rest, compared: snapshot.key } : rest,
  );

  await dispatch(context, snapshot, updates.length > 0 ? await state.resources.list() : [...rows.values()]);
  return { isComplete: isUndisturbed && head.snapshot === snapshot.key, unread };
}

/** Keeps what a plan knows nothing of: back-off, turns, and how long it has been unreadable. */
function withSchedule(
  next: ResourceRecord,
  before: ResourceRecord | undefined,
  gated: Gated,
  retryFailed: boolean,
  now: number,
): ResourceRecord {
  const isSameWork = before?.digest === next.digest;
  // Also while it is unreadable: a child that is to go with its parent would otherwise be deleted by itself.
  const needsTurn = next.phase === 'pending' && (gated.isLeaving || awaitsRestart(next));
  const fresh = needsTurn ? { ...next, parked: true } : next;
  if (gated.live.status === 'unknown' && gated.live.transient)
    return { ...fresh, unreadSince: before?.unreadSince ?? now };
  if (next.phase !== 'pending' || !before || !isSameWork || !hasWork(before)) return fresh;

  if (retryFailed && before.phase === 'failed') return next;
  const { phase, reason, setback, dueAt } = before;
  return setback ? { ...next, phase, reason, setback, dueAt } : { ...next, dueAt };
}

/** Queues all that can run. What waits for a dependency is woken by that dependency's step. */
async function dispatch(
  context: Context,
  snapshot: Snapshot,
  rows: readonly Stored<ResourceRecord>[],
): Promise<void> {
  const records = new Map(rows.map(({ value }) => [idKey(value.id), value]));
  const canRun = ({ key, value }: Stored<ResourceRecord>) =>
    value.write !== undefined ||
    (snapshot.find(key)?.dependsOn ?? []).every((id) => isUsable(snapshot, records.get(idKey(id))));
  const runnable = rows.filter((row) => hasWork(row.value) && canRun(row));
  await pLimit(CONCURRENT_CALLS).map(runnable, ({ value }) => scheduleStep(context, value));
}

/** The policy in force follows Git at once where it tightens, and only with approval where it loosens. */
async function settlePolicy(context: Context, snapshot: Snapshot, approvals: Approvals) {
  const before = await readHead(context.state);
  const inForce = before.policy ?? snapshot.policy;
  const { change, hold } = gatePolicy(inForce, snapshot.policy) ?? {};
  const approval = hold && approvals.get(hold.fingerprint);
  const policyHold =
    hold && !approval ? { fingerprint: hold.fingerprint, reason: describeHold(hold) } : undefined;
  const policy = policyHold ? withoutLoosening(inForce, snapshot.policy) : snapshot.policy;
  const head = await changeHead(context.state, (rest) =>
    rest.snapshot === snapshot.key && sameJson(rest.policy, before.policy)
      ? { ...rest, policy, policyHold }
      : rest,
  );

  const about = { ...POLICY, commit: snapshot.commit, fields: change?.fields };
  if (approval) await recordEvent(context, { ...about, event: 'approval', by: approval.value.by });
  if (policyHold && policyHold.fingerprint !== before.policyHold?.fingerprint) {
    await recordEvent(context, { ...about, event: 'hold', detail: policyHold.reason });
  }
  return { policy: head.policy ?? policy, spent: new Set(approval ? [approval.key] : []) };
}
