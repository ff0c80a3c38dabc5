import { kindOf } from '../../planning/catalog.ts';
import { containerOf, sameId } from '../../core/id.ts';
import type { Resource } from '../../core/resource.ts';
import { asApplied } from '../record/transition.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { scheduleStep } from '../record/phase.ts';
import type { ResourceRecord, Write } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { modify } from '../store/tables.ts';

// What reaches Azure without a record to say so is never undone when it leaves Git.

/** Matches no commit, so nothing is done with the record before a sync has compared it. */
const UNCOMPARED = '';

export const childrenOf = (snapshot: Snapshot, id: string): Resource[] =>
  snapshot.dependantsOf(id).filter((child) => sameId(containerOf(child.id) ?? '', id));

export const carriedByCreate = (snapshot: Snapshot, id: string): Resource[] =>
  childrenOf(snapshot, id)
    .filter((child) => kindOf(child).child?.inline?.sentWithParent !== undefined)
    .filter(({ partial, lifecycle }) => !partial && !lifecycle.observe)
    .map(asApplied);

/** A child that came with its parent is ours, even if it leaves Git before its own step has seen it. */
export async function claimChildren({ state }: Context, { carries = [] }: Write): Promise<void> {
  const claim = (child: Resource) =>
    modify(state.resources, keyOf(child.id), (record): ResourceRecord | undefined =>
      record?.applied ? undefined : { ...(record ?? blank(child)), origin: 'creating', applied: child },
    );
  await Promise.all(carries.map(claim));
}

const blank = ({ id, kind }: Pick<Resource, 'id' | 'kind'>): ResourceRecord => ({
  id,
  kind,
  digest: UNCOMPARED,
  phase: 'pending',
});

/** Opens a write again that was closed, or given up on, before it reached Azure. */
export function reopen(record: ResourceRecord, write: Write): ResourceRecord {
  if (record.write)
    return { ...record, write: { ...record.write, late: { ...write, late: record.write.late } } };
  const creating = write.intent === 'create' && !record.applied;
  return {
    ...record,
    ...(creating && { origin: 'creating', applied: write.applies }),
    digest: UNCOMPARED,
    phase: 'applying',
    dueAt: undefined,
    write,
  };
}

/** ARM cannot fence a sender that stalled, so the sender owns up, and what it did is repaired like any change. */
export async function ownUpTo(context: Context, subject: ResourceRecord, write: Write): Promise<void> {
  // Following it would pass its result off as intended. A sync holds what has vanished for approval.
  if (write.intent === 'remove') return context.queue.send({ type: 'sync', cause: 'follow-up' });
  const saved = await modify(context.state.resources, keyOf(subject.id), (record) =>
    reopen(record ?? blank(subject), write),
  );
  if (saved) await scheduleStep(context, saved.value);
}
