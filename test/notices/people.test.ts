import { describe, expect, it } from 'vitest';
import { readHistory } from '../../src/reconcile/status/history.ts';
import { describeEvent } from '../../src/report/status/events.ts';
import { DELETABLE, worldWith } from '../reconcile/support.ts';
import { database, filesOf, group, idOf, nsg, parameter, rule, server } from '../support/manifests.ts';
import { refuse, retag } from '../support/notices.ts';

const MAIN = 'refs/heads/main';
const tagged = (name, team) => nsg(name, { tags: { team } });
const UNVOUCHED = '(who merged or pushed it is not known)';

/** Pushes a commit for each list of manifests, under a false author. The host's webhook names the pusher. */
async function pushAs(world, by, ...versions) {
  const before = world.host.tip(MAIN);
  const commits = versions.map((each) =>
    world.host.commit(MAIN, filesOf([group(), ...each]), { author: 'eve' }),
  );
  if (by) await world.context.queue.send({ type: 'pushed', commit: commits.at(-1), before, by });
  return commits.at(-1);
}

async function mergeAs(world, name, manifests) {
  const number = world.host.open(filesOf([group(), ...manifests]));
  world.host.merge(number);
  world.host.pull(number).mergedBy = { id: name, name };
  await world.context.queue.send({ type: 'preview', pull: number });
}

/** Syncs, and gives the writes of that sync as "event name: who". */
async function written(world, act = () => world.resync({})) {
  world.wait(1000);
  const since = world.context.now();
  await act();
  const { events } = await readHistory(world.context, { since });
  return events
    .filter(({ event }) => ['create', 'update', 'delete', 'restart'].includes(event))
    .map((each) => `${each.event} ${each.id.split('/').at(-1)}: ${describeEvent(each).by}`)
    .sort();
}

