import { containerOf, idKey, sameId } from '../../core/id.ts';
import type { LiveResult } from '../../core/live-result.ts';
import { kindOf } from '../../planning/catalog.ts';
import type { Policy } from '../../core/policy.ts';
import type { Resource } from '../../core/resource.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { gate, type Gated } from '../../planning/approval-rules.ts';
import { recordTurn } from '../status/history.ts';
import { readPauses } from '../controls/pauses.ts';
import type { Stored } from '../ports/store.ts';
import { hasWork, isCurrent, isUsable, scheduleStep } from '../record/phase.ts';
import type { Lease, ResourceRecord } from '../store/rows.ts';
import { restraintsOf, type Restraints } from '../controls/windows.ts';
import { requestReview } from './turns.ts';
import { readSecretVersions, type SecretVersions } from '../secrets/versions.ts';
import { lookupIdsOf, type Snapshot } from '../store/snapshots.ts';
import { readHead } from '../store/tables.ts';
import { planDeclared, planDeparted } from '../../planning/resource.ts';
import { parentToRead, type Target } from '../../planning/read-live.ts';
import { reopen } from './late-write.ts';
import { releaseLanes } from './write-locks.ts';

/** One step's view of its resource. */
export interface Job {
  readonly context: Context;
  readonly snapshot: Snapshot;
  readonly policy: Policy;
  readonly row: Stored<ResourceRecord>;
  readonly lease: Lease;
}

export interface Look {
  readonly gated: Gated;
  readonly secrets: SecretVersions;
  readonly restraints: Restraints;
}

export const read = ({ arm }: Context, target: Target): Promise<LiveResult> =>
  arm.get(target.id, kindOf(target).apiVersion);

/** Plans one resource from reads of its own. `declared` is absent if it has left Git. */
export async function look(
  { context, snapshot, policy }: Job,
  record: ResourceRecord,
  declared: Resource | undefined,
  live: LiveResult,
): Promise<Look> {
  const ids = declared ? [...lookupIdsOf(declared), declared.borrowedUnless?.id ?? record.id] : [];
  const sources = ids.filter((id) => !sameId(id, record.id)).map((id) => snapshot.find(keyOf(id)));
  const others = [parentToRead(record), ...sources].filter((target) => target !== undefined);
  const needsParent = (record.origin ?? 'stray') === 'stray' && kindOf(record).child !== undefined;
  const [pauses, secrets, parentRow, readings] = await Promise.all([
    readPauses(context),
    readSecretVersions(context.vault, declared ? [declared] : []),
    needsParent ? context.state.resources.get(keyOf(containerOf(record.id) ?? '')) : undefined,
    Promise.all(others.map(async (target) => [idKey(target.id), await read(context, target)] as const)),
  ]);

  const { owner } = context.deployment;
  const evidence = { readings: new Map([...readings, [idKey(record.id), live]]), secrets, owner };
  const planned = declared
    ? planDeclared(declared, record, evidence)
    : planDeparted(departedOf(record), record, evidence);
  const { after, takes, origin } = record;
  const isStray = !declared && origin === 'stray';
  return {
    secrets,
    restraints: restraintsOf(context, policy, pauses, evidence.readings),
    gated: gate({ ...planned, after, takes, isStray }, record, parentRow?.value.origin, { policy, owner }),
  };
}

function departedOf({ id, applied }: ResourceRecord): Resource {
  if (!applied) throw new Error(`${id} is to be removed, but nothing was ever applied.`);
  return applied;
}

/** Saves a step's result and sets in motion whatever follows from it. No record means that it is gone for good. */
export async function conclude(
  { context, snapshot, row, lease }: Job,
  result: ResourceRecord | undefined,
): Promise<void> {
  const { resources } = context.state;
  const late = result?.write ? undefined : row.value.write?.late;
  const next = late ? reopen(result ?? { ...row.value, write: undefined }, late) : result;
  const saved = next ? await resources.put({ ...row, value: next }) : await resources.remove(row);
  // Whoever changed the record meanwhile carries on from there, with the lanes too if a write was open.
  if (saved ? !result?.write : !row.value.write) await releaseLanes(context, lease);
  if (!saved) return;

  if (next && hasWork(next)) await scheduleStep(context, next);
  if (next?.write) return;
  if (next) await recordTurn(context, snapshot.commit, row.value, next);
  if (next) await passOn(context, next);
  await requestReview(context, snapshot);
}

/** Wakes the dependants, or the sync that had to pass the record by while its write was open. */
async function passOn({ state, queue }: Context, record: ResourceRecord): Promise<void> {
  // Read again: a commit that came during this step may have brought new dependants.
  const snapshot = await state.snapshots.get((await readHead(state)).snapshot);
  if (!snapshot) return;
  if (!isCurrent(snapshot, record)) return queue.send({ type: 'sync', cause: 'follow-up' });
  if (!isUsable(snapshot, record)) return;
  await Promise.all(
    snapshot.dependantsOf(record.id).map(({ id }) => queue.send({ type: 'step', key: keyOf(id) })),
  );
}
