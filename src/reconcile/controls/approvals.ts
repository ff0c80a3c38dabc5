import { HOUR, type Context } from '../context.ts';
import type { Stored } from '../ports/store.ts';
import type { Approval } from '../store/rows.ts';
import { modify, readHead } from '../store/tables.ts';

/** An approval whose change never comes up must not lie in wait for a later one that looks the same. */
const UNUSED_LIFETIME = 24 * HOUR;

export type Approvals = ReadonlyMap<string, Stored<Approval>>;

/** Approves a change that is held at present. Tells whether there is one with this fingerprint. */
export async function approve(context: Context, fingerprint: string, by: string): Promise<boolean> {
  const { state, queue, now } = context;
  const [head, rows] = await Promise.all([readHead(state), state.resources.list()]);
  const holds = [head.policyHold, ...rows.map(({ value }) => value)];
  if (!holds.some((hold) => hold?.fingerprint === fingerprint)) return false;

  await modify(state.approvals, fingerprint, () => ({ by, at: now() }));
  await queue.send({ type: 'sync', cause: 'follow-up' });
  return true;
}

export async function approvalsInForce({ state, now }: Context): Promise<Approvals> {
  const inForce = new Map<string, Stored<Approval>>();
  for (const row of await state.approvals.list()) {
    if (now() - row.value.at < UNUSED_LIFETIME) inForce.set(row.key, row);
    else await state.approvals.remove(row);
  }
  return inForce;
}

/** An approval is used once: it moves into the records of its change, and ends with their writes. */
export async function spendApprovals(
  { state }: Context,
  approvals: Approvals,
  spent: ReadonlySet<string>,
): Promise<void> {
  for (const [fingerprint, row] of approvals) {
    if (spent.has(fingerprint)) await state.approvals.remove(row);
  }
}
