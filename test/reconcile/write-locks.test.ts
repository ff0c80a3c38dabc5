import { expect, it } from 'vitest';
import { takeWriteLocks, withoutLocks } from '../../src/reconcile/apply/write-locks.ts';
import { group, nsg } from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';

it('a lock has one holder, even if the clock of its worker is behind that of the last', async () => {
  const world = createWorld();
  await world.converge([group(), nsg('wall')]);
  const { context } = world;
  const [row, other] = await context.state.resources.list();
  const first = await takeWriteLocks(context, row, ['network']);
  const freed = await context.state.resources.put({ ...row, value: withoutLocks(row.value, first) });

  const behind = { ...context, now: () => context.now() - 200 };
  expect(await takeWriteLocks(behind, freed, ['network'])).toBeDefined();
  expect(await takeWriteLocks(context, other, ['network'])).toBeUndefined();
});
