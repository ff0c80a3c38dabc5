import { RestError } from '@azure/core-rest-pipeline';
import { describe, expect, it } from 'vitest';
import { createArm } from '../../src/azure/arm.ts';
import { guardArm } from '../../src/azure/guard.ts';
import { accessTo } from '../support/in-process.ts';
import { idOf, SUBSCRIPTION } from '../support/manifests.ts';

const ID = idOf('VirtualNetwork', 'net');

function armWith(answer, now, wait = async () => {}) {
  const asked = [];
  return {
    asked,
    arm: createArm(
      accessTo((request) => answer(asked.push(request), request)),
      now,
      wait,
    ),
  };
}

describe('the ARM adapter', () => {
  it('follows an empty page that has a next link', async () => {
    const pages = [
      { value: [], nextLink: 'http://127.0.0.1:1/next' },
      { value: [{ id: 'a' }], nextLink: null },
    ];
    const { arm } = armWith((turn) => ({ status: 200, body: pages[turn - 1] }));
    expect(await arm.list('/things', 'v')).toEqual({ status: 'listed', items: [{ id: 'a' }] });
  });

  /** Three pages, of which the second is throttled so many times. */
  function throttledList(times, seconds) {
    const clock = { time: 0 };
    const answer = (_turn, { url }) => {
      const page = Number(/page(\d)/.exec(url)?.[1] ?? 1);
      if (page === 2 && times-- > 0)
        return { status: 429, headers: { 'retry-after': String(seconds) }, body: {} };
      return {
        status: 200,
        body: { value: [{ page }], nextLink: page < 3 ? `http://127.0.0.1:1/page${page + 1}` : null },
      };
    };
    return {
      clock,
      ...armWith(
        answer,
        () => clock.time,
        async (milliseconds) => (clock.time += milliseconds),
      ),
    };
  }

  it('resumes a throttled list from its page, as late as Azure asks', async () => {
    const { arm, asked, clock } = throttledList(2, 7);
    expect((await arm.list(`${ID}/subnets`, 'v')).items).toEqual([{ page: 1 }, { page: 2 }, { page: 3 }]);
    expect([asked.length, clock.time]).toEqual([5, 14_000]);
  });

  it.each([
    [Infinity, 0],
    [Infinity, 7],
    [1, 600],
  ])('gives up on a list that is throttled %d times for %d s', async (...throttling) => {
    const { arm, clock } = throttledList(...throttling);
    expect(await arm.list(`${ID}/subnets`, 'v')).toMatchObject({ status: 'unknown', transient: true });
    expect(clock.time).toBeLessThanOrEqual(30_000);
  });

  it('reads again on a connection that was closed, and never writes again', async () => {
    const { arm, asked } = armWith((turn) => {
      if (turn % 2 === 1) throw new RestError('socket hang up', { code: 'ECONNRESET' });
      return { status: 200, body: {} };
    });
    expect(await arm.get(ID, 'v')).toMatchObject({ status: 'found' });
    expect(await arm.send(ID, 'v', { method: 'PUT', body: {} })).toMatchObject({ status: 'uncertain' });
    expect(asked.map(({ method }) => method)).toEqual(['GET', 'GET', 'PUT']);
  });

  it('never follows a link to another host', async () => {
    const { arm, asked } = armWith(() => ({
      status: 200,
      body: { value: [], nextLink: 'http://127.0.0.1:2/next' },
    }));
    expect(await arm.list('/things', 'v')).toMatchObject({ status: 'unknown' });
    expect(await arm.poll({ url: 'http://127.0.0.1:2/operation', style: 'status' })).toMatchObject({
      status: 'uncertain',
    });
    expect(asked).toHaveLength(1);
  });

  it.each([
    ["a proxy's own 404", { status: 404, body: '<html>Not found</html>' }],
    ['an unknown subscription', { status: 404, body: { error: { code: 'SubscriptionNotFound' } } }],
    ['a 200 that is no resource', { status: 200, body: '<html>Sign in</html>' }],
    ['a refusal', { status: 403, body: { error: { code: 'AuthorizationFailed' } } }],
  ])('does not take %s for absence', async (_what, reply) => {
    expect((await armWith(() => reply).arm.get(ID, 'v')).status).toBe('unknown');
  });

  it('stays quiet for as long as it is throttled, but still writes when only reads are', async () => {
    let time = 0;
    const throttled = {
      status: 429,
      headers: { 'retry-after': '30' },
      body: { error: { code: 'SubscriptionRequestsThrottled' } },
    };
    const { arm, asked } = armWith(
      (turn) => (turn === 1 ? throttled : { status: 200, body: {} }),
      () => time,
    );
    await arm.get(ID, 'v');
    time = 10_000;
    expect(await arm.get(`${ID}2`, 'v')).toMatchObject({
      status: 'unknown',
      transient: true,
      retryAfterSeconds: 20,
    });
    expect(await arm.send(ID, 'v', { method: 'PUT', body: {} })).toEqual({ status: 'done' });
    time = 30_000;
    expect((await arm.get(ID, 'v')).status).toBe('found');
    expect(asked.map(({ method }) => method)).toEqual(['GET', 'PUT', 'GET']);
  });

  it.each([
    [429, 'Throttled', 'throttled'],
    [409, 'ScopeLocked', 'transient'],
    [409, 'ServiceBusy', 'busy'],
    [412, 'PreconditionFailed', 'busy'],
    [400, 'InUseSubnetCannotBeUpdated', 'final'],
    [400, 'PropertyChangeNotAllowed', 'final'],
    [403, 'RequestDisallowedByPolicy', 'final'],
  ])('classes %s %s as %s', async (status, code, expected) => {
    const { arm } = armWith(() => ({ status, body: { error: { code, message: 'No.' } } }));
    expect((await arm.send(ID, 'v', { method: 'PUT' })).failure.class).toBe(expected);
  });

  it('keeps a name from changing the URL', async () => {
    const { arm, asked } = armWith(() => ({ status: 200, body: {} }));
    await arm.get(`${ID}?x=1#y`, 'v');
    expect(asked[0].url).toMatch(/\/net%3Fx%3D1%23y\?api-version=v$/);
  });
});

