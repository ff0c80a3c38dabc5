import pLimit from 'p-limit';
import { idKey, labelOf, nameOf } from '../core/id.ts';
import { sameJson } from '../core/json.ts';
import { withoutLoosening, type Policy } from '../core/policy.ts';
import { approvalsInForce, spendApprovals } from './approvals.ts';
import { assess } from './assess.ts';
import { followBranch } from './branch.ts';
import { SECOND, type Context } from './context.ts';
import { keyOf } from './digest.ts';
import { describeHold, gateAll, gatePolicy, type Gated } from './gate.ts';
import { markTimerRun } from './health.ts';
import type { SyncRequest } from './ports/queue.ts';
import type { Stored, Update } from './ports/store.ts';
import { awaitsRestart, hasWork, isUsable, scheduleStep } from './progress.ts';
import type { ResourceRecord } from './records.ts';
import { readSecretVersions } from './secrets.ts';
import type { Snapshot } from './snapshot.ts';
import { changeHead, modify, readHead } from './state.ts';
import { READ_PATIENCE } from './summary.ts';
import { survey } from './survey/index.ts';

const CONCURRENT_SENDS = 16;

/** Compares the branch with Azure, records what each resource needs, and queues the steps. It never writes to Azure. */
export async function sync(context: Context, request: SyncRequest): Promise<void> {
  const { state, queue } = context;
  if (request.cause === 'timer') await markTimerRun(context);
  if (request.force) await forgive(context, request.resources);

  await followBranch(context);
  const head = await readHead(state);
  const snapshot = await state.snapshots.get(head.snapshot);
  if (head.snapshot !== head.compared) await queue.send({ type: 'review' });
  if (head.needsAnotherLook)
    await changeHead(state, (rest) => ({ ...rest, needsAnotherLook: undefined, compared: undefined }));

  const retryFailed = head.needsAnotherLook === true || head.snapshot !== head.compared;
  const result = snapshot && (await compare(context, snapshot, retryFailed));
  const delay =
    result?.isComplete === false ? 1 : retryDelay(context, [head.unreachable, ...(result?.unread ?? [])]);
  if (delay !== undefined) await queue.send({ type: 'sync', cause: 'follow-up' }, delay);
  await queue.send({ type: 'review' });
}

interface Trouble {
  readonly since: number;
  readonly retryAfterSeconds?: number;
}

/** What could not be read is tried again soon, for a while, and after that by the timer. */
function retryDelay({ now }: Context, troubles: readonly (Trouble | undefined)[]): number | undefined {
  const delays = troubles
    .filter((trouble) => trouble !== undefined)
    .filter(({ since }) => now() - since < READ_PATIENCE)
    .map(({ since, retryAfterSeconds = 0 }) => Math.max(retryAfterSeconds, 1 + (now() - since) / SECOND));
  return delays.length > 0 ? Math.ceil(delays.reduce((a, b) => Math.min(a, b))) : undefined;
}

async function compare(context: Context, snapshot: Snapshot, retryFailed: boolean) {
  const { state, deployment, now } = context;
  const approvals = await approvalsInForce(context);
  const { policy, spent } = await settlePolicy(context, snapshot, approvals);

  // Records are read before Azure is, so a step that gets in between wins the race for its record.
  const rows = new Map((await state.resources.list()).map((row) => [row.key, row]));
  const memories = new Map([...rows.values()].map(({ value }) => [idKey(value.id), value]));
  const secrets = await readSecretVersions(context.vault, snapshot.resources);
  const { owner } = deployment;
  const planned = await survey(context, { resources: snapshot.resources, memories, secrets, owner });

  const updates: Update<ResourceRecord>[] = [];
  const obsolete = new Map([...rows].filter(([, { value }]) => !value.write));
  const unread: Trouble[] = [];
  for (const gated of gateAll(planned, memories, { policy, owner })) {
    const key = keyOf(gated.change.id);
    const before = rows.get(key)?.value;
    if (before?.write) continue;
    const isApproved = gated.hold && approvals.has(gated.hold.fingerprint);
    if (isApproved) spent.add(gated.hold.fingerprint);

    const assessed = assess(context, { gated, before, secrets, isApproved, digest: snapshot.digestFor(key) });
    if (!assessed) continue;
    const value = withSchedule(assessed, before, gated, retryFailed, now());
    if (value.unreadSince !== undefined && gated.live.status === 'unknown')
      unread.push({ ...gated.live, since: value.unreadSince });
    obsolete.delete(key);
    if (!sameJson(value, before)) updates.push({ key, value, etag: rows.get(key)?.etag });
  }

  const lost = await state.resources.putAll(updates);
  const removed = await pLimit(CONCURRENT_SENDS).map(obsolete.values(), (row) => state.resources.remove(row));
  const isUndisturbed = lost.length === 0 && removed.every(Boolean);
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
  if (gated.live.status === 'unknown' && gated.live.transient)
    return { ...next, unreadSince: before?.unreadSince ?? now };
  if (next.phase !== 'pending') return next;

  if (!before || !isSameWork || !hasWork(before))
    return gated.isLeaving || awaitsRestart(next) ? { ...next, parked: true } : next;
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
  await pLimit(CONCURRENT_SENDS).map(runnable, ({ value }) => scheduleStep(context, value));
}

/** The policy in force follows Git at once where it tightens, and only with approval where it loosens. */
async function settlePolicy({ state }: Context, snapshot: Snapshot, approvals: ReadonlyMap<string, unknown>) {
  const spent = new Set<string>();
  const head = await changeHead(state, (rest) => {
    if (rest.snapshot !== snapshot.key) return rest;
    const inForce: Policy = rest.policy ?? snapshot.policy;
    const { hold } = gatePolicy(inForce, snapshot.policy) ?? {};
    if (hold && !approvals.has(hold.fingerprint)) {
      const policyHold = { fingerprint: hold.fingerprint, reason: describeHold(hold) };
      return { ...rest, policy: withoutLoosening(inForce, snapshot.policy), policyHold };
    }
    if (hold) spent.add(hold.fingerprint);
    return { ...rest, policy: snapshot.policy, policyHold: undefined };
  });
  return { policy: head.policy ?? snapshot.policy, spent };
}

/** Clears back-off and the loop breaker's memory. A hold is not touched. */
async function forgive({ state, log }: Context, names: readonly string[] | undefined): Promise<void> {
  const rows = await state.resources.list();
  const namesOf = (record: ResourceRecord) =>
    [record.id, labelOf(record), `${record.kind}/${nameOf(record.id)}`].map(idKey);
  const wanted = new Set(names?.map(idKey));
  const chosen = names ? rows.filter(({ value }) => namesOf(value).some((name) => wanted.has(name))) : rows;
  if (names && chosen.length === 0) log('warn', `The resync names no known resource: ${names.join(', ')}`);

  for (const { key } of chosen.filter(({ value }) => value.setback ?? value.futility)) {
    await modify(state.resources, key, (record) => {
      if (!record || record.write) return undefined;
      const phase = record.phase === 'failed' ? 'pending' : record.phase;
      return { ...record, phase, setback: undefined, dueAt: undefined, futility: undefined };
    });
  }
}
