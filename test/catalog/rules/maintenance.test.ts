import { describe, expect, it } from 'vitest';
import { tidy } from '../../../src/manifest/export/tidy.ts';
import { catalog } from '../../support/catalog.ts';
import { idOf } from '../../support/manifests.ts';
import { createWorld } from '../../support/world.ts';
import { approved, exampleOf, pathsIn } from './example-estate.ts';

const { id, edited, built, planned } = exampleOf(
  'maintenance',
  'MaintenanceConfiguration',
  'apps/aksManagedAutoUpgradeSchedule',
);
const windowWith =
  (more) =>
  ({ spec }) =>
    Object.assign(spec.properties.maintenanceWindow, more);

describe('a maintenance window', () => {
  it('takes another schedule, without the startDate that Azure gave it', async () => {
    const world = await built();
    const schedule = { absoluteMonthly: { intervalMonths: 1, dayOfMonth: 2 } };
    const { requests } = await world.converge(edited(windowWith({ schedule })));
    expect(requests.map(({ body }) => body.properties.maintenanceWindow)).toEqual([
      { schedule, startTime: '02:00', durationHours: 4, utcOffset: '+00:00' },
    ]);
    expect(await world.ticks(2)).toEqual([]);
  });

  it('keeps a declared startDate, and warns once that has passed', async () => {
    const world = await built(windowWith({ startDate: '2027-06-01' }));
    const longer = windowWith({ startDate: '2027-06-01', durationHours: 5 });
    expect(await planned(world, longer)).toMatchObject({
      findings: [],
      result: { properties: { maintenanceWindow: { startDate: '2027-06-01' } } },
    });
    world.wait(200 * 86_400_000);
    expect((await planned(world, longer)).findings).toMatchObject([{ code: 'doubtful-edit' }]);
  });

  it.each([
    ['2020-01-01', false],
    ['2123-01-01', true],
  ])('is imported with the startDate %s: %s', (startDate, isKept) => {
    const resourceType = catalog.find('MaintenanceConfiguration');
    const body = { properties: { maintenanceWindow: { startDate } } };
    expect(
      JSON.stringify(tidy({ id, kind: resourceType.name, resourceType, body })).includes(startDate),
    ).toBe(isKept);
  });

  it('is quiet when Azure converts timeInWeek, and sends only that form again', async () => {
    const on =
      (day) =>
      ({ spec }) =>
        (spec.properties = { timeInWeek: [{ day, hourSlots: [1] }] });
    const world = await built();
    const { maintenanceWindow } = world.azure.get(id).properties;
    const { requests } = await world.converge(edited(on('Monday')));
    expect(Object.keys(requests[0].body.properties)).toEqual(['timeInWeek']);
    expect(pathsIn(await planned(world, on('Friday')))).toEqual(['properties.timeInWeek']);
    world.azure.tamper(id, (body) => void (body.properties = { maintenanceWindow }));
    expect((await world.ticks(3)).length).toBeLessThanOrEqual(1);
  });
});

describe('a cluster with a window that Git does not declare', () => {
  const cluster = idOf('ManagedCluster', 'apps');
  const alone = (lifecycle, properties = {}) =>
    edited((_, all) => {
      all.pop();
      all[1].lifecycle = lifecycle;
      Object.assign(all[1].spec.properties, properties);
    });
  async function withStrayWindow() {
    const world = createWorld();
    await world.converge(alone({ deletion: 'delete' }));
    world.azure.put(id, edited().at(-1).spec);
    return world;
  }

  it('can be deleted', async () => {
    const world = await withStrayWindow();
    await world.push(alone().slice(0, 1));
    expect((await approved(world)).state).toBe('success');
    expect(world.azure.get(cluster)).toBeUndefined();
  });

  it('can be replaced', async () => {
    const world = await withStrayWindow();
    await world.push(alone({ replace: true }, { dnsPrefix: 'next' }));
    expect((await approved(world)).state).toBe('success');
    expect(world.azure.get(cluster).properties.dnsPrefix).toBe('next');
  });

  it('is left alone under exclusive, and not even listed', async () => {
    const world = await withStrayWindow();
    world.onRequest = ({ path }) =>
      /maintenanceConfigurations/i.test(path) ? { status: 403, headers: {}, body: {} } : undefined;
    expect((await world.push(alone({ exclusive: true }))).state).toBe('success');
    expect(await world.ticks(14)).toEqual([]);
    expect(world.azure.get(id)).toBeDefined();
  });

  it.each([
    ['Base', false],
    ['Automatic', true],
  ])('under exclusive, once Git declares another, with the SKU %s, keeps it: %s', async (name, stays) => {
    const world = await withStrayWindow();
    world.azure.tamper(cluster, (body) => void (body.sku.name = name));
    await world.push(
      edited((window, all) => {
        window.metadata.name = 'aksManagedNodeOSUpgradeSchedule';
        all[1].lifecycle = { exclusive: true };
      }),
    );
    expect((await approved(world)).state).toBe('success');
    expect(world.azure.get(id) !== undefined).toBe(stays);
  });
});

describe('a cluster with a declared window', () => {
  it('gets it again when it is replaced', async () => {
    const world = await built();
    await world.push(
      edited((_, [, cluster]) => {
        cluster.lifecycle = { replace: true };
        cluster.spec.properties.dnsPrefix = 'next';
      }),
    );
    expect((await approved(world)).state).toBe('success');
    expect(world.azure.get(id)).toBeDefined();
  });

  it('loses it when it alone leaves Git', async () => {
    const world = await built();
    await world.converge(edited().slice(0, -1));
    expect(world.azure.get(id)).toBeUndefined();
  });

  it('keeps it when both leave Git and the cluster stays', async () => {
    const world = await built();
    await world.push(edited().slice(0, 1));
    await approved(world);
    expect(world.azure.get(id)).toBeDefined();
  });
});
