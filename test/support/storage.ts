import { TableServiceClient } from '@azure/data-tables';
import { BlobServiceClient } from '@azure/storage-blob';
import { QueueServiceClient } from '@azure/storage-queue';
import { startAzurite } from '../../src/sandbox/azurite.ts';

const idle = [];

async function empty(connectionString) {
  const tables = TableServiceClient.fromConnectionString(connectionString, { allowInsecureConnection: true });
  const blobs = BlobServiceClient.fromConnectionString(connectionString);
  const queues = QueueServiceClient.fromConnectionString(connectionString);
  for await (const { name } of tables.listTables()) await tables.deleteTable(name);
  for await (const { name } of blobs.listContainers()) await blobs.deleteContainer(name);
  for await (const { name } of queues.listQueues()) await queues.deleteQueue(name);
}

/** An empty Azurite. One is slow to start, so `close` keeps it for the next test. It ends with this process. */
export async function borrowStorage() {
  const { connectionString } = idle.pop() ?? (await startAzurite());
  await empty(connectionString);
  let isClosed = false;
  async function close() {
    if (!isClosed) idle.push({ connectionString });
    isClosed = true;
  }
  return { connectionString, close };
}
