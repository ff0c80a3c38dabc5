import { describe, expect, it } from 'vitest';
import { play } from './story.ts';
import { FAULTS } from './weather.ts';

const MOST_SEEDS = 300;

/** Replaces some methods of one table. `change` gets the table and the store as they really are. */
const withTable = (name, change) => (ports) => {
  const { store } = ports;
  const table = (asked) => ({
    ...store.table(asked),
    ...(asked === name && change(store.table(name), store)),
  });
  return { ...ports, store: { ...store, table } };
};

const SABOTAGE = [
  [
    'every lane is granted',
    'no two writes overlap in a lane',
    { cast: ['net', 'app', 'data'], faults: [] },
    withTable('lanes', () => ({ get: async () => undefined, put: async (row) => ({ ...row, etag: 'any' }) })),
  ],
  [
    "the vault's outage is answered as absence",
    "the vault's password is the server's",
    { cast: ['sql'], faults: ['vault down'] },
    ({ vault, ...ports }) => {
      const get = (...values) =>
        vault.get(...values).then((answer) => (answer.status === 'unknown' ? { status: 'absent' } : answer));
      return { ...ports, vault: { ...vault, get } };
    },
  ],
  [
    'whatever is held counts as approved',
    'nothing is deleted without its gate',
    { cast: ['sql'], faults: [] },
    withTable('approvals', (_, store) => ({
      list: async () =>
        (await store.table('resources').list())
          .filter(({ value }) => value.fingerprint)
          .map(({ value }) => ({ key: value.fingerprint, value: { by: 'nobody', at: Infinity } })),
    })),
  ],
];

describe('the simulation', () => {
  it.each(SABOTAGE)('fails when %s: "%s" is broken', async (_when, expected, setting, sabotage) => {
    const broken = new Set();
    for (let seed = 1; seed <= MOST_SEEDS && !broken.has(expected); seed++)
      for (const { invariant } of (await play(seed, { ...setting, sabotage })).violations)
        broken.add(invariant);
    expect([...broken]).toContain(expected);
  });

  it('plays a seed the same way every time, call for call', async () => {
    async function traceOf(seed) {
      const lines = [];
      await play(seed, { trace: (line) => lines.push(line) });
      return lines.join('\n');
    }
    const seeds = [7, 8, 9];
    const traces = await Promise.all(seeds.map(traceOf));
    expect(new Set(traces).size).toBe(seeds.length);
    for (const [position, seed] of seeds.entries()) expect(await traceOf(seed)).toBe(traces[position]);
  });

  it('meets every fault, every kind of write, a late write and an approval', async () => {
    const unmet = new Set([...FAULTS, 'PUT', 'PATCH', 'DELETE', 'POST', 'late', 'approval']);
    for (let seed = 1; seed <= MOST_SEEDS && unmet.size > 0; seed++) {
      const { weather, cloud, approvals } = (await play(seed)).sim;
      const writes = cloud.writes.map(({ method, isLate }) => (isLate ? 'late' : method));
      for (const met of [...weather.struck, ...writes, ...approvals.map(() => 'approval')]) unmet.delete(met);
    }
    expect([...unmet]).toEqual([]);
  });
});
