import { describe, expect, it } from 'vitest';
import { handle } from '../../src/reconcile/handle.ts';
import {
  cluster,
  filesOf,
  group,
  idOf,
  nsg,
  parameter,
  publicIp,
  rule,
  server,
} from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';

const SQL = idOf('PostgreSQLFlexibleServer', 'sql');
const DELETABLE = { lifecycle: { deletion: 'delete' } };

/** Lets `instead` make the first call of a port's method for which `isIt` holds. It gets the call itself. */
function intercept(port, method, instead, isIt = () => true) {
  const original = port[method];
  port[method] = (...values) => {
    if (!isIt(...values)) return original(...values);
    port[method] = original;
    return instead(() => original(...values));
  };
}

async function worldWith(desired, options) {
  const world = createWorld(options);
  await world.converge([group(), ...desired]);
  return world;
}

describe('a child', () => {
  it('that came with its parent is deleted although it left Git during the create', async () => {
    const world = await worldWith([]);
    const isSent = () => world.azure.writes().some(({ path }) => path.endsWith('/wall'));
    await world.push([group(), nsg('wall'), rule('wall/https', 100)], {}, { isEnough: isSent });

    await world.converge([group(), nsg('wall')]);
    expect(world.azure.get(idOf('SecurityRule', 'wall/https'))).toBeUndefined();
  });

  it('is not deleted by itself when its parent, whose delete is held, could not be read at first', async () => {
    const world = await worldWith([cluster('aks', {}, DELETABLE)]);
    world.azure.inject({ method: 'GET', pathEnds: 'managedClusters/aks', reply: { status: 503 } });

    const { writes, unsynced } = await world.push([group()]);
    expect(writes).toEqual([]);
    expect(unsynced).toMatchObject({ 'ManagedCluster/aks': 'held' });
  });
});

describe('a worker that stalls past its write lock', () => {
  /** The first write reaches Azure only after other workers have applied `next`. */
  async function overtaken(world, first, next) {
    intercept(world.context.arm, 'send', async (send) => {
      world.wait(3 * MINUTE);
      await world.converge([group(), ...next]);
      return send();
    });
    return world.push([group(), ...first]);
  }

  it('leaves nothing behind that it created after it had left Git', async () => {
    const world = await worldWith([]);
    expect(await overtaken(world, [nsg('wall')], [])).toMatchObject({
      state: 'success',
      writes: ['PUT networkSecurityGroups/wall', 'DELETE networkSecurityGroups/wall'],
    });
  });

  it('leaves no field behind that it set after it had left Git', async () => {
    const world = await worldWith([server('sql')]);
    await overtaken(world, [server('sql', { tags: { stale: 'yes' } })], [server('sql')]);
    await world.tick();
    expect(world.azure.get(SQL).tags).not.toHaveProperty('stale');
  });

  it('sends nothing if it notices in time', async () => {
    const world = await worldWith([]);
    async function stall(put) {
      const saved = await put();
      world.wait(3 * MINUTE);
      await world.converge([group()]);
      return saved;
    }
    intercept(world.context.state.resources, 'put', stall, ({ value }) => value.state.is === 'writing');
    expect(await world.push([group(), publicIp('front')])).toMatchObject({ state: 'success', writes: [] });
  });

  it('leaves no commit pending, even if it dies on posting an old status', async () => {
    const world = await worldWith([]);
    intercept(world.context.forge, 'setStatus', async (post) => {
      world.wait(MINUTE);
      await world.resync();
      await world.converge([group(), nsg('next')]);
      await post();
      throw new Error('Killed.');
    });
    const commit = world.commit([group({ team: 'red' })]);
    await expect(world.resync()).rejects.toThrow('Killed.');

    await world.ticks(3);
    expect(world.statusesOf(commit).slice(-3)).toEqual(['success', 'pending', 'success']);
  });
});

describe('nothing piles up', () => {
  it.each([
    ['review', 'review'],
    ['deliver', 'delivery'],
  ])('behind a dead holder: many %s messages become one', async (type, lock) => {
    const { context, messages } = createWorld();
    await context.state.timestamps.put({ key: `lock-${lock}`, value: { time: context.now() + MINUTE / 2 } });

    for (let count = 0; count < 10; count++) await handle(context, { type });
    expect(messages.map(({ message }) => message)).toEqual([{ type }]);
  });

  it('when a pull request is merged while Git is down', async () => {
    const world = await worldWith([]);
    const pull = world.host.open(filesOf([group(), nsg('wall')]));
    world.host.merge(pull);
    world.host.gitError = 'Git is down.';
    await world.context.queue.send({ type: 'preview', pull });
    await world.run();
    expect(world.logs.filter((line) => line.includes('Git is down.')).length).toBeLessThan(20);

    world.host.gitError = undefined;
    expect(await world.tick()).toMatchObject({
      state: 'success',
      writes: ['PUT networkSecurityGroups/wall'],
    });
  });
});

it('a long restart whose poll URL expires is not sent again', async () => {
  const world = await worldWith([server('sql')], {
    azure: { operationMs: ({ method }) => (method === 'POST' ? 2 * MINUTE : 100) },
  });
  world.azure.inject({ method: 'POST', pathEnds: '/restart', expirePoll: true });

  const { writes } = await world.converge([group(), server('sql'), parameter('sql/max_connections', '200')]);
  expect(writes.filter((write) => write.endsWith('/restart'))).toHaveLength(1);
});

it('a create that fails unheard is tried again at once', async () => {
  const world = await worldWith([]);
  const onWall = { method: 'PUT', pathEnds: '/wall' };
  world.azure.inject({ ...onWall, failOperation: { code: 'InternalServerError' } });
  world.azure.inject({ ...onWall, loseReply: true });

  const { commit } = await world.converge([group(), nsg('wall')]);
  expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
});
