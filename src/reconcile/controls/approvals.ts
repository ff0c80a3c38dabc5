import type { Ports } from '../context.ts';
import { DAY } from '../time.ts';
import type { Stored } from '../ports/store.ts';
import type { Approval } from '../store/rows.ts';
import { modify, readBranch } from '../store/tables.ts';
import { requestSync } from '../sync/request.ts';

/** An approval whose change never comes up must not lie in wait for a later one that looks the same. */
const UNUSED_LIFETIME = DAY;

export type Approvals = ReadonlyMap<string, Stored<Approval>>;

/** Approves a change that is held at present. Tells whether there is one with this fingerprint. */
export async function approve(ports: Ports, fingerprint: string, by: string): Promise<boolean> {
  const { state, now } = ports;
  const [branch, rows] = await Promise.all([readBranch(state), state.resources.list({ isMarked: true })]);
  const isHeld = rows.some(
    ({ value }) => value.state.is === 'awaitingApproval' && value.state.fingerprint === fingerprint,
  );
  if (!isHeld && branch.policyHold?.fingerprint !== fingerprint) return false;

  await modify(state.approvals, fingerprint, () => ({ by, at: now() }));
  await requestSync(ports);
  return true;
}

export async function readApprovals({ state, now }: Ports): Promise<Approvals> {
  const unused = new Map<string, Stored<Approval>>();
  for (const row of await state.approvals.list()) {
    if (now() - row.value.at < UNUSED_LIFETIME) unused.set(row.key, row);
    else await state.approvals.remove(row);
  }
  return unused;
}
