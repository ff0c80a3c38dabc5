import { expect, it } from 'vitest';
import { readActiveSnapshot } from '../../src/reconcile/store/tables.ts';
import { yaml } from '../manifest/support.ts';
import { filesOf, group, idOf, nsg, vnet } from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';

const NETWORK = idOf('VirtualNetwork', 'net');
const keyOf = (name) => idOf('NetworkSecurityGroup', name).toLowerCase();

const filesWith = (...groups) => ({
  ...filesOf([group()]),
  'network.yaml': yaml(vnet('net')),
  'groups.yaml': yaml(...groups),
});

it('a commit takes over what its edit does not reach, and says what it changes', async () => {
  const world = await createWorld();
  await world.push(filesWith(nsg('a'), nsg('b')));
  const before = await readActiveSnapshot(world.context.state);

  await world.push(filesWith(nsg('a'), nsg('c')));
  const after = await readActiveSnapshot(world.context.state);
  expect(after.find(NETWORK)).toBe(before.find(NETWORK));
  expect([after.previous, after.changed.toSorted()]).toEqual([before.key, [keyOf('b'), keyOf('c')]]);
  expect(after.places[keyOf('b')]).toMatchObject({ file: 'groups.yaml', lastIn: before.commit });
  expect(after.places[NETWORK.toLowerCase()]).toEqual(before.places[NETWORK.toLowerCase()]);
});
