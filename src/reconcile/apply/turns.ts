import { idKey, topLevelOf } from '../../core/id.ts';
import type { Ports } from '../context.ts';
import { workOf } from '../record/phase.ts';
import { transition } from '../record/transition.ts';
import type { Entry, Summary } from '../status/summary.ts';
import { scheduleStep } from './save-result.ts';

const isRestart = ({ row }: Entry) => row !== undefined && workOf(row.value.state)?.do === 'restart';

/** Starts what had to go last. Once nothing else is going on, it asks for the sync that a recheck waits for. */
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
    row?.value.state.is === 'awaitingTurn' || (row?.value.state.is === 'ready' && row.value.failures?.last);
  if ((rechecks.length > 0 || branch.compared === undefined) && turns.length === 0 && working.every(isIdle))
    await ports.queue.send({ type: 'sync', cause: 'follow-up' });
}

/** Deletes go after all else and after whatever needed them. A restart goes after all else on its server. */
function whoseTurn(working: readonly Entry[], { entries, rechecks }: Summary) {
  const others = working.filter((entry) => !isRestart(entry));
  // A sync has yet to judge what a new failure means for the deletes that came with it.
  const mayDelete =
    !others.some(({ isDeclared }) => isDeclared) && rechecks.every(({ madeRoom }) => madeRoom);
  const busyParents = new Set(others.map(({ id }) => idKey(topLevelOf(id))));
  const present = new Set(entries.filter(({ phase }) => phase !== 'orphaned').map(({ id }) => idKey(id)));
  return working.flatMap(({ id, row }) => {
    if (row?.value.state.is !== 'awaitingTurn') return [];
    const { work } = row.value.state;
    const isNext =
      work.do === 'restart'
        ? !busyParents.has(idKey(topLevelOf(id)))
        : mayDelete && !work.after?.some((other) => present.has(idKey(other)));
    return isNext ? [row] : [];
  });
}
