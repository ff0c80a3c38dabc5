import { isError } from '../../core/diagnostic.ts';
import { idKey, labelOf, topLevelOf } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import { groupByIds, indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { POLICY } from '../../planning/approval-rules.ts';
import { keyOf } from '../../planning/digest.ts';
import type { Ports } from '../context.ts';
import type { Stored } from '../ports/store.ts';
import { isSlow, publicStateOf, workOf, type PublicState } from '../record/phase.ts';
import type { ResourceRecord } from '../record/state.ts';
import { partnersOf } from '../record/work.ts';
import type { BranchState, Recheck } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readBranch } from '../store/tables.ts';
import { isoTime, SECOND } from '../time.ts';

/** A first failed fetch is often a blip, and is tried again within seconds. */
const UNFETCHED_FOR = 2 * SECOND;
const PENDING: PublicState = { phase: 'pending', outlook: 'working' };
const WAITS: PublicState = { phase: 'blocked', outlook: 'waits' };

type Row = Stored<ResourceRecord>;

export interface Entry extends PublicState {
  readonly id: string;
  readonly address?: string;
  readonly kind: string;
  readonly isDeclared: boolean;
  readonly row?: Row;
}

export interface Summary {
  readonly branch: BranchState;
  readonly snapshot: Snapshot | undefined;
  /** What became of the tip. Whether the branch can be reached at present is a separate matter. */
  readonly state: 'pending' | 'success' | 'failure';
  readonly entries: readonly Entry[];
  readonly rechecks: readonly Recheck[];
}

type Reader = Pick<Ports, 'state' | 'now'>;

export const readSummary = (ports: Reader): Promise<Summary> => summarise(ports, true);

/** Leaves out what is plainly synced, and so takes no longer for many resources than for few. */
export const readOpenSummary = (ports: Reader): Promise<Summary> => summarise(ports, false);

async function summarise({ state, now }: Reader, isOfAll: boolean): Promise<Summary> {
  for (let branch = await readBranch(state); ;) {
    const [snapshot, listed] = await Promise.all([
      state.snapshots.get(branch.snapshot),
      state.resources.list(isOfAll ? {} : { isMarked: true }),
    ]);
    // A step asks for a recheck before it saves its record, and a sync says that it has run before it removes one.
    const rechecks = (await state.recheck.list()).map(({ value }) => value);
    const before = branch;
    branch = await readBranch(state);
    if (!sameJson(before, branch)) continue;
    // What a recheck names may look synced only because its record is of an earlier commit.
    const ids = [...listed.map(({ value }) => value.id), ...rechecks.flatMap((each) => each.ids ?? [])];
    const declared =
      snapshot && (isOfAll ? snapshot.resources : [...new Set(ids.flatMap((id) => snapshot.find(id) ?? []))]);
    const entries = snapshot ? entriesOf(branch, snapshot, declared ?? [], listed, now()) : [];
    const parts = { branch, snapshot, entries, rechecks };
    return { ...parts, state: stateOf(parts, now()) };
  }
}

function stateOf({ branch, entries, rechecks }: Omit<Summary, 'state'>, now: number): Summary['state'] {
  if (branch.diagnostics.some(isError)) return 'failure';
  if (branch.loaderDigest === undefined)
    return branch.unreachable && now - branch.unreachable.since >= UNFETCHED_FOR ? 'failure' : 'pending';
  if (branch.compared !== branch.snapshot || rechecks.length > 0) return 'pending';
  if (entries.some(({ outlook }) => outlook === 'working' || outlook === 'later')) return 'pending';
  return entries.every(({ outlook }) => outlook === 'done') ? 'success' : 'failure';
}

