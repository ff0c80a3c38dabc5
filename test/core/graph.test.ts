import { expect, it } from 'vitest';
import { orderByDependency } from '../../src/core/plan/order.ts';

it('gives a cycle without the chain that led to it', () => {
  const edges = { entry: ['a'], a: ['b'], b: ['A'] };
  const { cycles } = orderByDependency(Object.entries(edges).map(([id, dependsOn]) => ({ id, dependsOn })));
  expect(cycles.map((cycle) => cycle.map(({ id }) => id))).toEqual([['a', 'b']]);
});

it('orders every vertex of a chain that closes a cycle at each link, and lists only so many', () => {
  const chain = Array.from({ length: 20_000 }, (_, at) => ({ id: `${at}`, dependsOn: ['0', `${at + 1}`] }));
  const { ordered, cycles } = orderByDependency(chain);
  expect(ordered).toHaveLength(chain.length);
  expect(cycles).toHaveLength(100);
});