describe('the guard', () => {
  const group = `/subscriptions/${SUBSCRIPTION}/resourceGroups/rg`;
  const TEAM = '/providers/Microsoft.Management/managementGroups/team';
  const [SUB, LOCK] = [`/subscriptions/${SUBSCRIPTION}`, '/providers/Microsoft.Authorization/locks/keep'];

  async function attempt(bounds, id) {
    const { arm, asked } = armWith(() => ({ status: 200, body: { value: [] } }));
    const guarded = guardArm(arm, { scopes: [group], mayWrite: true, ...bounds });
    await Promise.all([
      guarded.get(id, 'v'),
      guarded.list(id, 'v'),
      guarded.send(id, 'v', { method: 'PUT' }),
      guarded.restart(id, 'v'),
    ]);
    return asked.map(({ method }) => method).sort();
  }

  it('lets through what is within scope, in any case', async () => {
    expect(await attempt({}, ID.toUpperCase())).toEqual(['GET', 'GET', 'POST', 'PUT']);
  });

  it.each([
    ['an extension on a single resource', [ID], ID + LOCK],
    ['what hangs on a management group', [TEAM], TEAM + LOCK],
    ['what hangs on the tenant', ['/'], TEAM],
    ['the move of a subscription in scope', [TEAM, SUB], TEAM + SUB],
  ])('lets through %s', async (_what, scopes, id) => {
    expect(await attempt({ scopes }, id)).toHaveLength(4);
  });

  it.each([
    ['a resource whose name only starts alike', { scopes: [ID] }, `${ID}2`],
    ['the group of a single resource', { scopes: [ID] }, group + LOCK],
    ['a subscription, for a management group', { scopes: [TEAM] }, ID],
    ['a subscription, for the tenant', { scopes: ['/'] }, ID],
    ['a management group, for a subscription', { scopes: [SUB] }, TEAM],
    ['the move of a subscription outside', { scopes: [TEAM] }, TEAM + SUB],
    ["an extension on the app's own group", { scopes: [SUB], ownGroup: group }, group + LOCK],
    [
      "the app's own group behind a double slash",
      { scopes: [SUB], ownGroup: group },
      `${SUB}//resourceGroups/rg`,
    ],
    ['another group', {}, idOf('VirtualNetwork', 'net', 'other')],
    ['a group whose name only starts alike', {}, idOf('VirtualNetwork', 'net', 'rg2')],
    ['a path that climbs out', {}, `${group}/../other`],
    ["the app's own group", { ownGroup: group }, ID],
  ])('sends nothing to %s', async (_where, bounds, id) => {
    expect(await attempt(bounds, id)).toEqual([]);
  });

  it('makes a write impossible where only reading is allowed', async () => {
    expect(await attempt({ mayWrite: false }, ID)).toEqual(['GET', 'GET']);
  });
});