describe('the history names', () => {
  it('who pushed each create, update, delete and restart, whatever the commits claim', async () => {
    const world = await worldWith([nsg('a'), nsg('b'), server('sql')]);
    const next = [tagged('a', 'red'), nsg('c'), rule('c/web', 100), server('sql')];
    await pushAs(world, 'ada', [nsg('a'), nsg('b')].concat(server('sql')), [
      ...next,
      parameter('sql/shared_buffers', '65536'),
    ]);
    expect(await written(world)).toEqual(
      [
        'create c',
        'create web',
        'delete b',
        'restart shared_buffers',
        'update a',
        'update shared_buffers',
      ].map((what) => `${what}: pushed by ada`),
    );
  });

  it('who merged, and not who opened the pull request or the bot that pushed it', async () => {
    const world = await worldWith([]);
    const before = world.host.tip(MAIN);
    await mergeAs(world, 'mia', [nsg('a')]);
    await world.context.queue.send({
      type: 'pushed',
      commit: world.host.tip(MAIN),
      before,
      by: 'queue[bot]',
    });
    await world.resync({});
    const { events } = await readHistory(world.context, {});
    expect(events[0]).toMatchObject({ event: 'create', pull: 1, by: 'mia', role: 'merged', among: [] });
  });

  it('the last pull request, when one sync finds several', async () => {
    const world = await worldWith([]);
    for (const manifests of [[nsg('a')], [nsg('a'), nsg('b')]]) {
      const before = world.host.tip(MAIN);
      await mergeAs(world, 'mia', manifests);
      await world.context.queue.send({ type: 'pushed', commit: world.host.tip(MAIN), before, by: 'mia' });
    }
    await world.resync({});
    const { events } = await readHistory(world.context, { resource: idOf('NetworkSecurityGroup', 'b') });
    expect(events).toMatchObject([{ pull: 2, by: 'mia', role: 'merged' }]);
  });

  it('who brought a change that is held or fails, and nobody for a correction that fails', async () => {
    const world = await worldWith([server('sql'), database('sql/orders', {}, DELETABLE), tagged('b', 'red')]);
    refuse(world, 'networkSecurityGroups/a');
    world.azure.inject({ method: 'PATCH', times: -1, reply: { status: 400, code: 'Denied' } });
    await retag(world, idOf('NetworkSecurityGroup', 'b'));
    await pushAs(world, 'ada', [server('sql'), nsg('a'), tagged('b', 'red')]);
    await world.resync({});
    const { events } = await readHistory(world.context, {});
    const told = events.filter(({ event }) => event === 'hold' || event === 'failure');
    expect(Object.fromEntries(told.map(({ id, by }) => [id.split('/').at(-1), by]))).toEqual({
      orders: 'ada',
      a: 'ada',
      b: null,
    });
  });

  it('only the pusher, when a merge queue lands the pull requests of several at once', async () => {
    const world = await worldWith([]);
    const before = world.host.tip(MAIN);
    await mergeAs(world, 'mia', [nsg('a')]);
    await mergeAs(world, 'max', [nsg('a'), nsg('b')]);
    await world.context.queue.send({
      type: 'pushed',
      commit: world.host.tip(MAIN),
      before,
      by: 'queue[bot]',
    });
    expect(await written(world)).toEqual([
      'create a: pushed by queue[bot]',
      'create b: pushed by queue[bot]',
    ]);
  });

  it('the author as no more than that, when the Git host has said nothing', async () => {
    const world = await worldWith([]);
    await pushAs(world, undefined, [nsg('a')]);
    expect(await written(world)).toEqual([`create a: authored by eve ${UNVOUCHED}`]);
  });

  it('all who may have made a change, when one sync finds the commits of several', async () => {
    const world = await worldWith([]);
    await pushAs(world, 'ada', [nsg('a')]);
    await pushAs(world, 'bo', [nsg('a'), nsg('b')]);
    expect(await written(world)).toEqual([
      'create a: by one of ada and bo',
      'create b: by one of ada and bo',
    ]);
  });

  it('nobody, when one of those is not known', async () => {
    const world = await worldWith([]);
    await pushAs(world, undefined, [nsg('a')]);
    await pushAs(world, 'bo', [nsg('a'), nsg('b')]);
    expect(await written(world)).toEqual(['create a: null', 'create b: null']);
  });

  it('both, when one mends the errors of the other', async () => {
    const world = await worldWith([]);
    await pushAs(world, 'ada', [nsg('a'), nsg('b', { securityRulez: [] })]);
    await world.resync({});
    await pushAs(world, 'bo', [nsg('a')]);
    expect(await written(world)).toEqual(['create a: by one of ada and bo']);
  });

  it("who asked for a held change, although another's commit is active when it is made", async () => {
    const world = await worldWith([server('sql'), database('sql/orders', {}, DELETABLE)]);
    await pushAs(world, 'ada', [server('sql')]);
    await world.resync({});
    await pushAs(world, 'bo', [server('sql'), nsg('b')]);
    const { fingerprint } = (await world.resync({})).of['PostgreSQLFlexibleServerDatabase/sql/orders'];
    expect(await written(world, () => world.approve(fingerprint))).toEqual(['delete orders: pushed by ada']);
  });

  it('who forced the branch back, and still who first brought that commit', async () => {
    const world = await worldWith([]);
    const first = await pushAs(world, 'ada', [tagged('a', 'red')]);
    await world.resync({});
    const before = await pushAs(world, 'bo', [tagged('a', 'blue')]);
    await world.resync({});
    world.host.reset(MAIN, first);
    await world.context.queue.send({ type: 'pushed', commit: first, before, by: 'cy' });
    await world.resync({});
    const { events } = await readHistory(world.context, { resource: idOf('NetworkSecurityGroup', 'a') });
    expect(events.map(({ by }) => by)).toEqual(['cy', 'bo', 'ada']);
  });

  it('nobody for a write that follows a new version of a secret', async () => {
    const world = await worldWith([]);
    await pushAs(world, 'ada', [server('sql')]);
    await world.resync({});
    world.azure.secrets.set(server('sql').spec.properties.administratorLoginPassword.secret, 'An0ther-one!');
    expect(await written(world)).toEqual(['update sql: null']);
  });
});
