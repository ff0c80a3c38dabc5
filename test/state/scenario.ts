import { pause } from '../../src/reconcile/controls/pauses.ts';
import { database, filesOf, group, nsg, publicIp, server, vnet } from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';

const DELETE = { lifecycle: { deletion: 'delete' } };
const tags = Object.fromEntries(
  Array.from({ length: 48 }, (_, n) => [`${n}`.padEnd(450, 'k'), 'v'.repeat(250)]),
);

/** Leaves a bit of everything in the state: each phase, a pause, a pull request, history, and a row too large to be inline. */
export async function livedIn(state) {
  const world = createWorld();
  if (state) world.context.state = state;
  const kept = [
    group(),
    server('sql', {}, { connectionSecret: 'sql-connection' }),
    vnet('net', { flowTimeoutInMinutes: 10 }),
    nsg('large', { tags }),
  ];
  world.azure.inject({
    path: 'virtualNetworks',
    times: -1,
    keep: { path: 'properties.flowTimeoutInMinutes', value: 4 },
  });
  await world.push([...kept, database('sql/orders', {}, DELETE), publicIp('front')]);
  await pause(world.context, { resources: ['NetworkSecurityGroup/large'], reason: 'An incident' });
  await world.push(kept);
  world.host.open(filesOf([...kept, nsg('proposed')]));
  await world.tick();
  return world;
}
