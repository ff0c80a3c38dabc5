import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { TableClient } from '@azure/data-tables';
import { BlobServiceClient } from '@azure/storage-blob';
import { QueueClient } from '@azure/storage-queue';
import { expect, onTestFinished, test } from 'vitest';
import { startAzurite } from '../../src/sandbox/azurite.ts';

const answers = (connectionString) =>
  fetch(/QueueEndpoint=([^;]+)/.exec(connectionString)[1]).then(
    () => true,
    () => false,
  );

test('instances started at once each serve their own blobs, queues and tables until closed', async () => {
  const instances = await Promise.all([startAzurite(), startAzurite()]);
  onTestFinished(() => Promise.all(instances.map((instance) => instance.close())));
  const [first, second] = instances.map((instance) => instance.connectionString);

  await BlobServiceClient.fromConnectionString(first).createContainer('bodies');
  await TableClient.fromConnectionString(first, 'rows', { allowInsecureConnection: true }).createTable();
  await new QueueClient(first, 'work').create();
  expect(await new QueueClient(first, 'work').exists()).toBe(true);
  expect(await new QueueClient(second, 'work').exists()).toBe(false);

  await instances[0].close();
  expect([await answers(first), await answers(second)]).toEqual([false, true]);
});

test('it does not outlive a parent that is killed outright', async () => {
  const module = new URL('../../src/sandbox/azurite.ts', import.meta.url).href;
  const script = `import { startAzurite } from '${module}'; console.log((await startAzurite()).connectionString);`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script]);
  onTestFinished(() => void parent.kill('SIGKILL'));
  const connectionString = String(await once(parent.stdout, 'data'));
  expect(await answers(connectionString)).toBe(true);

  parent.kill('SIGKILL');

  await expect.poll(() => answers(connectionString), { timeout: 30_000 }).toBe(false);
});
