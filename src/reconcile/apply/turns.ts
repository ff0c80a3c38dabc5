import { idKey, topLevelOf } from '../../core/id.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Ports } from '../context.ts';
import { workOf } from '../record/phase.ts';
import { transition } from '../record/transition.ts';
import { hasNoWorkLeft, isUsable, type Entry, type Summary } from '../status/summary.ts';
import { NEEDS_SYNC } from '../store/upgrade.ts';
import { requestSync } from '../sync/request.ts';
import { scheduleStep } from './save-result.ts';

const isRestart = ({ row }: Entry) => row !== undefined && workOf(row.value.state)?.do === 'restart';
const awaitingIn = (entry: Entry | undefined) =>
  entry?.row?.value.state.is === 'awaitingTurn' ? entry.row.value.state.work : undefined;

/** Starts what had to wait for others. Once nothing else is going on, it asks for the sync that a recheck waits for. */
export async function releaseTurns(ports: Ports, summary: Summary): Promise<void> {
  const { branch, snapshot, entries, rechecks } = summary;
  if (!snapshot) return;
  const working = entries.filter(({ outlook }) => outlook === 'working');
  const turns = branch.compared === snapshot.key ? whoseTurn(working, summary) : [];
  for (const row of turns.filter(({ value }) => snapshot.isCurrent(value))) {
    const { record: value = row.value } = transition(row.value, { type: 'turnCame' }, ports.now());
    if (await ports.state.resources.put({ ...row, value })) await scheduleStep(ports, value);
  }

  const isIdle = ({ row }: Entry) =>
    !row ||
    row.value.state.is === 'awaitingTurn' ||
    row.value.state.is === 'unplanned' ||
    (row.value.state.is === 'ready' && row.value.failures?.last);
  // While a new commit is being compared, its own sync sees to all that.
  const isDue = branch.compared === snapshot.key ? rechecks.length > 0 : branch.compared === NEEDS_SYNC;
  if (isDue && turns.length === 0 && working.every(isIdle)) await requestSync(ports);
}

/** Work goes after what it names. A delete also goes after all else, and a restart after all else on its server. */
function whoseTurn(working: readonly Entry[], summary: Summary) {
  const { entries, rechecks } = summary;
  const waiting = working.filter(awaitingIn);
  if (waiting.length === 0) return [];
  const byId = indexById(entries);
  const others = working.filter((entry) => !isRestart(entry));
  // A sync has yet to judge what a new failure means for the deletes that came with it.
  const mayDelete =
    !others.some(({ isDeclared }) => isDeclared) && rechecks.every(({ madeRoom }) => madeRoom);
  const busyParents = new Set(others.map(({ id }) => idKey(topLevelOf(id))));
  const urgent = inTheWayOf(waiting, byId, summary);

  return waiting.flatMap((entry) => {
    const { do: action, after = [], along = [] } = awaitingIn(entry) ?? {};
    const isNext =
      action === 'restart'
        ? !busyParents.has(idKey(topLevelOf(entry.id)))
        : (entry.isDeclared || mayDelete || urgent.has(entry)) &&
          after.every((id) => hasNoWorkLeft(byId.get(idKey(id)))) &&
          along.map((id) => byId.get(idKey(id))).every((other) => awaitingIn(other) ?? hasNoWorkLeft(other));
    return isNext && entry.row ? [entry.row] : [];
  });
}

/** The deletes that alone keep something in Git from being written, and those that they wait for in turn. */
function inTheWayOf(waiting: readonly Entry[], byId: ReadonlyMap<string, Entry>, { snapshot }: Summary) {
  const awaitedBy = (entry: Entry) =>
    (awaitingIn(entry)?.after ?? [])
      .flatMap((id) => byId.get(idKey(id)) ?? [])
      .filter((other) => !hasNoWorkLeft(other));
  const isReady = (entry: Entry) =>
    entry.isDeclared &&
    snapshot?.prerequisitesOf(entry.id).every((id) => isUsable(snapshot, byId.get(idKey(id)))) &&
    !awaitedBy(entry).some(({ isDeclared }) => isDeclared);
  const found = new Set(waiting.filter(isReady).flatMap(awaitedBy));
  for (const entry of found) for (const other of awaitedBy(entry)) found.add(other);
  return found;
}
