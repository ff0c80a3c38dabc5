import type { Ports } from '../context.ts';
import { modify } from '../store/tables.ts';

const TIMER = 'timer';

export async function recordTimerRun({ state, now }: Ports): Promise<void> {
  await modify(state.timestamps, TIMER, () => ({ time: now() }));
}

/** When a sync that the timer asked for last ran to its end. */
export async function lastTimerRun({ state }: Ports): Promise<number | undefined> {
  return (await state.timestamps.get(TIMER))?.value.time;
}
