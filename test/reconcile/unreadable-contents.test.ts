import { describe, expect, it } from 'vitest';
import { group, idOf, manifest, server } from '../support/manifests.ts';
import { MINUTE } from '../support/world.ts';
import { DELETABLE, isRequest, worldWith } from './support.ts';

const RG = idOf('ResourceGroup', 'rg');
const accountId = (name) => `${RG}/providers/Microsoft.Storage/storageAccounts/${name}`;
const other = manifest('ResourceGroup', 'other');
const isContents = isRequest('GET', '/resources');
const UNKNOWN = { state: 'failure', writes: [], unsynced: { 'ResourceGroup/rg': 'unknown' } };

async function worldWithTheirAccount() {
  const world = await worldWith([other]);
  world.azure.seed(accountId('theirs'), { location: 'uksouth' });
  return world;
}

describe('a list of contents that answers 404', () => {
  const notFound = (code) => ({ method: 'GET', times: -1, reply: { status: 404, code } });

  it.each(['ResourceGroupNotFound', 'ResourceNotFound', 'NotFound'])(
    'with %s is not an empty group, and is asked for again',
    async (code) => {
      const world = await worldWithTheirAccount();
      const heal = world.azure.inject({ pathEnds: '/resources', ...notFound(code) });
      expect(await world.push([other])).toMatchObject(UNKNOWN);

      heal();
      expect((await world.tick()).of['ResourceGroup/rg'].reason).toContain('storageAccounts/theirs');
    },
  );

  it('stops the delete also when the plan found the group empty', async () => {
    const world = await worldWith([other]);
    let lists = 0;
    world.onRequest = (request) => {
      if (!isContents(request) || ++lists !== 2) return;
      world.azure.seed(accountId('theirs'), { location: 'uksouth' });
      world.azure.inject({ pathEnds: '/resources', ...notFound('ResourceGroupNotFound') });
    };
    const outcome = await world.push([other], {}, { horizon: 10 * MINUTE });
    expect(outcome).toMatchObject({ state: 'failure', writes: [] });
  });

  it('is not a server without databases', async () => {
    const world = await worldWith([server('sql', {}, DELETABLE)]);
    world.azure.put(idOf('PostgreSQLFlexibleServerDatabase', 'sql/theirs'), { properties: {} });
    world.azure.inject({ pathEnds: '/databases', ...notFound('ResourceNotFound') });
    expect((await world.push([group()])).unsynced).toEqual({ 'PostgreSQLFlexibleServer/sql': 'unknown' });
  });

  it('is no trouble when the group itself has gone', async () => {
    const world = await worldWith([other]);
    world.azure.remove(RG);
    expect((await world.converge([other])).writes).toEqual([]);
  });
});

describe('a list of contents', () => {
  it.each([
    ['links to itself', () => 0, 100],
    ['goes round three pages', (page) => (page + 1) % 3, 100],
    ['always has one more page', (page) => page + 1, 2000],
  ])('that %s is given up on, and the delete is unknown', async (_how, after, mostRequests) => {
    const world = await worldWithTheirAccount();
    let requests = 0;
    world.onRequest = (request) => {
      if (!isContents(request)) return undefined;
      // Ends a run that would otherwise never end.
      if (++requests > mostRequests) return { status: 403 };
      const url = new URL(request.url);
      url.searchParams.set('page', after(Number(url.searchParams.get('page'))));
      return { status: 200, body: { value: [], nextLink: url.href } };
    };
    expect(await world.push([other])).toMatchObject(UNKNOWN);
    expect(requests).toBeLessThanOrEqual(mostRequests);
  });

  it('that is only long is read to its end', async () => {
    const world = await worldWith([other]);
    world.azure.settings.pageSize = 1;
    for (let n = 0; n < 30; n++) world.azure.seed(accountId(`a${n}`), { location: 'uksouth' });
    expect((await world.push([other])).of['ResourceGroup/rg']).toMatchObject({
      phase: 'blocked',
      reason: expect.stringContaining('and 25 more'),
    });
  });
});

it('a parent that reads as missing during its update does not pass for the end of its children', async () => {
  const BUS = 'Microsoft.ServiceBus/namespaces';
  const bus = (tier) =>
    manifest(`${BUS}@2024-01-01`, 'shop-bus', { sku: { name: 'Standard' }, tags: { tier } });
  const queue = manifest(`${BUS}/queues@2024-01-01`, 'shop-bus/orders', {}, DELETABLE);
  const world = await worldWith([bus('one'), queue]);
  const isSent = () => world.azure.get(`${RG}/providers/${BUS}/shop-bus`).tags.tier === 'two';
  await world.push([group(), bus('two')], undefined, { isEnough: isSent });
  const reply = { status: 404, code: 'ResourceNotFound' };
  const heal = world.azure.inject({ pathEnds: '/shop-bus', method: 'GET', times: -1, reply });
  await world.resync(undefined, { horizon: 0 });
  heal();

  const { resources } = await world.tick();
  expect(resources.filter(({ phase }) => phase !== 'synced')).toMatchObject([
    { id: `${RG}/providers/${BUS}/shop-bus/queues/orders`, phase: 'held', action: 'delete' },
  ]);
});
