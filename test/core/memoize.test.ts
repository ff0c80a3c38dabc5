import { describe, expect, it, vi } from 'vitest';
import { memoize } from '../../src/core/memoize.ts';

describe('a memoized function', () => {
  it('works once for each set of arguments, also for calls that overlap', async () => {
    const work = vi.fn(async (a, b) => a + b);
    const add = memoize(work);
    expect(await Promise.all([add(1, 2), add(1, 2), add(2, 2)])).toEqual([3, 3, 4]);
    expect(work).toHaveBeenCalledTimes(2);
  });

  it('shares a result between arguments that have one key', async () => {
    const echo = memoize(
      async (text) => text,
      (text) => text.toLowerCase(),
    );
    expect([await echo('A'), await echo('a')]).toEqual(['A', 'A']);
  });

  it('tries again after a failure', async () => {
    const get = memoize(vi.fn().mockRejectedValueOnce(new Error('down')).mockResolvedValue('up'));
    await expect(get()).rejects.toThrow('down');
    expect(await get()).toBe('up');
  });

  it('starts afresh once cleared, and keeps that result when an earlier call fails', async () => {
    const work = vi.fn().mockRejectedValueOnce(new Error('old')).mockResolvedValue('new');
    const get = memoize(work);
    const earlier = get();
    get.clear();
    const later = get();
    await expect(earlier).rejects.toThrow('old');
    expect(get()).toBe(later);
  });
});
