import { describe, expect, it } from 'vitest';
import {
  filesOf,
  group,
  idOf,
  manifest,
  nsg,
  publicIp,
  ref,
  ruleProperties,
  server,
} from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';
import { deletesIn, firewalls, gateway, REPLACEABLE, worldWith } from './support.ts';

const LIMIT = { policy: { maxDeletes: 2 } };
const EXCLUSIVE = { lifecycle: { exclusive: true } };
const kept = firewalls(3, 'kept');
const addRule = ({ azure }, name, priority) =>
  azure.put(idOf('SecurityRule', name), { properties: ruleProperties(priority) });

describe('a held batch stays held', () => {
  it('through a later commit, after a member has vanished', async () => {
    const world = await worldWith([...kept, ...firewalls(3)], LIMIT);
    const { of } = await world.push([group(), ...kept], LIMIT);
    world.azure.remove(idOf('NetworkSecurityGroup', 'n0'));
    await world.tick();
    expect(
      (await world.push({ ...filesOf([group(), ...kept], LIMIT), 'README.md': 'Hello.' })).writes,
    ).toEqual([]);
    expect(deletesIn((await world.approve(of['NetworkSecurityGroup/n1'].fingerprint)).writes)).toHaveLength(
      2,
    );
  });

  it('when later commits make it a smaller share, and add to it', async () => {
    const world = await worldWith([...kept, ...firewalls(6)]);
    await world.push([group(), ...kept]);
    await world.push([group(), ...kept, ...firewalls(9, 'more')]);
    expect((await world.push([group(), ...kept.slice(1), ...firewalls(9, 'more')])).writes).toEqual([]);
  });
});

describe('undeclared children count towards the limit while their parent cannot be read', () => {
  it.each([
    ['from the start', false, { status: 500 }],
    ['once they are held', true, { status: 500 }],
    ['once they are held, for good', true, { status: 403, code: 'AuthorizationFailed' }],
  ])('%s', async (_when, isHeldFirst, reply) => {
    const world = await worldWith([nsg('a'), nsg('b')], LIMIT);
    for (const name of ['a/one', 'a/two', 'b/one', 'b/two'])
      addRule(world, name, name.endsWith('one') ? 100 : 110);
    const exclusive = [group(), nsg('a', {}, EXCLUSIVE), nsg('b', {}, EXCLUSIVE)];
    if (isHeldFirst) await world.push(exclusive, LIMIT);
    const heal = world.azure.inject({
      method: 'GET',
      pathEnds: '/networkSecurityGroups/b',
      times: -1,
      reply,
    });
    expect(
      deletesIn((await world.push([...exclusive, manifest('RouteTable', 'other')], LIMIT)).writes),
    ).toEqual([]);

    heal();
    const { writes, unsynced } = await world.tick();
    expect([writes, Object.values(unsynced)]).toEqual([[], Array(4).fill('held')]);
  });
});

it('an undeclared child that keeps coming back is deleted five times, and then reported until a forced resync', async () => {
  const world = await worldWith([nsg('wall', {}, EXCLUSIVE)]);
  expect(await world.ticks(8, () => addRule(world, 'wall/theirs', 100))).toHaveLength(5);
  expect((await world.status()).unsynced).toEqual({ 'SecurityRule/wall/theirs': 'blocked' });
  expect(await world.resync({ force: true })).toMatchObject({
    state: 'success',
    writes: ['DELETE networkSecurityGroups/wall/securityRules/theirs'],
  });
});

describe('a pull request shows the held deletes that it would set going', () => {
  it.each([
    ['by joining them', kept.slice(1), '4 to delete'],
    ['by bringing them within the limit', [...kept, nsg('n0')], '2 to delete'],
  ])('%s', async (_how, proposed, counts) => {
    const { world, open } = await pullWorld([...kept, ...firewalls(3)], LIMIT);
    await world.push([group(), ...kept], LIMIT);
    expect((await open(proposed)).text()).toContain(counts);
  });

  it('and not those that it leaves held', async () => {
    const { world, open } = await pullWorld([...kept, ...firewalls(3)], LIMIT);
    await world.push([group(), ...kept], LIMIT);
    expect((await open([...kept, nsg('new')])).status().description).toBe('Ready to merge: 1 to create');
  });
});

describe('an approval on a pull request still counts after the merge', () => {
  const front = { front: { ...ref('PublicIPAddress/front'), field: 'properties.ipAddress' } };
  const password = { secret: 'another-password', generate: true };
  it.each([
    ['when a value has become known', [gateway('out', '1')], [publicIp('front'), gateway('out', '2', front)]],
    [
      'when a new password is to be generated',
      [server('sql')],
      [server('sql', { administratorLogin: 'other', administratorLoginPassword: password }, REPLACEABLE)],
    ],
  ])('%s', async (_when, before, after) => {
    const { open } = await pullWorld(before, { policy: { approve: ['destructive'] } });
    const pull = await open(after);
    await pull.say('maintainer', `/trueup approve ${pull.fingerprint()}`);
    const { state, writes } = await pull.merge();
    expect([state, deletesIn(writes).length]).toEqual(['success', 1]);
  });
});
