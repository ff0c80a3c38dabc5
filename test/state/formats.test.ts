import { readFileSync } from 'node:fs';
import { TableClient } from '@azure/data-tables';
import { ContainerClient } from '@azure/storage-blob';
import { expect, it, onTestFinished } from 'vitest';
import { readHistory } from '../../src/reconcile/status/history.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { startAzurite } from '../../src/sandbox/azurite.ts';
import { FORMAT } from '../../src/state/format.ts';
import { createStore } from '../../src/state/store.ts';
import { livedIn } from './scenario.ts';

async function restore(format) {
  const { rows, blobs } = JSON.parse(
    readFileSync(new URL(`fixtures/format-${format}.json`, import.meta.url), 'utf8'),
  );
  const { connectionString, close } = await startAzurite();
  onTestFinished(close);
  const table = TableClient.fromConnectionString(connectionString, 'trueup', {
    allowInsecureConnection: true,
  });
  const container = new ContainerClient(connectionString, 'trueup');
  await Promise.all([table.createTable(), container.create()]);
  for (const row of rows) await table.createEntity(row);
  for (const { name, metadata, content } of blobs) {
    await container.getBlockBlobClient(name).uploadData(Buffer.from(content, 'base64'), { metadata });
  }
  return openState(createStore({ connectionString }, 'trueup'));
}

it.each(Array.from({ length: FORMAT }, (_, n) => n + 1))(
  'state stored in format %i opens whole, and work goes on from it',
  async (format) => {
    // The same story told again gives the Azure and the repository that the fixture remembers.
    const world = await livedIn();
    world.context.state = await restore(format);
    const unsynced = {
      'VirtualNetwork/net': 'ignored',
      'NetworkSecurityGroup/large': 'paused',
      'PublicIPAddress/front': 'orphaned',
      'PostgreSQLFlexibleServerDatabase/sql/orders': 'held',
    };
    expect((await world.status()).unsynced).toEqual(unsynced);
    expect((await readHistory(world.context, {})).events.map(({ event }) => event)).toEqual(
      expect.arrayContaining(['create', 'hold', 'pause']),
    );

    const told = [world.host.statuses.length, world.host.commentWrites];
    const { writes, of, ...after } = await world.tick();
    expect([writes, after.unsynced]).toEqual([[], unsynced]);
    expect([world.host.statuses.length, world.host.commentWrites]).toEqual(told);
    expect(world.azure.secrets.versions('sql-connection')).toHaveLength(1);

    const { fingerprint } = of['PostgreSQLFlexibleServerDatabase/sql/orders'];
    expect((await world.approve(fingerprint)).writes).toEqual([
      'DELETE flexibleServers/sql/databases/orders',
    ]);
  },
);
