import { describe, expect, it } from 'vitest';
import { group, nsg } from '../support/manifests.ts';
import { MINUTE } from '../support/world.ts';
import { HOUR, pass, worldWith } from './support.ts';

const tagged = (team) => [group(), nsg('wall', { tags: { team } })];

/** The host puts off every status of one commit, which is applied and then followed by another. */
async function deferringWorld(retryAfterSeconds) {
  const world = await worldWith([nsg('wall')]);
  const { forge, now } = world.context;
  const { setStatus } = forge;
  const deferred = world.commit(tagged('red'));
  const attempts = [];
  forge.setStatus = async (commit, status) => {
    if (commit !== deferred) return setStatus(commit, status);
    attempts.push(now());
    return { outcome: 'deferred', reason: 'The host answered 500.', retryAfterSeconds };
  };
  await world.resync({}, { horizon: 10_000 });
  const next = await world.push(tagged('blue'), {}, { horizon: 3000 });
  return { world, deferred, next, attempts, heal: () => (forge.setStatus = setStatus) };
}

describe.each([
  ['without saying for how long', undefined],
  ['for five seconds', 5],
  ['for ten minutes', 600],
])('a status that the host keeps putting off %s', (_how, retryAfterSeconds) => {
  it("does not delay other commits' statuses", async () => {
    const { world, next } = await deferringWorld(retryAfterSeconds);
    expect(world.statusesOf(next.commit)).toEqual(['pending', 'success']);
    for (const team of ['green', 'black', 'white']) {
      const { commit } = await world.push(tagged(team), {}, { horizon: 3000 });
      expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
    }
  });

  it('is tried a few times in an hour, and never sooner than the host asks', async () => {
    const { world, attempts } = await deferringWorld(retryAfterSeconds);
    await pass(world, HOUR);
    const gaps = attempts.slice(1).map((time, n) => time - attempts[n]);
    expect(attempts.length).toBeLessThan(30);
    expect(gaps).not.toEqual([]);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(((retryAfterSeconds ?? 1) - 1) * 1000);
  });

  async function passDays(world, days) {
    for (let day = 0; day < days; day++) {
      world.wait(24 * HOUR - MINUTE);
      await pass(world, MINUTE);
    }
  }

  it('still arrives if the host takes it after five days', async () => {
    const { world, deferred, heal } = await deferringWorld(retryAfterSeconds);
    await passDays(world, 5);
    heal();
    await passDays(world, 1);
    expect(world.statusesOf(deferred).at(-1)).toBe('success');
  });

  it('is given up after seven days', async () => {
    const { world, attempts } = await deferringWorld(retryAfterSeconds);
    await passDays(world, 8);
    attempts.length = 0;
    await passDays(world, 3);
    expect(attempts).toHaveLength(0);
  });
});
