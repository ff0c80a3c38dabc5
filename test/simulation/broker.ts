import { handle } from '../../src/reconcile/handle.ts';
import { createMemoryQueue } from '../support/memory-queue.ts';
import { MINUTE, SECOND } from './clock.ts';

/** As in host.json. */
const MOST_ATTEMPTS = 5;
const AFTER_AN_ERROR = 10 * SECOND;

/** The queue as the Functions host works it, at its least reliable. Returns the Queue port. */
export function createBroker(sim) {
  const { dice, clock, faults } = sim;
  const queue = createMemoryQueue(clock.now);

  function deliver(message, isPoisoned, attempt = 1) {
    if (attempt > MOST_ATTEMPTS) return;
    const again = (delay) => clock.after(delay, () => deliver(message, isPoisoned, attempt + 1));
    sim.workers.start({
      name: Object.values(message).join(' ').slice(0, 20),
      work: (context) => handle(context, message),
      failsAtCall: isPoisoned ? dice.between(1, 12) : undefined,
      onError: () => again(AFTER_AN_ERROR),
      // Azure hides a dead host's message for ten minutes, and the local host for half a minute.
      onCrash: () => again(dice.pick([MINUTE / 2, 10 * MINUTE])),
    });
  }

  async function enqueue(message, delaySeconds) {
    const seconds = delaySeconds + (faults.strikes('reorder') ? dice.between(1, 45) : 0);
    await queue.send(message, seconds);
    clock.after(seconds * SECOND, () => {
      for (const due of queue.receive()) deliver(due, faults.strikes('poison'));
    });
  }

  return {
    async send(message, delaySeconds = 0) {
      if (faults.strikes('loss')) return;
      await enqueue(message, delaySeconds);
      if (faults.strikes('duplicate')) await enqueue(message, delaySeconds);
    },
  };
}
