import { sameJson } from '../../core/json/value.ts';
import { withoutLoosening } from '../../core/policy.ts';
import { describeApproval, planPolicy, POLICY } from '../../planning/approval-rules.ts';
import type { Ports } from '../context.ts';
import type { Approvals } from '../controls/approvals.ts';
import { recordEvent } from '../status/history.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { changeBranch, readBranch } from '../store/tables.ts';

/** The active policy follows Git at once where it tightens, and only with approval where it loosens. */
export async function settlePolicy(ports: Ports, snapshot: Snapshot, approvals: Approvals) {
  const before = await readBranch(ports.state);
  const active = before.policy ?? snapshot.policy;
  const { change, approvalNeeded: needed } = planPolicy(active, snapshot.policy) ?? {};
  const approval = needed && approvals.get(needed.fingerprint);
  const policyHold =
    needed && !approval ? { fingerprint: needed.fingerprint, reason: describeApproval(needed) } : undefined;
  const policy = policyHold ? withoutLoosening(active, snapshot.policy) : snapshot.policy;
  const branch = await changeBranch(ports.state, (rest) =>
    rest.snapshot === snapshot.key && sameJson(rest.policy, before.policy)
      ? { ...rest, policy, policyHold }
      : rest,
  );

  const about = { ...POLICY, commit: snapshot.commit, fields: change?.fields };
  if (approval) await recordEvent(ports, { ...about, event: 'approval', by: approval.value.by });
  if (policyHold && policyHold.fingerprint !== before.policyHold?.fingerprint)
    await recordEvent(ports, { ...about, event: 'hold', detail: policyHold.reason });
  return { policy: branch.policy ?? policy, spent: approval ? [approval] : [] };
}
