/** Seeded chance (mulberry32). Neighbouring seeds give unrelated throws. */
export function createDice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  function random() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  return {
    random,
    /** A whole number, both ends included. */
    between,
    chance: (odds = 0) => odds > 0 && random() < odds,
    pick: (choices) => choices[between(0, choices.length - 1)],
  };
}
