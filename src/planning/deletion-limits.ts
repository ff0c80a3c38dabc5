import { idKey } from '../core/id.ts';
import { own } from '../core/json/value.ts';
import { isWrite } from '../core/plan/change.ts';
import type { Resource } from '../core/resource.ts';
import { fingerprintOfAll, fingerprintOfAsked } from './digest.ts';
import { idKeyOf, type ApprovalNeeded, type Planned, type Planning, type Stage } from './plan.ts';

/** So few deletes may be all that a small deployment has, and still be ordinary. */
const HANDFUL = 5;

/** One approval covers a batch. A replacement is in it as that exact change. */
const fingerprintOfBatch = (batch: readonly Planned[]) =>
  fingerprintOfAll(
    batch.map((each) => (each.destroys === 'replace' ? fingerprintOfAsked(each) : idKeyOf(each))).sort(),
  );

/** The rules that no single change can judge. They go by what Git asks for, so a failed read lifts none. */
export const holdDeletions: Stage = (changes, planning) => {
  if (!planning.deployment) return [...changes];
  const unapproved = changes.filter(
    (each) =>
      (each.destroys ?? (each.doubt !== undefined && isWrite(each.change))) &&
      planning.lastApplied.get(idKeyOf(each))?.approved !== fingerprintOfAsked(each),
  );
  const free = unapproved.filter(
    ({ approvalNeeded, change }) => !approvalNeeded && change.action !== 'blocked',
  );
  const limit = limitReached(changes, unapproved, free, planning);
  const batch = new Set(limit ? free : free.filter(({ doubt, goesWithParent }) => doubt && !goesWithParent));
  const fingerprint = limit?.fingerprint ?? fingerprintOfBatch([...batch]);

  const held = changes.map((planned) => {
    const { doubt, approvalNeeded = batch.has(planned) ? { fingerprint, reason: '', ...limit } : undefined } =
      planned;
    return approvalNeeded ? { ...planned, approvalNeeded: withReason(approvalNeeded, doubt) } : planned;
  });
  return holdForFailedCreates(held);
};

const withReason = (needed: ApprovalNeeded, reason: string | undefined): ApprovalNeeded => ({
  ...needed,
  reason: [reason, needed.reason].filter(Boolean).join(', and '),
});

function limitReached(
  changes: readonly Planned[],
  unapproved: readonly Planned[],
  batch: readonly Planned[],
  { lastApplied, commit, deployment, pushes = [], part, seek }: Planning,
): ApprovalNeeded | undefined {
  const most = deployment?.policy.maxDeletes ?? 0;
  const heldAs = (each: Planned) => lastApplied.get(idKeyOf(each))?.heldInBatch;
  // It stays held whatever becomes of its members in Azure, until a commit takes one of them out.
  const spared = changes.filter(
    (each) => !each.destroys && each.live.status !== 'absent' && heldAs(each)?.commit !== commit,
  );
  const broken = new Set(spared.map((each) => heldAs(each)?.fingerprint));
  const earlier = batch.map(heldAs).find((held) => held && !broken.has(held.fingerprint));
  const isSameBatch = batch.every(
    (each) =>
      heldAs(each)?.fingerprint === earlier?.fingerprint &&
      (each.destroys !== 'replace' || heldAs(each)?.commit === commit),
  );
  // Another batch is judged by the limit that a person has raised since.
  const kept = isSameBatch || most <= (earlier?.limit ?? most) ? earlier : undefined;
  const fingerprint = kept && isSameBatch ? kept.fingerprint : fingerprintOfBatch(batch);

  const count = unapproved.filter(({ destroys }) => destroys).length;
  const added = new Set(pushes.flatMap((push) => push.added));
  const managed = changes.filter((each) => {
    const last = lastApplied.get(idKeyOf(each));
    // An orphan that is to be deleted counts, as it will once a sync has recorded that.
    const isKeptOrphan = last?.isOrphaned === true && !each.destroys;
    return last?.applied !== undefined && !isKeptOrphan && !added.has(idKeyOf(each));
  });
  const going = managed.filter(({ isRemoved, destroys }) => isRemoved ?? destroys).length;
  const isSurelyManaged = ({ id, lifecycle, borrowedUnless }: Resource) =>
    !lifecycle.observe && !borrowedUnless && !added.has(idKey(id));
  const isMost =
    count > HANDFUL && going > (managed.length + (part?.rest.filter(isSurelyManaged).length ?? 0)) / 2;
  if (isMost) seek('within', '');
  const reasons = {
    'the source declares no resource at all':
      !part?.rest.length && changes.every(({ isRemoved }) => isRemoved),
    [`it is one of more deletes than policy.maxDeletes (${most})`]: count > most,
    'most of what this deployment manages would go at once': isMost,
    'it is one of a batch of deletes that was held': kept !== undefined,
  };
  const reason = Object.keys(reasons).find((each) => own(reasons, each));
  return reason === undefined
    ? undefined
    : { fingerprint, reason, batch: { fingerprint, limit: kept?.limit ?? most } };
}

/** A yes to the delete, given when its successor was expected, is no yes to this. So it has a fingerprint of its own. */
function holdForFailedCreates(changes: readonly Planned[]): Planned[] {
  const isAlone = (planned: Planned) => planned.approvalNeeded?.fingerprint === fingerprintOfAsked(planned);
  const together = fingerprintOfBatch(changes.filter((each) => each.failedCreate && !isAlone(each)));
  return changes.map((planned) => {
    if (planned.failedCreate === undefined) return planned;
    const fingerprint = fingerprintOfAll([
      isAlone(planned) ? fingerprintOfAsked(planned) : together,
      'despite creates',
    ]);
    const needed = { reason: '', ...planned.approvalNeeded, fingerprint, despiteCreates: true };
    const reason = `${planned.failedCreate}, which came with this delete, cannot be created`;
    return { ...planned, approvalNeeded: withReason(needed, reason) };
  });
}
