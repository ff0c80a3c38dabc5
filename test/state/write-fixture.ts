// Run once for each new format, with `npx tsx test/state/write-fixture.ts`. It never replaces a fixture.
import { writeFileSync } from 'node:fs';
import { TableClient } from '@azure/data-tables';
import { ContainerClient } from '@azure/storage-blob';
import { openState } from '../../src/reconcile/store/tables.ts';
import { startAzurite } from '../../src/sandbox/azurite.ts';
import { FORMAT } from '../../src/state/format.ts';
import { createStore } from '../../src/state/store.ts';
import { livedIn } from './scenario.ts';

const { connectionString, close } = await startAzurite();
await livedIn(openState(createStore({ connectionString }, 'trueup')));

const fixture = { rows: [], blobs: [] };
const table = TableClient.fromConnectionString(connectionString, 'trueup', { allowInsecureConnection: true });
for await (const { etag, timestamp, ...row } of table.listEntities()) fixture.rows.push(row);
const container = new ContainerClient(connectionString, 'trueup');
for await (const { name, metadata } of container.listBlobsFlat({ includeMetadata: true })) {
  const content = await container.getBlobClient(name).downloadToBuffer();
  fixture.blobs.push({ name, metadata, content: content.toString('base64') });
}
await close();
writeFileSync(
  new URL(`fixtures/format-${FORMAT}.json`, import.meta.url),
  `${JSON.stringify(fixture, undefined, 2)}\n`,
  { flag: 'wx' },
);
