import { describe, expect, it } from 'vitest';
import { database, group, idOf, nsg, server } from '../support/manifests.ts';
import { MINUTE } from '../support/world.ts';
import { DELETABLE, gateway, isRequest, pass, stallRequest, worldWith } from './support.ts';

const WAITS = { phase: 'pending', reason: expect.stringMatching(/\w/) };
const createsSince = (world, time) =>
  world.azure.writes().filter((write) => write.method === 'PUT' && write.time > time);

describe.each([
  ['a server', server('sql', {}, DELETABLE)],
  ['a firewall', nsg('wall')],
])('while the DELETE of %s is on its way, unanswered', (_what, resource) => {
  const { kind, metadata } = resource;
  const [id, label] = [idOf(kind, metadata.name), `${kind}/${metadata.name}`];

  async function stalledWorld() {
    const world = await worldWith([resource]);
    async function remove() {
      const { fingerprint } = (await world.push([group()])).of[label] ?? {};
      if (fingerprint) await world.approve(fingerprint);
    }
    const arrive = await stallRequest(world, remove, isRequest('DELETE', `/${metadata.name}`));
    return { world, arrive, sentAt: world.context.now() };
  }

  /** Another worker repeats the delete, and then Git declares the resource again. */
  async function deletedAndDeclaredAgain() {
    const stalled = await stalledWorld();
    await pass(stalled.world, 3 * MINUTE);
    expect(stalled.world.azure.get(id)).toBeUndefined();
    stalled.world.commit([group(), resource]);
    return stalled;
  }

  it('it is not created again until eleven minutes have passed', async () => {
    const { world, sentAt } = await deletedAndDeclaredAgain();
    expect((await pass(world, 7.5 * MINUTE)).of[label]).toMatchObject(WAITS);
    expect(createsSince(world, sentAt)).toEqual([]);
    expect((await pass(world, 6 * MINUTE)).state).toBe('success');
  });

  it('a forced resync does not create it sooner', async () => {
    const { world } = await deletedAndDeclaredAgain();
    await pass(world, 3 * MINUTE);
    expect(await world.resync({ force: true }, { horizon: MINUTE })).toMatchObject({
      state: 'pending',
      writes: [],
    });
  });

  it('it is created as soon as the sender has its answer, and that DELETE destroys nothing', async () => {
    const { world, arrive, sentAt } = await deletedAndDeclaredAgain();
    await pass(world, MINUTE);
    await arrive();
    expect((await pass(world, MINUTE)).state).toBe('success');
    const methods = world.azure.writes().flatMap(({ time, method }) => (time > sentAt ? [method] : []));
    expect(methods).toEqual(['DELETE', 'DELETE', 'PUT']);
  });

  it('it is not adopted again until eleven minutes have passed', async () => {
    const { world } = await stalledWorld();
    const commit = world.commit([group(), resource]);
    expect((await pass(world, 10.5 * MINUTE)).of[label]).toMatchObject(WAITS);
    expect(world.statusesOf(commit)).toEqual(['pending']);
    expect((await pass(world, 6 * MINUTE)).state).toBe('success');
  });

  it('others are created as usual', async () => {
    const { world } = await stalledWorld();
    const { of } = await world.push([group(), nsg('other')], {}, { horizon: 10_000 });
    expect(of['NetworkSecurityGroup/other'].phase).toBe('synced');
  });
});

it('a replacement creates nothing while its first DELETE is on its way', async () => {
  const world = await worldWith([gateway('out', '1')]);
  await stallRequest(world, () => world.push([group(), gateway('out', '2')]), isRequest('DELETE', '/out'));
  const sentAt = world.context.now();
  expect((await pass(world, 10.5 * MINUTE)).of['NatGateway/out']).toMatchObject(WAITS);
  expect(createsSince(world, sentAt)).toEqual([]);
  expect((await pass(world, 6 * MINUTE)).state).toBe('success');
});

it.each([
  ['was answered', undefined],
  ['was refused once and then answered', { method: 'DELETE', reply: { status: 503 } }],
])('what is declared again after a DELETE that %s is created at once', async (_how, fault) => {
  const world = await worldWith([nsg('wall')]);
  if (fault) world.azure.inject(fault);
  await world.converge([group()]);
  expect((await world.push([group(), nsg('wall')], {}, { horizon: 10_000 })).state).toBe('success');
});

describe('nothing is made inside a resource whose DELETE may yet arrive', () => {
  async function createsWhileStalled(world, remove, name, declare) {
    const arrive = await stallRequest(world, remove, isRequest('DELETE', name));
    const before = world.azure.writes().length;
    declare();
    await pass(world, 4 * MINUTE);
    const writes = world.azure.writes().slice(before);
    await arrive();
    return writes.filter(({ method }) => method === 'PUT');
  }

  it('in a group that is no longer in Git', async () => {
    const world = await worldWith([]);
    const other = { ...group(), metadata: { name: 'other' } };
    await world.converge([other, group(undefined, DELETABLE)]);
    const declare = () => world.commit([other, server('sql')]);
    expect(await createsWhileStalled(world, () => world.push([other]), '/rg', declare)).toEqual([]);
  });

  it('in a server that is declared again, with a change that is held', async () => {
    const settings = { policy: { approve: ['restart', 'irreversible'] } };
    const world = await worldWith([server('sql', {}, DELETABLE)], settings);
    const { of } = await world.push([group()], settings);
    const remove = () => world.approve(of['PostgreSQLFlexibleServer/sql'].fingerprint);
    const larger = server('sql', { storage: { storageSizeGB: 128 } }, DELETABLE);
    const declare = () => world.commit([group(), larger, database('sql/orders')], settings);
    expect(await createsWhileStalled(world, remove, '/sql', declare)).toEqual([]);
  });
});
