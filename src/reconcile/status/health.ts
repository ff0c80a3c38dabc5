import type { Context } from '../context.ts';
import { modify } from '../store/tables.ts';

const TIMER = 'timer';

export async function markTimerRun({ state, now }: Context): Promise<void> {
  await modify(state.marks, TIMER, () => ({ time: now() }));
}

/** When a sync last ran because the timer asked for one. */
export async function lastTimerRun({ state }: Context): Promise<number | undefined> {
  return (await state.marks.get(TIMER))?.value.time;
}
