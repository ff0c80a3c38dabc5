import type { Ports } from '../context.ts';
import { modify } from '../store/tables.ts';

const TIMER = 'timer';

export async function recordTimerRun({ state, now }: Ports): Promise<void> {
  await modify(state.timestamps, TIMER, () => ({ time: now() }));
}

/** When a sync last ran because the timer asked for one. */
export async function lastTimerRun({ state }: Ports): Promise<number | undefined> {
  return (await state.timestamps.get(TIMER))?.value.time;
}
