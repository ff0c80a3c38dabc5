import { setImmediate as nextTurn } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

const MOST_EVENTS = 100_000;

/**
 * Virtual time. One event happens at a time, and all that it sets off runs until it blocks again, so the order
 * of things depends on nothing but the times that events are given. `isBusy` says that something has yet to block.
 */
export function createClock(isBusy) {
  const start = Date.UTC(2027, 0, 1);
  /** The latest first. */
  const events = [];
  let time = start;
  let count = 0;

  return {
    now: () => time,
    elapsed: () => time - start,

    after(delay, act) {
      const at = time + Math.max(delay, 0);
      events.splice(events.findLastIndex((event) => event.at > at) + 1, 0, { at, act });
    },

    /** Runs what is due within `span`. With `orUntilIdle`, time stops with the last event. */
    async pass(span, { orUntilIdle = false } = {}) {
      const end = time + span;
      while (events.at(-1)?.at <= end) {
        if (++count > MOST_EVENTS) throw new Error('The engine does not come to rest.');
        const { at, act } = events.pop();
        time = at;
        await act();
        do await nextTurn();
        while (isBusy());
      }
      if (events.length > 0 || !orUntilIdle) time = end;
    },

    isIdle: () => events.length === 0,
  };
}
