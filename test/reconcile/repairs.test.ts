import { describe, expect, it } from 'vitest';
import { group, nsg, publicIp, ref, rule } from '../support/manifests.ts';
import { MINUTE } from '../support/world.ts';
import { gateway, HOUR, isRequest, pass, worldWith } from './support.ts';

async function writesDuring(world, span) {
  const before = world.azure.writes().length;
  const status = await pass(world, span);
  return { ...status, count: world.azure.writes().length - before };
}

/** Changes each body that a read of the resource gets. */
function alterReads(world, name, change) {
  world.onRequest = (request) => {
    const reply = structuredClone(world.azure.handle(request));
    if (isRequest('GET', name)(request) && reply.status === 200) change(reply.body);
    return reply;
  };
}

describe('a replaceable resource that ends up Failed without its immutable value is not replaced in a loop', () => {
  it.each([
    ['when it is first made', []],
    ['when it is replaced', [gateway('out', '1')]],
  ])('%s', async (_when, before) => {
    const world = await worldWith(before);
    const failOperation = { code: 'ZonalAllocationFailed' };
    world.azure.inject({ method: 'PUT', pathEnds: '/out', times: -1, failOperation });
    alterReads(world, '/out', (body) => body.properties.provisioningState === 'Failed' && delete body.zones);
    world.commit([group(), gateway('out', '2')]);
    const { count, state } = await writesDuring(world, 90 * MINUTE);
    expect(count).toBeLessThan(10);
    expect(state).toBe('failure');
  });
});

describe('a resource that fails again after each repair is repaired five times, and then reported', () => {
  const address = { ...ref('PublicIPAddress/front'), field: 'properties.ipAddress' };

  it.each([
    ['alone', []],
    ['when another takes its value', [nsg('wall', { tags: { address } })]],
  ])('%s', async (_when, others) => {
    const world = await worldWith([publicIp('front'), ...others]);
    let seen = world.azure.writes().length;
    alterReads(world, '/front', ({ properties }) => {
      if (properties.provisioningState !== 'Succeeded') return;
      if (seen === world.azure.writes().length) properties.provisioningState = 'Failed';
      seen = world.azure.writes().length;
    });
    const { count, state, of } = await writesDuring(world, HOUR);
    expect([count, state]).toEqual([5, 'failure']);
    expect(of['PublicIPAddress/front'].reason).toContain('Failed');
  });
});

it('a live value that the write itself changes is not chased', async () => {
  const world = await worldWith([nsg('wall')]);
  const description = { ...ref('NetworkSecurityGroup/wall'), field: 'etag' };
  world.commit([group(), nsg('wall'), rule('wall/web', 100, { description })]);
  const { count, unsynced } = await writesDuring(world, HOUR);
  expect([count, unsynced]).toEqual([2, { 'SecurityRule/wall/web': 'ignored' }]);
});
