import { idKey, topLevelOf } from '../../core/id.ts';
import { announceTip, deliver } from '../outbox/deliver.ts';
import { SECOND, type Context } from '../context.ts';
import { comeBackFor, exclusively } from '../store/mutex.ts';
import { awaitsRestart, isCurrent, scheduleStep } from '../record/phase.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readSummary, type Entry, type Summary } from '../status/summary.ts';

const REVIEW_DUE = 'review-due';
/** After this, a review that was asked for is taken to be lost. */
const REVIEW_LOST = 30 * SECOND;
const RESOURCES_PER_SECOND_OF_DELAY = 250;
const LONGEST_DELAY_SECONDS = 15;

/** A review reads every record, so many requests share one, and the more so the larger the estate. */
export async function requestReview({ state, queue, now }: Context, { resources }: Snapshot): Promise<void> {
  const due = await state.marks.get(REVIEW_DUE);
  if (due && now() - due.value.time < REVIEW_LOST) return;
  if (!(await state.marks.put({ key: REVIEW_DUE, value: { time: now() }, etag: due?.etag }))) return;
  const delay = Math.floor(resources.length / RESOURCES_PER_SECOND_OF_DELAY);
  await queue.send({ type: 'review' }, Math.min(delay, LONGEST_DELAY_SECONDS));
}

/** Looks at the estate as a whole: starts what had to go last, and tells the Git host how things stand. */
export async function review(context: Context): Promise<void> {
  const { state } = context;
  const ran = await exclusively(context, 'review', async () => {
    // Cleared before reading, so that whatever happens from here on asks for a review of its own.
    const due = await state.marks.get(REVIEW_DUE);
    if (due) await state.marks.remove(due);

    const summary = await readSummary(context);
    await startWhatWaited(context, summary);
    if (context.forge) await announceTip(context, summary);
  });
  if (!ran) return comeBackFor(context, 'review', { type: 'review' });
  if (context.forge) await deliver(context);
}

async function startWhatWaited(context: Context, { head, snapshot, entries }: Summary): Promise<void> {
  if (!snapshot || head.compared !== snapshot.key) return;
  const working = entries.filter(({ outlook }) => outlook === 'working');
  const turns = whoseTurn(working, entries).filter(({ value }) => isCurrent(snapshot, value));
  for (const row of turns) {
    const value = { ...row.value, parked: undefined };
    if (await context.state.resources.put({ ...row, value })) await scheduleStep(context, value);
  }
  const isQuiet =
    turns.length === 0 && working.every(({ row }) => row?.value.parked === true || row?.value.setback);
  if (head.needsAnotherLook && isQuiet) await context.queue.send({ type: 'sync', cause: 'follow-up' });
}

/** Deletes go after all else and after whatever needed them. A restart goes after all else on its server. */
function whoseTurn(working: readonly Entry[], entries: readonly Entry[]) {
  const others = working.filter(({ row }) => !row || !awaitsRestart(row.value));
  const isApplying = others.some(({ isDeclared }) => isDeclared);
  const busyParents = new Set(others.map(({ id }) => idKey(topLevelOf(id))));
  const present = new Set(entries.filter(({ phase }) => phase !== 'orphaned').map(({ id }) => idKey(id)));
  return working
    .flatMap(({ row }) => (row?.value.parked ? [row] : []))
    .filter(({ value }) =>
      awaitsRestart(value)
        ? !busyParents.has(idKey(topLevelOf(value.id)))
        : !isApplying && !value.after?.some((id) => present.has(idKey(id))),
    );
}
