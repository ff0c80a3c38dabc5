import pLimit from 'p-limit';
import { catalog } from '../../catalog/index.ts';
import { idKey } from '../../core/id.ts';
import type { Policy } from '../../core/policy.ts';
import { keyOf } from '../../planning/digest.ts';
import { readingOnce } from '../../planning/read-once.ts';
import type { PlanningPorts } from '../context.ts';
import type { Stored } from '../ports/store.ts';
import type { Event, PlannedEvent } from '../record/events.ts';
import { lastAddressOf } from '../record/owned.ts';
import { isMarked } from '../record/phase.ts';
import type { ResourceRecord } from '../record/state.ts';
import { transitions } from '../record/transition.ts';
import { replan } from '../replan.ts';
import type { BranchState, Recheck } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readBranch } from '../store/tables.ts';
import { select, widen, type Selection } from './select.ts';

export const CONCURRENT_CALLS = 16;
/** Rows are listed a thousand at a time, so beyond these, and this share of all, planning all is the quicker way. */
const [FEW, SHARE] = [500, 0.1];

export type Row = Stored<ResourceRecord>;

type Ports = PlanningPorts<'vault'>;

export interface Basis {
  readonly snapshot: Snapshot;
  readonly policy: Policy;
  /** What happens to each record before it is planned. */
  readonly retry: readonly Event[];
}

export interface Comparison {
  /** Of all that was planned. Any that has no event is gone. */
  readonly rows: readonly Row[];
  readonly events: readonly PlannedEvent[];
  readonly isOfAll: boolean;
}

// Both give nothing if another sync has got in between. Records are read before Azure is, so a step that gets in
// between wins the race for its record.

export async function compareAll(ports: Ports, basis: Basis): Promise<Comparison | undefined> {
  const rows = await ports.state.resources.list();
  const plan = await planRows(ports, basis, rows);
  return plan && { rows, events: plan.events, isOfAll: true };
}

/** Plans what has changed, and again with more for as long as the plan has looked for anything that it left out. */
export async function compareChanged(
  ports: Ports,
  basis: Basis,
  branch: BranchState,
  rechecks: readonly Recheck[],
): Promise<Comparison | undefined> {
  const [{ state, arm }, { snapshot }] = [ports, basis];
  const listed = await state.resources.list({ isMarked: true });
  const marked = listed.map(({ value }) => value);
  const known = new Map<string, Row | undefined>(listed.map((row) => [idKey(row.value.id), row]));
  const readOnce = readingOnce(arm);

  let selection = select(branch, snapshot, rechecks, marked);
  while (selection && selection.size <= Math.max(FEW, snapshot.resources.length * SHARE)) {
    const unread = [...selection].filter((id) => !known.has(id));
    const read = await pLimit(CONCURRENT_CALLS).map(unread, (id) => state.resources.get(keyOf(id)));
    // An earlier round may have read it in Azure, before whatever has marked it since.
    if (read.some((row) => row && isMarked(row.value))) return undefined;
    unread.forEach((id, at) => known.set(id, read[at]));

    const rows = [...known.values()].filter((row) => row !== undefined);
    const plan = await planRows({ ...ports, arm: readOnce }, basis, rows, selection);
    if (!plan) return undefined;
    const wider = widen(
      selection,
      snapshot,
      plan,
      rows.map(({ value }) => value),
    );
    if (wider.size === selection.size) {
      const planned = new Set([...selection, ...plan.changes.map(({ change }) => idKey(change.id))]);
      return {
        rows: rows.filter(({ value }) => planned.has(idKey(value.id))),
        events: plan.events,
        isOfAll: false,
      };
    }
    selection = wider;
  }
  return compareAll(ports, basis);
}

async function planRows(
  ports: Ports,
  { snapshot, policy, retry }: Basis,
  rows: readonly Row[],
  selection?: Selection,
) {
  // These rows may speak of a later commit, and to overwrite them would go back in time.
  if ((await readBranch(ports.state)).snapshot !== snapshot.key) return undefined;
  const records = rows.flatMap(({ value }) => transitions(value, retry, ports.now()).record ?? []);
  // A step has found more to do than was planned. A list may lag behind what it saw, so these are read as it did.
  const outgrown = records.filter(
    (each) =>
      each.state.is === 'unplanned' &&
      !snapshot.find(each.id)?.nameFrom &&
      each.manifestDigest === snapshot.digestFor(each.id),
  );
  const reads = await pLimit(CONCURRENT_CALLS).map(outgrown, async (record) => {
    const id = lastAddressOf(record);
    return [idKey(id), await ports.arm.get(id, record.type.apiVersion)] as const;
  });
  return replan(ports, { snapshot, policy, records, catalog, selection, alreadyRead: new Map(reads) });
}
