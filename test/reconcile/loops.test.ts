import { describe, expect, it } from 'vitest';
import { MAX_CORRECTIONS } from '../../src/reconcile/record/loop-guard.ts';
import { group, idOf, manifest, publicIp, server } from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';

const IP = idOf('PublicIPAddress', 'front');
const LABEL = 'PublicIPAddress/front';
const desired = (properties, rest) => [
  group(),
  publicIp('front', { idleTimeoutInMinutes: 10, ...properties }, rest),
];
const timeout = (world) => world.azure.get(IP).properties.idleTimeoutInMinutes;
const setTimeoutTo = (world, minutes) =>
  world.azure.tamper(IP, (ip) => (ip.properties.idleTimeoutInMinutes = minutes));

describe('a value that Azure accepts and does not keep', () => {
  async function ignoredWorld(rest) {
    const world = createWorld();
    const stop = world.azure.inject({
      path: 'publicIPAddresses',
      times: -1,
      keep: { path: 'properties.idleTimeoutInMinutes', value: 7 },
    });
    return { world, stop, result: await world.push(desired({}, rest)) };
  }

  it('is sent twice, then reported with what was sent and what was kept', async () => {
    const { world, result } = await ignoredWorld();
    expect(result.writes.filter((write) => write.includes('front'))).toHaveLength(2);
    expect(result.state).toBe('failure');
    expect(result.of[LABEL]).toMatchObject({
      phase: 'ignored',
      reason: 'properties.idleTimeoutInMinutes: sent 10, but Azure kept 7.',
    });
    expect(await world.ticks(20)).toEqual([]);
  });

  it('leaves the other fields changeable, and is not sent along with them', async () => {
    const { world } = await ignoredWorld();
    const { requests, of } = await world.push(desired({ dnsSettings: { domainNameLabel: 'front' } }));
    expect(requests.map(({ body }) => body.properties)).toMatchObject([
      { idleTimeoutInMinutes: 7, dnsSettings: { domainNameLabel: 'front' } },
    ]);
    expect(of[LABEL].phase).toBe('ignored');
  });

  it.each([
    ['Git asks for another value', (world) => world.push(desired({ idleTimeoutInMinutes: 12 })), 12],
    ['the live value changes', (world) => (setTimeoutTo(world, 5), world.tick()), 10],
    ['a resync is forced', (world) => world.resync({ force: true, resources: [LABEL] }), 10],
  ])('is tried again when %s', async (_when, act, expected) => {
    const { world, stop } = await ignoredWorld();
    stop();
    expect((await world.resync()).writes).toEqual([]);
    expect((await act(world)).state).toBe('success');
    expect(timeout(world)).toBe(expected);
  });

  it('is no success under drift: report', async () => {
    const { result } = await ignoredWorld({ lifecycle: { drift: 'report' } });
    expect(result).toMatchObject({ state: 'failure', unsynced: { [LABEL]: 'ignored' } });
  });

  it('never causes a replacement', async () => {
    const world = createWorld();
    world.azure.inject({
      path: 'flexibleServers',
      times: -1,
      keep: { path: 'properties.availabilityZone', value: '3' },
    });
    const { writes, unsynced } = await world.push([
      group(),
      server('sql', { availabilityZone: '2' }, { lifecycle: { replace: true } }),
    ]);
    expect(writes).toEqual(['PUT resourceGroups/rg', 'PUT flexibleServers/sql']);
    expect(unsynced).toEqual({ 'PostgreSQLFlexibleServer/sql': 'ignored' });
  });
});

describe('a removal that Azure reports as done and does not show', () => {
  const BUS = `${idOf('ResourceGroup', 'rg')}/providers/Microsoft.ServiceBus/namespaces/shop-bus`;
  const bus = (tags) => [
    group(),
    manifest('Microsoft.ServiceBus/namespaces@2024-01-01', 'shop-bus', { sku: { name: 'Standard' }, tags }),
  ];

  it.each([
    ['alone', { tier: 'one' }],
    ['beside another change', { tier: 'two' }],
  ])('is sent again, %s', async (_how, tags) => {
    const world = createWorld();
    await world.push(bus({ tier: 'one', old: 'yes' }));
    world.azure.inject({ path: 'namespaces', method: 'PUT', failOperation: { status: 'Canceled' } });
    const { state, writes } = await world.push(bus(tags));
    expect(world.azure.get(BUS).tags).toEqual({ ...tags, 'trueup-owner': expect.any(String) });
    expect(writes).toHaveLength(2);
    expect(state).toBe('success');
  });

  it("counts as Azure's own value after the second write", async () => {
    const world = createWorld();
    await world.push(bus({ tier: 'one', inherited: 'yes' }));
    world.azure.inject({ path: 'namespaces', times: -1, keep: { path: 'tags.inherited', value: 'yes' } });
    const { state, writes } = await world.push(bus({ tier: 'one' }));
    expect(writes).toHaveLength(2);
    expect(state).toBe('success');
    expect(await world.ticks(20)).toEqual([]);
  });
});

describe('a change made in Azure', () => {
  it('is corrected, without turning the commit pending again', async () => {
    const world = createWorld();
    const { commit } = await world.converge(desired());
    setTimeoutTo(world, 20);
    expect(await world.tick()).toMatchObject({ state: 'success', writes: ['PUT publicIPAddresses/front'] });
    expect(timeout(world)).toBe(10);
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
  });

  it('that keeps coming back is corrected a bounded number of times, then reported', async () => {
    const world = createWorld();
    const { commit } = await world.converge(desired());
    expect(await world.ticks(400, () => setTimeoutTo(world, 20))).toHaveLength(MAX_CORRECTIONS);
    expect((await world.status()).of[LABEL]).toMatchObject({
      phase: 'drifted',
      reason: expect.stringContaining('keeps changing'),
    });
    expect(world.statusesOf(commit)).toEqual(['pending', 'success', 'failure']);
  });

  it('that comes only now and then is corrected for ever', async () => {
    const world = createWorld();
    await world.converge(desired());
    const rarely = () => (world.wait(12 * 60 * MINUTE), setTimeoutTo(world, 20));
    expect(await world.ticks(3 * MAX_CORRECTIONS, rarely)).toHaveLength(3 * MAX_CORRECTIONS);
  });

  it('survives under drift: report, also an unrelated merge, until Git changes that field', async () => {
    const world = createWorld();
    const report = { lifecycle: { drift: 'report' } };
    const { commit } = await world.converge(desired({}, report));
    setTimeoutTo(world, 20);
    expect(await world.tick()).toMatchObject({ writes: [], unsynced: { [LABEL]: 'drifted' } });
    expect(world.statusesOf(commit, 'drift')).toEqual(['failure']);

    await world.converge(desired({ dnsSettings: { domainNameLabel: 'front' } }, report));
    expect(timeout(world)).toBe(20);
    expect((await world.converge(desired({ idleTimeoutInMinutes: 15 }, report))).unsynced).toEqual({});
    expect(timeout(world)).toBe(15);
  });
});
