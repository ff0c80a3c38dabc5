import { describe, expect, it } from 'vitest';
import { group, idOf, nsg, publicIp, ref, vnet } from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';
import { HOUR, isRequest, pass, worldWith } from './support.ts';

const ERROR = { reply: { status: 500 } };
const BUSY = { reply: { status: 409, code: 'AnotherOperationInProgress' } };
const THROTTLED = { reply: { status: 429, retryAfter: 1 } };
const IN_USE = { reply: { status: 400, code: 'InUseNetworkSecurityGroupCannotBeDeleted' } };
const NO_GROUP = { reply: { status: 404, code: 'ResourceGroupNotFound' } };
const FAILED = { failOperation: { code: 'InternalServerError' } };
const CANCELLED = { failOperation: { status: 'Canceled' } };

const WALL = 'NetworkSecurityGroup/wall';
/** In four hours: one every five minutes, and as many again for the quick tries at the start. */
const FEW = 100;

/** Meets the writes to the firewall with these faults in turn. Returns the times of those writes. */
function failInTurn(world, method, faults, most = Infinity) {
  const times = [];
  world.onRequest = (request) => {
    if (!isRequest(method, '/wall')(request)) return;
    // A refusal ends a run that is already too long.
    const fault = times.length < FEW ? faults[times.length % faults.length] : { reply: { status: 400 } };
    if (times.push(world.context.now()) <= most) world.azure.inject({ method, ...fault });
  };
  return times;
}

describe('a write that keeps failing is tried a few times in four hours, and ends as failed', () => {
  const CHANGES = {
    PUT: [[], [nsg('wall')]],
    PATCH: [[nsg('wall')], [nsg('wall', { tags: { team: 'red' } })]],
    DELETE: [[nsg('wall')], []],
  };

  it.each([
    ['a server error and busy in turn', 'PUT', [ERROR, BUSY]],
    ['throttled and a server error in turn', 'PATCH', [THROTTLED, ERROR]],
    ['in use and busy in turn', 'DELETE', [IN_USE, BUSY]],
    ['a missing group and busy in turn', 'PUT', [NO_GROUP, BUSY]],
    ['an operation that fails and is cancelled in turn', 'PUT', [FAILED, CANCELLED]],
    ['runs of each class', 'PUT', [ERROR, ERROR, ERROR, BUSY, BUSY, BUSY, THROTTLED]],
    ['always throttled, with Retry-After: 1', 'PUT', [THROTTLED]],
    ['always busy', 'PUT', [BUSY]],
    ['always a server error', 'PUT', [ERROR]],
  ])('%s', async (_what, method, faults) => {
    const [before, after] = CHANGES[method];
    const world = await worldWith(before);
    const times = failInTurn(world, method, faults);
    const commit = world.commit([group(), ...after]);
    const { unsynced } = await pass(world, 4 * HOUR);

    expect(times.length).toBeLessThan(FEW);
    expect(unsynced).toEqual({ [WALL]: 'failed' });
    expect(world.statusesOf(commit)).toEqual(['pending', 'failure']);

    world.onRequest = undefined;
    expect((await world.resync({ force: true })).state).toBe('success');
  });
});

describe('a write that fails for a while', () => {
  it('goes through without a red status after a short mix of failures', async () => {
    const world = await worldWith([]);
    failInTurn(world, 'PUT', [ERROR, BUSY, THROTTLED], 4);
    const { commit } = await world.converge([group(), nsg('wall')]);
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it('goes through by itself after an hour of them', async () => {
    const world = await worldWith([]);
    failInTurn(world, 'PUT', [ERROR, BUSY]);
    world.commit([group(), nsg('wall')]);
    await pass(world, HOUR);
    world.onRequest = undefined;
    expect((await pass(world, 2 * HOUR)).state).toBe('success');
  });

  it('is never tried sooner than Azure asks', async () => {
    const world = await worldWith([]);
    const times = failInTurn(world, 'PUT', [{ reply: { status: 429, retryAfter: 90 } }], 1);
    await world.converge([group(), nsg('wall')]);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(90_000);
  });
});

describe('a resource that reads Failed after every operation that succeeded', () => {
  const address = (name) => ({ ...ref(`PublicIPAddress/${name}`), field: 'properties.ipAddress' });
  const user = (...names) =>
    nsg('wall', { tags: Object.fromEntries(names.map((name) => [name, address(name)])) });
  const stayFailed = (world) =>
    world.azure.inject({
      path: 'publicIPAddresses',
      times: -1,
      keep: { path: 'properties.provisioningState', value: 'Failed' },
    });
  const writesIn = (world, start) => world.azure.writes().filter(({ time }) => time > start);

  it.each([
    ['another takes a live value from it', [publicIp('front'), user('front')]],
    ['another takes live values from two such', [publicIp('front'), publicIp('back'), user('front', 'back')]],
    ['nothing depends on it', [publicIp('front')]],
  ])('is not written in a loop when %s', async (_when, manifests) => {
    const world = await worldWith([]);
    const start = world.context.now();
    stayFailed(world);
    world.commit([group(), ...manifests]);
    const { state, unsynced } = await pass(world, 10 * MINUTE);
    expect(writesIn(world, start).length).toBeLessThan(10);
    expect([state, unsynced['PublicIPAddress/front']]).toEqual(['failure', 'failed']);
  });

  it('is not written in a loop when it turns Failed long after its value was taken', async () => {
    const world = await worldWith([publicIp('front'), user('front')]);
    const start = world.context.now();
    stayFailed(world);
    world.azure.tamper(
      idOf('PublicIPAddress', 'front'),
      (ip) => (ip.properties.provisioningState = 'Failed'),
    );
    await pass(world, 10 * MINUTE);
    expect(writesIn(world, start).length).toBeLessThan(10);
  });

  it('does not drag a refused neighbour into a loop', async () => {
    const world = await worldWith([]);
    stayFailed(world);
    world.azure.inject({
      method: 'PUT',
      pathEnds: '/net',
      times: -1,
      reply: { status: 403, code: 'RequestDisallowedByPolicy' },
    });
    world.commit([group(), publicIp('front'), user('front'), vnet('net')]);
    await pass(world, 10 * MINUTE);
    expect(world.azure.writes().filter(({ status }) => status === 403).length).toBeLessThan(5);
  });

  it('hands its value on once it is well again', async () => {
    const world = await worldWith([]);
    const heal = stayFailed(world);
    await world.push([group(), publicIp('front'), user('front')], {}, { horizon: 10_000 });
    heal();
    expect((await world.resync({ force: true })).state).toBe('success');
  });
});

it('syncs that fail to read at the same time share their retries', async () => {
  const world = createWorld();
  await world.converge([group()]);
  world.host.gitError = 'The host is down.';
  for (let count = 0; count < 10; count++) await world.context.queue.send({ type: 'sync', cause: 'webhook' });
  await world.run({ horizon: 500 });
  // The first waits one second, and the others two.
  expect(world.messages.filter(({ message }) => message.cause === 'follow-up')).toHaveLength(2);
});
