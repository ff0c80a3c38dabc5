import { expect, it } from 'vitest';
import { ESTATES } from './estates.ts';
import { play } from './play.ts';

const SEEDS = Number(process.env.TRUEUP_RELOADS ?? 3);

it.each(Object.keys(ESTATES))(
  'a reload gives what a whole load does, and often reads less: %s',
  async (name) => {
    const total = { sound: 0, partial: 0 };
    const commits = /every|platform/.test(name) ? 15 : 80;
    for (let seed = 1; seed <= SEEDS; seed++) {
      const { sound, partial } = await play(ESTATES[name], seed, commits);
      total.sound += sound;
      total.partial += partial;
    }
    expect(total.partial).toBeGreaterThan(total.sound / 3);
  },
);
