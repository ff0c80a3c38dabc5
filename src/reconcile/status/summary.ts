import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import { idKey, labelOf, nameOf } from '../../core/id.ts';
import { MINUTE, type Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { POLICY } from '../../planning/approval-rules.ts';
import type { Stored } from '../ports/store.ts';
import { isCurrent, isSettled, isUsable } from '../record/phase.ts';
import type { Head, Phase, ResourceRecord } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readHead } from '../store/tables.ts';

/** How long something unreadable counts as work under way, before it counts as a failure. */
export const READ_PATIENCE = 2 * MINUTE;

export interface Entry {
  readonly id: string;
  readonly kind: string;
  readonly phase: Phase;
  readonly reason?: string;
  readonly fingerprint?: string;
  /** `working` and `later` need no person. `stuck` does, and `waits` is stuck only because something else is. */
  readonly outlook: 'done' | 'working' | 'later' | 'stuck' | 'waits';
  readonly isDeclared: boolean;
  readonly row?: Stored<ResourceRecord>;
}

export interface Summary {
  readonly head: Head;
  readonly snapshot: Snapshot | undefined;
  /** What became of the tip. Whether the branch can be reached at present is a separate matter. */
  readonly state: 'pending' | 'success' | 'failure';
  readonly entries: readonly Entry[];
}

export async function readSummary({ state, now }: Context): Promise<Summary> {
  for (;;) {
    const head = await readHead(state);
    const [snapshot, rows] = await Promise.all([state.snapshots.get(head.snapshot), state.resources.list()]);
    // Read again, as a step may have asked for another look between the two reads.
    const latest = await readHead(state);
    if (latest.snapshot !== head.snapshot) continue;
    const settled = head.compared === latest.compared ? latest : { ...latest, compared: undefined };
    const entries = snapshot ? entriesOf(settled, snapshot, rows, now()) : [];
    return { head: settled, snapshot, entries, state: stateOf(settled, entries, now()) };
  }
}

function stateOf(head: Head, entries: readonly Entry[], now: number): Summary['state'] {
  if (head.diagnostics.some(isError)) return 'failure';
  if (head.basis === undefined)
    return head.unreachable && now - head.unreachable.since >= FETCH_PATIENCE ? 'failure' : 'pending';
  if (head.compared !== head.snapshot || head.needsAnotherLook) return 'pending';
  if (entries.some(({ outlook }) => outlook === 'working' || outlook === 'later')) return 'pending';
  return entries.every(({ outlook }) => outlook === 'done') ? 'success' : 'failure';
}

/** A first failed fetch is often a blip, and is tried again within seconds. */
const FETCH_PATIENCE = 2000;

/** A dependant's phase follows from its dependency's, so it is derived here rather than stored. */
function entriesOf(
  head: Head,
  snapshot: Snapshot,
  rows: readonly Stored<ResourceRecord>[],
  now: number,
): Entry[] {
  const rowsById = new Map(rows.map((row) => [idKey(row.value.id), row]));
  const entries = new Map<string, Entry>();

  const entryFor = (subject: { readonly id: string; readonly kind: string }): Entry => {
    const known = entries.get(idKey(subject.id));
    if (known) return known;
    const row = rowsById.get(idKey(subject.id));
    const declared = snapshot.find(keyOf(subject.id));
    const own = {
      id: subject.id,
      kind: subject.kind,
      row,
      isDeclared: declared !== undefined,
      ...standingOf(snapshot, row?.value, now),
    };
    entries.set(idKey(subject.id), own);
    if (own.phase !== 'pending') return own;

    const obstacle = (declared?.dependsOn ?? row?.value.after ?? [])
      .map((id) => rowsById.get(idKey(id))?.value)
      .filter((other) => other !== undefined)
      .filter((other) => !declared || !isUsable(snapshot, other))
      .map(entryFor)
      .find(({ outlook }) => outlook === 'stuck' || outlook === 'waits');
    if (!obstacle) return own;
    const reason = `It waits for ${labelOf(obstacle)}, which is ${obstacle.phase}.`;
    const waiting: Entry = { ...own, phase: 'blocked', outlook: 'waits', reason };
    entries.set(idKey(subject.id), waiting);
    return waiting;
  };

  const all = new Set([...snapshot.resources.map(entryFor), ...rows.map(({ value }) => entryFor(value))]);
  const policy: Entry[] = head.policyHold
    ? [{ ...POLICY, ...head.policyHold, phase: 'held', outlook: 'stuck', isDeclared: false }]
    : [];
  return [...all, ...policy];
}

function standingOf(
  snapshot: Snapshot,
  record: ResourceRecord | undefined,
  now: number,
): Pick<Entry, 'phase' | 'reason' | 'fingerprint' | 'outlook'> {
  if (record?.write) return { phase: 'applying', outlook: 'working' };
  if (!record || !isCurrent(snapshot, record)) return { phase: 'pending', outlook: 'working' };
  const { phase, reason, fingerprint, standing = [], unreadSince } = record;
  if (phase === 'pending' || (unreadSince !== undefined && now - unreadSince < READ_PATIENCE)) {
    return { phase, reason, outlook: 'working' };
  }
  if (phase === 'waiting') return { phase, reason, outlook: 'later' };
  // Drift that Git asks us only to report leaves nothing unapplied.
  const isDone =
    phase === 'synced' ||
    phase === 'orphaned' ||
    (phase === 'paused' && isSettled(record)) ||
    (phase === 'drifted' && standing.every(({ why }) => why === 'reported'));
  return { phase, reason, fingerprint, outlook: isDone ? 'done' : 'stuck' };
}

/** The answer of the status route. */
export async function readStatus(context: Context) {
  const { head, state, entries } = await readSummary(context);
  const unreachable: Diagnostic[] = head.unreachable
    ? [
        {
          severity: 'error',
          code: 'source-unreachable',
          message: head.unreachable.reason,
          file: '',
          line: 1,
          column: 1,
          path: '',
        },
      ]
    : [];
  return {
    commit: head.commit ?? null,
    state: state === 'success' && head.unreachable ? 'failure' : state,
    syncedAt: head.syncedAt === undefined ? null : new Date(head.syncedAt).toISOString(),
    diagnostics: [...unreachable, ...head.diagnostics],
    resources: entries.map(({ id, kind, phase, reason = null, fingerprint = null }) => ({
      id,
      kind,
      name: nameOf(id),
      phase,
      reason,
      fingerprint,
    })),
  };
}

export type Status = Awaited<ReturnType<typeof readStatus>>;
