import { approve } from '../../src/reconcile/controls/approvals.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { readStatus } from '../../src/reconcile/status/summary.ts';
import { createDice } from '../support/dice.ts';
import { createMemoryHost } from '../support/memory-host.ts';
import { createMemoryStore } from '../support/memory-store.ts';
import { createBroker } from './broker.ts';
import { createClock, MINUTE } from './clock.ts';
import { createCloud } from './cloud.ts';
import { PASSWORD } from './designs.ts';
import { createWeather } from './weather.ts';
import { createWorkers, deployment } from './workers.ts';

const TIMER = 5 * MINUTE;
/** Longer than the longest back-off after a passing fault. */
const MOST_TIMER_RUNS = 10;

/** The real engine and Azure adapters among simulated surroundings. The same options give the same run. */
export function createSimulation({
  seed,
  faults = [],
  workers = 3,
  slowSeconds = [3, 3, 3, 20, 100],
  retryAfterSeconds = 5,
  sabotage,
  trace,
}) {
  const clock = createClock(() => sim.workers.isBusy());
  const sim = {
    clock,
    slowSeconds,
    retryAfterSeconds,
    dice: createDice(seed),
    store: createMemoryStore(),
    host: createMemoryHost(clock.now),
    /** What the invariants go by: valid commits, yeses given, outsiders' resources, leaks and stray errors. */
    designs: [],
    approvals: [],
    strangers: new Map(),
    leaks: [],
    errors: [],

    note: (describe) => trace?.(`${(clock.elapsed() / 1000).toFixed(3).padStart(9)} ${describe()}`),

    /** Listens to all that is stored, queued, logged or posted, also what is later overwritten. */
    overhear(where, content) {
      const passwords = sim.cloud.azure.secrets.versions(PASSWORD);
      if (passwords.length === 0) return;
      const text = JSON.stringify(content);
      if (passwords.some(({ value }) => text.includes(value))) sim.leaks.push(`${where}: ${text}`);
    },

    status: () => readStatus({ deployment, state, now: clock.now }),
    sync: (cause) => sim.queue.send({ type: 'sync', cause }),
    rest: () => clock.pass(TIMER, { orUntilIdle: true }),

    /** A person says yes to all that is held, through the API. Tells whether anything was. */
    async approveHolds() {
      const held = (await sim.status()).resources.filter(({ phase }) => phase === 'held');
      for (const { id, reason } of held) {
        sim.note(() => `A person approves ${id}: ${reason}`);
        sim.approvals.push({ id, at: clock.now() });
      }
      for (const fingerprint of new Set(held.map((each) => each.fingerprint)))
        sim.workers.start({ name: 'approve', work: (context) => approve(context, fingerprint, 'a person') });
      return held.length > 0;
    },

    /** Lets the timer and a willing person do their part until all is green, or they have had their chance. */
    async settle() {
      for (let runs = 0; runs < MOST_TIMER_RUNS; runs++) {
        const next = clock.now() + TIMER;
        await sim.sync('timer');
        await sim.rest();
        if (await sim.approveHolds()) await sim.rest();
        if (clock.isIdle() && (await sim.status()).state === 'success' && looksGreen()) return;
        await clock.pass(Math.max(next - clock.now(), 0));
      }
    },
  };
  const state = openState(sim.store);
  const looksGreen = () =>
    sim.host.statuses.findLast(
      ({ commit, context }) => commit === sim.host.tip('refs/heads/main') && context === 'trueup/apply',
    )?.state === 'success';
  sim.weather = createWeather(sim, faults);
  sim.cloud = createCloud(sim);
  sim.queue = createBroker(sim);
  sim.workers = createWorkers(sim, { count: workers, sabotage });
  return sim;
}
