import { describe, expect, it } from 'vitest';
import { judge } from './invariants.ts';
import { createSimulation } from './simulation.ts';
import { push } from './scenario.ts';

const CHANGES = [
  ['a server is created, with its password', {}, { sql: 0 }],
  ['a cluster is created', {}, { aks: 0 }],
  ['a firewall is updated', { wall: 0 }, { wall: 1 }],
  ['a gateway is replaced', { gateway: 0 }, { gateway: 2 }],
  ['a server is held, approved and deleted', { sql: 0 }, {}],
];

/** Makes one change to resources at rest. The only worker dies at the `moment`th of its chances, if one is given. */
async function change(before, after, moment) {
  const sim = createSimulation({ seed: 1, workers: 1, slowSeconds: [3] });
  if (Object.keys(before).length > 0) await push(sim, before).then(sim.rest);
  const [start, earlier] = [sim.workers.moments(), sim.cloud.writes.length];
  sim.workers.crashAt(start + moment);
  await push(sim, after).then(sim.rest);
  if (await sim.approveHolds()) await sim.rest();
  const moments = sim.workers.moments() - start;

  const violations = await judge(sim);
  const writes = sim.cloud.writes.slice(earlier).map(({ method, path }) => `${method} ${path}`);
  return { moments, outcome: { violations, writes, crashes: sim.workers.crashes() } };
}

describe('a crash before or after any one port call costs no invariant, and no write is made twice', () => {
  it.each(CHANGES)('while %s', { timeout: 300_000 }, async (_what, before, after) => {
    const { moments, outcome } = await change(before, after);
    expect(outcome).toMatchObject({ violations: [], crashes: 0 });
    expect(outcome.writes).not.toEqual([]);

    for (let moment = 0; moment < moments; moment++) {
      const when = `${moment % 2 ? 'after' : 'before'} call ${1 + (moment >> 1)}`;
      expect((await change(before, after, moment)).outcome, when).toEqual({ ...outcome, crashes: 1 });
    }
  });
});
