// What the first release lived through before it was stopped. Only write-fixture.ts runs this, on that release.
import { isDeepStrictEqual } from 'node:util';

const SECOND = 1000;
const DELETE = { lifecycle: { deletion: 'delete' } };
const REPLACE = { lifecycle: { replace: true } };
const DROPS_A_VALUE = {
  path: 'virtualNetworks',
  times: -1,
  keep: { path: 'properties.flowTimeoutInMinutes', value: 4 },
};
const location = 'uksouth';

/**
 * A story gets a world, and `act` for what people do to it. It ends where the release is stopped, and returns
 * what people do afterwards, stage by stage. The first stage happens before any more work is done.
 */
export function storiesFor(release) {
  const { approve, handle, keyOf, pause } = release;
  const { database, filesOf, group, idOf, manifest, nsg, parameter, publicIp, ref } = release;
  const { rule, ruleProperties, server, subnet, vnet } = release;

  const NSG = 'NetworkSecurityGroup';
  const tagged = (name, edition, rest) => nsg(name, { tags: { edition } }, rest);
  const gateway = (name, zone) =>
    manifest('NatGateway', name, { sku: { name: 'Standard' }, zones: [zone] }, REPLACE);
  const without = (manifests, ...names) => manifests.filter(({ metadata }) => !names.includes(metadata.name));
  const fingerprintOf = async (world, label) => (await world.status()).of[label].fingerprint;

  /** Handles chosen messages while the others wait, as they do when workers are few. */
  function workerOf(world) {
    const { context, messages } = world;
    function take(message) {
      const others = messages.filter((queued) => !isDeepStrictEqual(queued.message, message));
      messages.splice(0, Infinity, ...others);
      world.wait(1);
      return handle(context, message);
    }
    return {
      sync: () => take({ type: 'sync', cause: 'webhook' }),
      review: () => take({ type: 'review' }),
      preview: (pull) => take({ type: 'preview', pull }),
      async step(kind, name) {
        const key = keyOf(idOf(kind, name));
        const { dueAt = 0 } = (await context.state.resources.get(key)).value;
        world.wait(Math.max(0, dueAt - context.now()));
        return take({ type: 'step', key });
      },
    };
  }

  /** Lets `instead` make the next call of a port's method. It gets the call itself. */
  function intercept(port, method, instead) {
    const original = port[method];
    port[method] = (...values) => ((port[method] = original), instead(() => original(...values)));
  }

  const KILLED = new Error('Killed.');
  const untilKilled = (work) => work.catch((error) => (error === KILLED ? undefined : Promise.reject(error)));

  /** The Azure and the Git host that format-1.json remembers. */
  async function formatOne(world, act) {
    const tags = Object.fromEntries(
      Array.from({ length: 48 }, (_, n) => [`${n}`.padEnd(450, 'k'), 'v'.repeat(250)]),
    );
    const kept = [
      group(),
      server('sql', {}, { connectionSecret: 'sql-connection' }),
      vnet('net', { flowTimeoutInMinutes: 10 }),
      nsg('large', { tags }),
    ];
    act('inject', 'dropped', DROPS_A_VALUE);
    await world.push([...kept, database('sql/orders', {}, DELETE), publicIp('front')]);
    await pause(world.context, { resources: ['NetworkSecurityGroup/large'], reason: 'An incident' });
    await world.push(kept);
    act('open', filesOf([...kept, nsg('proposed')]));
    await world.tick();
  }

  async function holds(world, act) {
    const { context } = world;
    const { sync, step } = workerOf(world);
    // The clock starts on a Friday.
    const sunday = Date.UTC(2027, 0, 3);
    const policy = (maxDeletes) => ({
      policy: { maxDeletes, windows: [{ cron: '0 0 * * 0', duration: '24h' }] },
    });
    const constant = [
      group(),
      server('sql', {}, { connectionSecret: 'sql-connection' }),
      parameter('sql/max_connections', '200'),
      tagged('reported', '1', { lifecycle: { drift: 'report' } }),
      tagged('contested', '1'),
      tagged('paused-idle', '1'),
      nsg('exclusive', {}, { lifecycle: { exclusive: true } }),
      nsg('adopted'),
      vnet('ignored', { flowTimeoutInMinutes: 10 }),
      manifest('RouteTable', 'forbidden'),
      manifest('PrivateDnsZone', 'unreachable.example', { location: 'global' }),
    ];
    const edited = (edition) => [
      tagged('paused-busy', edition),
      tagged('refused', edition),
      manifest('NatGateway', 'immutable', { sku: { name: 'Standard' }, zones: [edition] }),
    ];
    const removed = [database('sql/orders', {}, DELETE), publicIp('orphan'), nsg('a'), nsg('b'), nsg('c')];

    act('put', idOf('ResourceGroup', 'rg'), { location });
    act('put', idOf(NSG, 'adopted'), { location });
    act('put', idOf(NSG, 'exclusive'), { location });
    act('inject', 'dropped', DROPS_A_VALUE);
    const first = [...constant, ...edited('1'), ...removed, vnet('sent-once')];
    // The window comes once the parameter has been written, so that only its restart waits.
    await world.push(without(first, 'max_connections'), { policy: { maxDeletes: 2 } });
    world.commit(first, { policy: { maxDeletes: 2 } });
    await sync();
    await step('PostgreSQLFlexibleServerConfiguration', 'sql/max_connections');
    await world.push(first, policy(2));
    for (let turn = 0; turn < 5; turn++) {
      act('tag', idOf(NSG, 'contested'), { edition: 'theirs' });
      await world.tick();
    }

    act('tag', idOf(NSG, 'reported'), { edition: 'theirs' });
    act('put', idOf('SecurityRule', 'exclusive/undeclared'), { properties: ruleProperties(200) });
    act('inject', 'refusal', { method: 'PATCH', pathEnds: '/refused', times: -1, reply: { status: 403 } });
    act('inject', 'no rights', { method: 'GET', path: 'routeTables', times: -1, reply: { status: 403 } });
    await pause(context, { resources: [`${NSG}/paused-idle`], reason: 'An incident' });
    await pause(context, { resources: [`${NSG}/paused-busy`], reason: 'A freeze', until: sunday });
    await world.push([...constant, ...edited('2'), vnet('sent-once')], policy(50));

    const last = [...constant, ...edited('2'), vnet('sent-once', { flowTimeoutInMinutes: 10 })];
    world.commit(last, policy(50));
    act('inject', 'outage', { method: 'GET', path: 'privateDnsZones', times: -1, reply: { status: 503 } });
    await sync();
    await step('VirtualNetwork', 'sent-once');
    await step('VirtualNetwork', 'sent-once');
    await step(NSG, 'refused');
    const held = new Set((await world.status()).resources.flatMap(({ fingerprint }) => fingerprint ?? []));

    return {
      'the faults have passed, and a value is reverted once more'() {
        act('lift', 'refusal');
        act('lift', 'outage');
        act('tag', idOf(NSG, 'contested'), { edition: 'theirs' });
      },
      async 'each hold is approved, a tag and an adopted resource leave Git, and the window opens'() {
        for (const fingerprint of held) await act('approve', fingerprint);
        world.commit([...without(last, 'adopted', 'refused'), nsg('refused')], policy(50));
        act('waitUntil', sunday);
      },
    };
  }

  async function midApply(world, act) {
    const { context } = world;
    const { sync, step, review } = workerOf(world);
    const PARAMETER = 'PostgreSQLFlexibleServerConfiguration';
    const passwordOf = (name) => ({
      administratorLoginPassword: { secret: `${name}-password`, generate: true },
    });
    const sql = (name, tags, rest) => server(name, { ...passwordOf(name), tags }, rest);

    let declared = [];
    function commit(changed, removed = []) {
      declared = [
        ...without(declared, ...removed, ...changed.map(({ metadata }) => metadata.name)),
        ...changed,
      ];
      world.commit(declared, { policy: { maxDeletes: 20 } });
      return sync();
    }
    const updated = (edition) => [
      vnet('succeeded', { flowTimeoutInMinutes: 10 * edition }),
      tagged('never-sent', edition),
      tagged('retried', edition),
    ];

    await commit([
      group(),
      ...updated('1'),
      sql('restarting'),
      sql('restart-due'),
      sql('overtaken'),
      database('restarting/approved', {}, DELETE),
      publicIp('just-approved', {}, DELETE),
      publicIp('replaced', {}, REPLACE),
      gateway('replacing', '1'),
      nsg('deleting'),
      nsg('last'),
      rule('last/taken', 100),
      subnet('shared/first', '10.1.0.0/24', { networkSecurityGroup: ref(`${NSG}/last`) }),
      vnet('shared'),
    ]);
    await world.run();

    // Deletes and restarts start only when nothing else is under way, so these come first.
    await commit([parameter('restarting/max_connections', '200')], ['deleting']);
    await step(PARAMETER, 'restarting/max_connections');
    world.wait(5 * SECOND);
    await step(PARAMETER, 'restarting/max_connections');
    await review();
    await step(PARAMETER, 'restarting/max_connections');
    await step(NSG, 'deleting');

    // A worker stalls with its request in hand, which reaches Azure while a newer write is open.
    await commit([sql('overtaken', { stale: 'yes' })]);
    intercept(context.arm, 'send', async (send) => {
      world.wait(60 * SECOND);
      await step('PostgreSQLFlexibleServer', 'overtaken');
      await commit([sql('overtaken', { fresh: 'yes' })]);
      await step('PostgreSQLFlexibleServer', 'overtaken');
      world.wait(5 * SECOND);
      return send();
    });
    await step('PostgreSQLFlexibleServer', 'overtaken');

    await commit([nsg('parent'), rule('parent/short-lived', 100)]);
    await step(NSG, 'parent');
    const moved = publicIp('replaced', {}, REPLACE);
    await commit(
      [
        ...updated('2'),
        { ...moved, spec: { ...moved.spec, location: 'ukwest' } },
        gateway('replacing', '2'),
        parameter('restart-due/shared_buffers', '65536'),
        sql('creating', undefined, { connectionSecret: 'creating-connection' }),
        nsg('unanswered'),
        nsg('carrier'),
        rule('carrier/carried', 100),
        subnet('shared/holder', '10.1.1.0/24'),
        subnet('shared/waiter', '10.1.2.0/24'),
      ],
      ['short-lived', 'approved', 'just-approved', 'first', 'last', 'taken'],
    );
    for (const label of ['PostgreSQLFlexibleServerDatabase/restarting/approved', 'PublicIPAddress/replaced'])
      await approve(context, await fingerprintOf(world, label), 'a maintainer');
    await sync();

    await step(PARAMETER, 'restart-due/shared_buffers');
    await step('PublicIPAddress', 'replaced');
    await step('VirtualNetwork', 'succeeded');
    world.wait(5 * SECOND);
    await step(PARAMETER, 'restart-due/shared_buffers');
    await step('PublicIPAddress', 'replaced');
    await step(NSG, 'parent');
    act('inject', 'no read', { method: 'GET', pathEnds: '/succeeded', times: -1, reply: { status: 503 } });
    await step('VirtualNetwork', 'succeeded');
    act('lift', 'no read');

    // These operations are still running when the release stops.
    act('operationsTake', 3 * SECOND);
    act('inject', 'no answer', { method: 'PUT', pathEnds: '/unanswered', loseReply: true });
    act('inject', 'outage', { method: 'PATCH', pathEnds: '/retried', reply: { status: 503 } });
    await step(NSG, 'unanswered');
    await step(NSG, 'retried');
    await step(NSG, 'carrier');
    await step('NatGateway', 'replacing');
    await step('Subnet', 'shared/holder');
    await step('Subnet', 'shared/waiter');
    await step('PostgreSQLFlexibleServer', 'creating');
    await step('PostgreSQLFlexibleServer', 'creating');
    intercept(context.arm, 'send', () => Promise.reject(KILLED));
    await untilKilled(step(NSG, 'never-sent'));
    act('operationsTake', 200);
    await approve(context, await fingerprintOf(world, 'PublicIPAddress/just-approved'), 'a maintainer');

    // Repeats would only make the test slow.
    const distinct = new Map(world.messages.map((queued) => [JSON.stringify(queued.message), queued]));
    world.messages.splice(0, Infinity, ...distinct.values());
    return { 'nobody does anything'() {} };
  }

  async function pullRequests(world, act) {
    const { context, host } = world;
    const { sync, review, preview } = workerOf(world);
    const [one, two] = ['one', 'two'].map((name) => publicIp(name, {}, DELETE));
    const base = (edition) => [
      group({ edition }),
      publicIp('waits', {}, DELETE),
      tagged('drifts', '1'),
      vnet('forced', { flowTimeoutInMinutes: 10 }),
    ];
    async function open(manifests) {
      const { pull } = act('open', filesOf(manifests));
      await preview(pull);
      return pull;
    }
    async function approveByComment(pull) {
      act('comment', pull, 'maintainer', /\/trueup approve \w+/.exec(host.ourComments(pull)[0])[0]);
      await preview(pull);
    }

    await world.converge([group()]);
    const reported = await open([group({ edition: '0' })]);
    act('merge', reported);
    await world.resync();
    act('inject', 'dropped', DROPS_A_VALUE);
    await world.push([...base('1'), one, two]);
    act('lift', 'dropped');

    // A worker stalls, posts `pending` on top of the final status, and dies.
    intercept(context.forge, 'setStatus', async (post) => {
      world.wait(60 * SECOND);
      await world.resync();
      await world.push([...base('3'), one, two]);
      await post();
      throw KILLED;
    });
    await untilKilled(world.push([...base('2'), one, two]));

    host.isApiDown = true;
    world.commit([...base('4'), one, two]);
    await sync();
    await review();
    host.isApiDown = false;

    const merged = await open([...base('4'), two]);
    await approveByComment(merged);
    act('merge', merged);
    await preview(merged);
    const approved = await open(base('4'));
    await approveByComment(approved);
    await open([...without(base('4'), 'waits'), two]);

    const { pull } = act('open', filesOf([nsg('unplanned'), ...base('4'), two]));
    const queued = 'refs/heads/gh-readonly-queue/main/pr-5';
    const { commit } = act('commit', queued, filesOf([nsg('unplanned'), ...base('4')]));
    act('tag', idOf(NSG, 'drifts'), { edition: 'theirs' });
    world.messages.unshift({
      message: { type: 'changed', id: idOf(NSG, 'drifts'), by: 'oncall@example.com' },
      at: 0,
    });
    for (const message of [
      { type: 'preview', pull },
      { type: 'preview-merge-group', commit, ref: queued },
      { type: 'sync', cause: 'resync', force: true, resources: ['VirtualNetwork/forced'] },
    ])
      await context.queue.send(message);

    return {
      // Before it can be planned again, so that only the stored approval speaks for it.
      'an approved pull request has been merged': () => act('merge', approved),
    };
  }

  return {
    'format-1.json': formatOne,
    'holds, pauses and failures': holds,
    'the middle of an apply': midApply,
    'pull requests and statuses': pullRequests,
  };
}
