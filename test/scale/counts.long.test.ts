import { describe, expect, it, vi } from 'vitest';
import { manifestsOf, seed } from '../../scripts/bench/resources.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { planAll } from '../../src/planning/index.ts';
import { treeOf } from '../support/tree.ts';
import { createWorld } from '../support/world.ts';
import { runWorkers } from './workers.ts';

function worldWith(groups, azure = {}) {
  const world = createWorld({ azure });
  seed(world.azure, groups);
  return world;
}

const countOf = (changes, wanted) => changes.filter(({ action }) => action === wanted).length;

async function planOf(world, groups) {
  const desired = await loadDesiredState(treeOf(manifestsOf(groups)), { path: '.' });
  const { changes: planned } = await planAll(world.context, { ...desired, lastApplied: new Map() });
  return planned.map(({ change }) => change);
}

describe('a plan', () => {
  it('reads 1,100 resources in at most 11 requests', async () => {
    const world = worldWith(100);
    expect(countOf(await planOf(world, 100), 'none')).toBe(1100);
    expect(world.azure.requests.length).toBeLessThanOrEqual(11);
  });

  it('of one group lists nothing of the thousands around it', async () => {
    const world = worldWith(300);
    expect(countOf(await planOf(world, 1), 'none')).toBe(11);
    expect(world.azure.requests.length).toBeLessThanOrEqual(11);
    expect(world.azure.requests.filter(({ path }) => !/\/group-0(\/|$)/.test(path))).toEqual([]);
  });

  it.each([403, 429])('loses only the resources whose read got %i', async (status) => {
    const world = worldWith(20);
    world.azure.inject({ method: 'GET', path: '/routeTables', times: -1, reply: { status } });
    const changes = await planOf(world, 20);
    expect(
      changes.filter(({ action }) => action !== 'none').map(({ kind, action }) => [kind, action]),
    ).toEqual(Array(20).fill(['RouteTable', 'unknown']));
  });
});

describe('an idle run of the timer', () => {
  async function idleRun(groups) {
    const world = worldWith(groups);
    await world.converge(manifestsOf(groups));
    await world.tick();
    const { source } = world.context;
    const fetch = vi.spyOn(source, 'fetch');
    const counts = () => [world.store.writeCount(), world.host.statuses.length];
    const [tableWrites, statuses] = counts();
    const { writes } = await world.tick();
    expect([writes, counts()[1] - statuses, fetch.mock.calls]).toEqual([[], 0, []]);
    return counts()[0] - tableWrites;
  }

  it('fetches nothing, and writes the same handful of rows whatever the size', async () => {
    const small = await idleRun(1);
    expect(small).toBeLessThanOrEqual(10);
    expect(await idleRun(100)).toBe(small);
  });
});

describe("1,100 resources from nothing, under ARM's limits", () => {
  it.each([1, 3])(
    'are hardly throttled with %i at work, and take under five requests each',
    async (workers) => {
      const world = createWorld({ azure: { throttling: true, retryAfterSeconds: 0 } });
      world.commit(manifestsOf(100));
      await world.context.queue.send({ type: 'sync', cause: 'webhook' });
      await runWorkers(world, workers);

      const { requests } = world.azure;
      expect((await world.status()).state).toBe('success');
      expect(world.azure.ids()).toHaveLength(1100);
      expect(requests.filter(({ status }) => status === 429).length / requests.length).toBeLessThan(0.01);
      expect(requests.length / 1100).toBeLessThan(5);
    },
  );
});
