import { expect, test } from 'vitest';
import { readHostConfig } from '../../../src/sandbox/host/config.ts';

test('settings override host.json, whatever their case', async () => {
  const config = await readHostConfig('host.json', {
    AzureFunctionsJobHost__extensions__queues__batchSize: '2',
    AZUREFUNCTIONSJOBHOST__EXTENSIONS__QUEUES__VISIBILITYTIMEOUT: '1.02:03:04.5',
    AzureFunctionsJobHost__functionTimeout: '-1',
  });

  expect(config).toMatchObject({
    functionTimeoutMs: Infinity,
    routePrefix: 'api',
    queues: { batchSize: 2, visibilityTimeoutMs: 93_784_500, messageEncoding: 'base64' },
  });
});

test.each([
  ['extensions__queues__batchSize', '33'],
  ['extensions__queues__maxPollingInterval', '5s'],
  ['functionTimeout', 'never'],
])('a bad %s is named', async (key, value) => {
  await expect(readHostConfig('host.json', { [`AzureFunctionsJobHost__${key}`]: value })).rejects.toThrow(
    key.replaceAll('__', '.'),
  );
});
