import { TableClient } from '@azure/data-tables';
import { ContainerClient } from '@azure/storage-blob';

const clientsOf = ({ connectionString }) => ({
  table: TableClient.fromConnectionString(connectionString, 'trueup', { allowInsecureConnection: true }),
  container: new ContainerClient(connectionString, 'trueup'),
});

export async function emptyStorage(storage) {
  const { table, container } = clientsOf(storage);
  await Promise.all([table.deleteTable(), container.deleteIfExists()]);
  await Promise.all([table.createTable(), container.create()]);
}

/** Every row and blob as it is stored, past the adapters. */
export async function readStorage(storage) {
  const { table, container } = clientsOf(storage);
  const contents = { rows: [], blobs: [] };
  for await (const { etag, timestamp, ...row } of table.listEntities()) contents.rows.push(row);
  for await (const { name, metadata } of container.listBlobsFlat({ includeMetadata: true })) {
    const content = await container.getBlobClient(name).downloadToBuffer();
    contents.blobs.push({ name, metadata, content: content.toString('base64') });
  }
  return contents;
}

export async function restoreStorage(storage, { rows, blobs }) {
  await emptyStorage(storage);
  const { table, container } = clientsOf(storage);
  for (const row of rows) await table.createEntity(row);
  for (const { name, metadata, content } of blobs) {
    await container.getBlockBlobClient(name).uploadData(Buffer.from(content, 'base64'), { metadata });
  }
}
