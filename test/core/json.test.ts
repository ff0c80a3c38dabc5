import fc from 'fast-check';
import { it } from 'vitest';
import { canonical, sameJson } from '../../src/core/json/value.ts';

// So few keys and values that many pairs are alike.
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(undefined, null, 0, '0'),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('a', 'constructor', '__proto__'), tie('value'), { maxKeys: 2 }),
  ),
}));

it('two values are the same exactly when their canonical texts are', () => {
  const agree = (a, b) => sameJson(a, b) === (canonical(a) === canonical(b));
  fc.assert(fc.property(value, value, agree), { seed: 20_270_101, numRuns: 3000 });
  fc.assert(
    fc.property(value, (a) => agree(a, JSON.parse(canonical(a)))),
    { seed: 20_270_101 },
  );
});
