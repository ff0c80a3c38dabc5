import { expect, it } from 'vitest';
import { outcomesOf } from './twins.ts';

// `TRUEUP_TWINS=100-400` plays other seeds, and `TRUEUP_TWINS=17` just one.
const [first, last = first] = process.env.TRUEUP_TWINS?.split('-').map(Number) ?? [1, 40];
const seeds = Array.from({ length: last - first + 1 }, (_, at) => first + at);

it.each(seeds)('syncs of what changed write, hold and block as full ones do: seed %i', async (seed) => {
  expect(await outcomesOf(seed, { isFull: false })).toEqual(await outcomesOf(seed, { isFull: true }));
});