/** That one resource waits for another follows from that other's record, so it is derived here rather than stored. */
function entriesOf(
  branch: BranchState,
  snapshot: Snapshot,
  declared: readonly Resource[],
  stored: readonly Row[],
  now: number,
): Entry[] {
  // The rest is about to be forgotten, or kept only to remember a delete that may yet arrive.
  const rows = stored.filter(({ value: { id, state, owned } }) => {
    const isHidden = state.is === 'orphaned' ? state.isForgotten : state.is === 'settled' && !owned;
    return !isHidden || snapshot.find(id);
  });
  const rowsById = new Map(rows.map((row) => [idKey(row.value.id), row]));
  const slowWriteBy = slowWrites(rows, now);

  function entryFor({ id, kind }: { readonly id: string; readonly kind: string }): Entry {
    const row = rowsById.get(idKey(id));
    const isCurrent = row && (row.value.state.is === 'writing' || snapshot.isCurrent(row.value));
    const state = isCurrent ? publicStateOf(row.value, now) : PENDING;
    const slow = state.phase === 'pending' && slowWriteBy.size > 0 && slowWriteBy.get(keyOf(topLevelOf(id)));
    return {
      id,
      address: row?.value.address,
      kind,
      row,
      isDeclared: snapshot.find(id) !== undefined,
      ...state,
      ...(slow && { reason: slow }),
    };
  }

  const undeclared = rows.flatMap(({ value: { id, type } }) => (snapshot.find(id) ? [] : { id, ...type }));
  const entries = withWaiting(snapshot, [...declared, ...undeclared].map(entryFor));
  const { policyHold } = branch;
  return policyHold
    ? [...entries, { ...POLICY, ...policyHold, phase: 'held', outlook: 'stuck', isDeclared: false }]
    : entries;
}

/** It has done what it could, so work that names it may follow. */
export const hasNoWorkLeft = (entry: Entry | undefined): boolean =>
  !entry || entry.outlook === 'done' || entry.phase === 'ignored' || entry.phase === 'drifted';

/** Whether what depends on it may go ahead. */
export const isUsable = (snapshot: Snapshot, entry: Entry | undefined): boolean =>
  !entry || snapshot.isUsable(entry.row?.value);

/** Marks what is pending only because something else is stuck. */
function withWaiting(snapshot: Snapshot, all: readonly Entry[]): Entry[] {
  const entries = indexById(all);
  const entryOf = (id: string) => entries.get(idKey(id));
  const workIn = (entry: Entry) => entry.row && workOf(entry.row.value.state);
  const pending = all.filter(({ phase }) => phase === 'pending');
  const waitersOf = groupByIds(pending, (entry) => {
    const work = entry.row?.value.state.is === 'awaitingTurn' ? workIn(entry) : undefined;
    return [
      ...snapshot.prerequisitesOf(entry.id).filter((id) => !isUsable(snapshot, entryOf(id))),
      ...(work ? partnersOf(work) : []).filter((id) => !hasNoWorkLeft(entryOf(id))),
    ];
  });

  function spread(waits: (readonly [Entry, Entry])[]): void {
    for (const [waiter, obstacle] of waits) {
      if (entryOf(waiter.id)?.phase !== 'pending') continue;
      const entry = {
        ...waiter,
        ...WAITS,
        reason: `It waits for ${labelOf(obstacle)}, which is ${obstacle.phase}.`,
      };
      entries.set(idKey(entry.id), entry);
      for (const wait of waitsFor(entry)) waits.push(wait);
    }
  }
  const waitsFor = (obstacle: Entry) =>
    (waitersOf.get(idKey(obstacle.id)) ?? []).map((waiter) => [waiter, obstacle] as const);
  spread(all.filter(({ outlook }) => outlook === 'stuck').flatMap(waitsFor));

  // One that exists and is only paused has come. One that is not ours yet has not.
  const hasNotCome = (entry: Entry) =>
    (entry.outlook === 'stuck' || entry.outlook === 'waits') &&
    !hasNoWorkLeft(entry) &&
    !(entry.phase === 'paused' && snapshot.isUsable(entry.row?.value));
  for (const { removed, added } of snapshot.pushes) {
    const obstacle = added.flatMap((key) => entryOf(key) ?? []).find(hasNotCome);
    const deletes = Object.keys(removed)
      .flatMap((key) => entryOf(key) ?? [])
      .filter((entry) => workIn(entry)?.awaitsCreates);
    if (obstacle) spread(deletes.map((entry) => [entry, obstacle]));
  }
  return [...entries.values()];
}

/** By the key of each write lock that a slow operation keeps: what to tell those who wait for it. */
function slowWrites(rows: readonly Row[], now: number): Map<string, string> {
  return new Map(
    rows.flatMap(({ value: { id, type, state } }) => {
      if (state.is !== 'writing' || !isSlow(state.write, now)) return [];
      const since = `which Azure has been at since ${isoTime(state.write.sentAt)}`;
      const reason = `It waits for ${labelOf({ id, kind: type.kind })}, ${since}. To stop waiting, force a resync.`;
      return state.write.lock.keys.map((key) => [key, reason] as const);
    }),
  );
}
