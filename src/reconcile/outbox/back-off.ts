import type { Ports } from '../context.ts';
import type { Deferred } from '../store/rows.ts';
import { CLOCK_TOLERANCE, MINUTE, SECOND } from '../time.ts';

const FIRST_DELAY = 5 * SECOND;
/** A later retry is left to the timer. */
const LONGEST_QUEUED_DELAY = 5 * MINUTE;

export const isDue = ({ now }: Ports, time = 0): boolean => time - now() <= CLOCK_TOLERANCE;

/** After one more failure. The wait grows with the outage, and is never shorter than the receiver `asked`. */
export function backOff({ now }: Ports, first: number, asked: number, longest: number): Required<Deferred> {
  const last = now();
  return {
    first,
    last,
    retryAt: last + Math.max(asked || FIRST_DELAY, Math.min((last - first) / 4, longest)),
  };
}

/** For how many seconds to queue a retry. Nothing, if it is the timer's. */
export const queuedDelay = (wait: number): number | undefined =>
  wait > LONGEST_QUEUED_DELAY ? undefined : Math.ceil(wait / SECOND);
