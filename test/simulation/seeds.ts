import { describe, expect, it } from 'vitest';
import { play } from './scenario.ts';

const BATCH = 50;
const { TRUEUP_SEED: only, TRUEUP_SEEDS: count = '1000' } = process.env;

const replay = (seed) => `TRUEUP_SEED=${seed} npm run test:long -- test/simulation/odd-seeds`;

export async function failuresOf(seed, options) {
  const violations = await play(seed, options).then(
    (outcome) => outcome.violations,
    (error) => [{ invariant: 'the run ends', detail: error.stack }],
  );
  return violations.map(
    ({ invariant, detail }) =>
      `Seed ${seed} breaks "${invariant}": ${detail}. Replay it with ${replay(seed)}`,
  );
}

/** Every other seed from `first`, so that two files can share the work. One seed alone is played with its trace. */
export function describeSeeds(first) {
  describe('every invariant holds through any mix of faults', () => {
    if (only !== undefined) {
      it(`seed ${only}`, async () => {
        const trace = (line) => process.stdout.write(`${line}\n`);
        expect(await failuresOf(Number(only), { trace })).toEqual([]);
      });
      return;
    }
    for (let from = first; from <= Number(count); from += BATCH) {
      const to = Math.min(from + BATCH - 2, Number(count));
      it(`seeds ${from} to ${to}`, async () => {
        const failures = [];
        for (let seed = from; seed <= to; seed += 2) failures.push(...(await failuresOf(seed)));
        expect(failures.join('\n')).toBe('');
      });
    }
  });
}
