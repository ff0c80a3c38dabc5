import { approve } from '../../src/reconcile/controls/approvals.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { readStatus } from '../../src/reconcile/status/status.ts';
import { createDice } from '../support/dice.ts';
import { createMemoryHost } from '../support/memory-host.ts';
import { createMemoryStore } from '../support/memory-store.ts';
import { createBroker } from './broker.ts';
import { createClock, MINUTE } from './clock.ts';
import { createCloud } from './cloud.ts';
import { PASSWORD } from './designs.ts';
import { createFaults } from './faults.ts';
import { createWorkers, deployment } from './workers.ts';

export const MAIN = 'refs/heads/main';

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
  hasTimer = true,
  sabotage,
  trace,
}) {
  const clock = createClock(() => sim.workers.isBusy());
  const sim = {
    clock,
    slowSeconds,
    retryAfterSeconds,
    hasTimer,
    dice: createDice(seed),
    store: createMemoryStore(),
    host: createMemoryHost(clock.now),
    /** What the invariants go by: valid commits, approvals, what people did in Azure, leaks and errors. */
    designs: [],
    approvals: [],
    undeclared: new Map(),
    editedByHand: new Set(),
    /** The times at which a person did anything. */
    actions: [],
    leaks: [],
    errors: [],

    note: (describe) => trace?.(`${(clock.elapsed() / 1000).toFixed(3).padStart(9)} ${describe()}`),

    /** Listens to all that is stored, queued, logged or posted, also what is later overwritten. */
    searchForPassword(where, content) {
      const passwords = sim.cloud.azure.secrets.versions(PASSWORD);
      if (passwords.length === 0) return;
      const text = JSON.stringify(content);
      if (passwords.some(({ value }) => text.includes(value))) sim.leaks.push(`${where}: ${text}`);
    },

    status: () => readStatus({ deployment, state, now: clock.now }),
    /** Without a timer, a sync of what has changed and a scan of the pull requests come in its place. */
    async sync(cause, more) {
      if (hasTimer || cause !== 'timer') return sim.queue.send({ type: 'sync', cause, ...more });
      await sim.queue.send({ type: 'sync', cause: 'follow-up' });
      await sim.queue.send({ type: 'scan-pulls' });
    },
    tellOfChange: (id) => sim.queue.send({ type: 'changed', id, by: 'an outsider' }),
    records: async () => (await state.resources.list()).map(({ value }) => value),
    recordAction(describe) {
      sim.note(describe);
      sim.actions.push(clock.now());
    },
    async isGreen() {
      const { state, commit } = await sim.status();
      return state === 'success' && commit === sim.host.tip(MAIN) && looksGreen();
    },
    rest: () => clock.pass(TIMER, { orUntilIdle: true }),

    /** A person approves all that is held, through the API. Tells whether anything was. */
    async approveHolds() {
      const held = (await sim.status()).resources.filter(({ phase }) => phase === 'held');
      for (const { id, reason } of held) {
        sim.recordAction(() => `A person approves ${id}: ${reason}`);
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
        if (clock.isIdle() && (await sim.isGreen())) return;
        await clock.pass(Math.max(next - clock.now(), 0));
      }
    },
  };
  const state = openState(sim.store);
  const looksGreen = () =>
    sim.host.statuses.findLast(
      ({ commit, context }) => commit === sim.host.tip(MAIN) && context === 'trueup/apply',
    )?.state === 'success';
  sim.faults = createFaults(sim, faults);
  sim.cloud = createCloud(sim);
  sim.queue = createBroker(sim);
  sim.workers = createWorkers(sim, { count: workers, sabotage });
  return sim;
}
