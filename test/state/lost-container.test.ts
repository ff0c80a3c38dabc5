import { ContainerClient } from '@azure/storage-blob';
import { expect, it, onTestFinished } from 'vitest';
import { openState } from '../../src/reconcile/store/tables.ts';
import { createStore } from '../../src/state/store.ts';
import { firewalls } from '../reconcile/support.ts';
import { filesOf, group, nsg } from '../support/manifests.ts';
import { borrowStorage } from '../support/storage.ts';
import { createWorld } from '../support/world.ts';

it('a new commit is applied after the container is deleted with the plan of a large pull request in it', async () => {
  const account = await borrowStorage();
  onTestFinished(account.close);
  const world = createWorld();
  world.context.state = openState(createStore(account, 'trueup'));
  await world.converge([group()]);
  world.host.open(filesOf([group(), ...firewalls(100)]));
  await world.tick();

  const container = new ContainerClient(account.connectionString, 'trueup');
  expect((await container.listBlobsFlat({ prefix: 'trueup/pulls/' }).next()).done).toBe(false);
  await container.delete();
  world.commit([group(), nsg('wall')]);

  expect(await world.tick()).toMatchObject({ state: 'success', writes: ['PUT networkSecurityGroups/wall'] });
});
