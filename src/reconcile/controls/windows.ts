import { Cron } from 'croner';
import type { Policy } from '../../core/policy.ts';
import { isoTime, MINUTE } from '../time.ts';

/** When restarts are next allowed. Nothing while they are. */
export function nextWindowOf({ windows = [] }: Policy, now: number): number | undefined {
  // The first opening whose window has not closed yet. If that lies in the past, the window is open.
  const openings = windows.map(
    ({ cron, minutes, timeZone }) =>
      new Cron(cron, { timezone: timeZone }).nextRun(new Date(now - minutes * MINUTE))?.getTime() ?? Infinity,
  );
  const first = Math.min(...openings);
  return first <= now || first === Infinity ? undefined : first;
}

export const describeWindow = (opening: number): string =>
  `It causes a restart, so it waits for the window at ${isoTime(opening)}.`;
