import { expect, it } from 'vitest';
import { group, nsg } from '../support/manifests.ts';
import { worldWith } from './support.ts';

/** Makes the firewall's row say what another release would have stored. */
async function storedAs({ context: { state } }, type) {
  const row = (await state.resources.list()).find(({ value }) => value.id.endsWith('/wall'));
  const { owned } = row.value;
  const value = {
    ...row.value,
    type: { ...row.value.type, ...type },
    owned: { ...owned, applied: { ...owned.applied, ...type } },
  };
  await state.resources.put({ ...row, value });
}

const OLDER = { apiVersion: '2024-05-01' };

it('a new API version alone writes nothing', async () => {
  const world = await worldWith([nsg('wall', { tags: { team: 'red' } })]);
  await storedAs(world, OLDER);
  expect(await world.tick()).toMatchObject({ state: 'success', writes: [] });
});

it('what has left Git is read and deleted at the API version that it was applied with', async () => {
  const world = await worldWith([nsg('wall')]);
  await storedAs(world, OLDER);
  const versions = new Set();
  world.onRequest = ({ url }) =>
    void (url.includes('/wall?') && versions.add(new URL(url).searchParams.get('api-version')));
  expect((await world.converge([group()])).writes).toEqual(['DELETE networkSecurityGroups/wall']);
  expect([...versions]).toEqual([OLDER.apiVersion]);
});

it('a resource whose type cannot be loaded is blocked, and nothing else is', async () => {
  const world = await worldWith([nsg('wall')]);
  await storedAs(world, { kind: 'FromAnotherRelease' });
  expect(await world.push([group(), nsg('other')])).toMatchObject({
    writes: ['PUT networkSecurityGroups/other'],
    unsynced: { 'FromAnotherRelease/wall': 'blocked' },
  });
});
