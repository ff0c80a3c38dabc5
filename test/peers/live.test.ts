import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { startAzure } from '../../src/sandbox/azure/index.ts';
import { readTarget } from '../live/target.ts';
import { eventually, packagePath, SUBSCRIPTION } from '../support/cli.ts';

const ALLOWED = { AZURE_SUBSCRIPTION_ID: SUBSCRIPTION, TRUEUP_LIVE_TEST: 'create-and-delete' };
const SLOW = { timeout: 300_000 };

let azure;
beforeEach(async () => void (azure = await startAzure({ operationMs: 50, retryAfterSeconds: 0 })));
afterEach(() => azure.close());

/** `npm run test:live` in a process group of its own, as in a terminal, and with the emulator for Azure. */
function startLiveTest(env) {
  const child = spawn('npm', ['run', 'test:live'], {
    cwd: join(import.meta.dirname, '../..'),
    detached: true,
    env: {
      PATH: process.env.PATH,
      NO_COLOR: '1',
      npm_config_update_notifier: 'false',
      TRUEUP_PACKAGE: packagePath(),
      ...env,
      TRUEUP_ARM_ENDPOINT: azure.url,
    },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return { pid: child.pid, ended: once(child, 'close').then(([exitCode]) => ({ exitCode, output })) };
}

test('passes against the emulator, within one group, and leaves nothing', SLOW, async () => {
  const { exitCode, output } = await startLiveTest(ALLOWED).ended;
  const groups = new Set(azure.writes().map(({ path }) => path.split('/')[4]));

  expect(exitCode, output).toBe(0);
  expect([...groups]).toEqual([expect.stringMatching(/^trueup-live-[\da-f]{12}$/)]);
  expect(azure.ids()).toEqual([]);
});

test('removes its group when it fails', SLOW, async () => {
  azure.inject({
    method: 'PUT',
    path: 'virtualNetworks',
    times: -1,
    reply: { status: 400, message: 'No networks here.' },
  });
  const { exitCode, output } = await startLiveTest(ALLOWED).ended;

  expect([exitCode, output]).toEqual([1, expect.stringContaining('No networks here.')]);
  expect(azure.ids()).toEqual([]);
});

test('removes its group after Ctrl-C', SLOW, async () => {
  const { pid, ended } = startLiveTest(ALLOWED);
  await expect.poll(() => azure.ids().length, SLOW).toBeGreaterThan(1);
  process.kill(-pid, 'SIGINT');
  await ended;
  await eventually(() => azure.ids().length === 0, azure.ids);

  expect(azure.writes().at(-1)).toMatchObject({
    method: 'DELETE',
    path: expect.stringMatching(/trueup-live-\w+$/),
  });
});

test('refuses to start without consent, gives the way out, and sends nothing', SLOW, async () => {
  const { exitCode, output } = await startLiveTest({ AZURE_SUBSCRIPTION_ID: SUBSCRIPTION }).ended;

  expect([exitCode, output]).toEqual([1, expect.stringContaining('TRUEUP_LIVE_TEST=create-and-delete')]);
  expect(azure.requests).toEqual([]);
});

test.each([{ AZURE_SUBSCRIPTION_ID: '' }, { TRUEUP_LIVE_TEST: 'false' }])('takes %o for a no', (change) => {
  expect(() => readTarget({ ...ALLOWED, ...change })).toThrow(/To allow that/);
});
