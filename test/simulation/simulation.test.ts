import { describe, expect, it } from 'vitest';
import { readStatus } from '../../src/reconcile/status/status.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { MANY_PARTS } from './designs.ts';
import { FAULTS } from './faults.ts';
import { play } from './scenario.ts';
import { failuresOf } from './seeds.ts';
import { deployment } from './workers.ts';

const MOST_SEEDS = 300;

/** Replaces some methods of one table. `change` gets the table and the store as they really are. */
const withTable = (name, change) => (ports) => {
  const { store } = ports;
  const table = (asked, format) => ({
    ...store.table(asked, format),
    ...(asked === name && change(store.table(name, format), store)),
  });
  return { ...ports, store: { ...store, table } };
};

/** Changes what is sent to Azure. `change` gets the real call, and the request. */
const withSend =
  (change) =>
  ({ arm, ...ports }) => {
    const send = (id, version, request, ...rest) =>
      change((sent) => arm.send(id, version, sent, ...rest), request);
    return { ...ports, arm: { ...arm, send } };
  };

const approvingAllThatIsHeld = withTable('approvals', (_, store) => ({
  async list() {
    const { resources } = await readStatus({ deployment, state: openState(store), now: () => 0 });
    const value = { by: 'nobody', at: Infinity };
    return resources.flatMap(({ fingerprint }) => (fingerprint ? [{ key: fingerprint, value }] : []));
  },
}));

const SABOTAGE = [
  [
    'the ids that an event names are not planned',
    'Azure equals the tip',
    { theme: { names: ['wall', 'net'], usual: 'editByHand' }, faults: [], hasTimer: false },
    withTable('recheck', (table) => ({
      put: (row) => table.put({ ...row, value: { ...row.value, ids: [] } }),
    })),
  ],
  [
    'every write lock is granted',
    'no two writes overlap under one write lock',
    { theme: { names: ['net', 'app', 'data'], usual: 'push' }, faults: [] },
    withTable('lanes', () => ({ get: async () => undefined, put: async (row) => ({ ...row, etag: 'any' }) })),
  ],
  [
    "the vault's outage is answered as absence",
    "the vault's password is the server's",
    { theme: { names: ['sql'], usual: 'push' }, faults: ['vault down'] },
    ({ vault, ...ports }) => {
      const get = (...values) =>
        vault.get(...values).then((answer) => (answer.status === 'unknown' ? { status: 'absent' } : answer));
      return { ...ports, vault: { ...vault, get } };
    },
  ],
  [
    'whatever is held counts as approved',
    'nothing is deleted without its commit and its approval',
    { theme: { names: ['sql'], usual: 'push' }, faults: [] },
    approvingAllThatIsHeld,
  ],
  [
    'whatever is held counts as approved',
    'no more is deleted than maxDeletes allows',
    { theme: { names: MANY_PARTS, usual: 'pushRemovals' }, faults: [] },
    approvingAllThatIsHeld,
  ],
  [
    'every PATCH drops a tag',
    'no write holds more than a plan showed',
    { theme: { names: ['routes0'], usual: 'mergePull' }, faults: [] },
    withSend((send, { body, ...request }) => {
      const { cost, ...tags } = body?.tags ?? {};
      return send({ ...request, body: request.method === 'PATCH' ? { ...body, tags } : body });
    }),
  ],
  [
    'a write that fails is sent again at once',
    'writes to one resource are bounded over time',
    { theme: { names: ['wall'], usual: 'push' }, faults: ['keeps failing'] },
    withSend(async (send, request) => {
      let progress;
      do progress = await send(request);
      while (progress.status === 'failed' && progress.failure.class !== 'throttled');
      return progress;
    }),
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

  it('finds that every invariant holds for the first few seeds', async () => {
    for (let seed = 1; seed <= 12; seed++) expect(await failuresOf(seed)).toEqual([]);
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

  it('meets every fault, every kind of write, a late write, an approval and a plan to judge by', async () => {
    const unmet = new Set([...FAULTS, 'PUT', 'PATCH', 'DELETE', 'POST', 'late', 'approval', 'plan']);
    for (let seed = 1; seed <= MOST_SEEDS && unmet.size > 0; seed++) {
      const { faults, cloud, approvals, designs } = (await play(seed)).sim;
      const writes = cloud.writes.map(({ method, isLate }) => (isLate ? 'late' : method));
      for (const met of [...faults.struck, ...writes, ...approvals.map(() => 'approval')]) unmet.delete(met);
      if (designs.some(({ plan }) => plan)) unmet.delete('plan');
    }
    expect([...unmet]).toEqual([]);
  });
});
