import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { eventually, folderWith, runCli, startCli } from '../support/cli.ts';
import { GROUP, lab } from './manifests.ts';

let app;

beforeAll(async () => {
  app = await startApp({ files: lab, env: { TRUEUP_SCHEDULE: '* * * * * *' } });
  await app.finalStatus();
});
afterAll(() => app?.close());

function serve(args, overrides) {
  const host = startCli(['serve', '--port', '0', ...args], { env: { ...app.settings, ...overrides } });
  onTestFinished(() => host.stop('SIGKILL'));
  return host;
}

test('the timer alone finds a commit whose webhook never came', async () => {
  app.github.setWebhook(undefined);
  const status = await app.push({ 'group.yaml': `${lab['group.yaml']}spec: { tags: { by: timer } }\n` });

  expect(status.state).toBe('success');
  expect(app.azure.get(GROUP).tags.by).toBe('timer');
});

test('serve prints its address and a made-up key that work, and Ctrl-C ends it cleanly', async () => {
  const TMPDIR = folderWith({});
  const host = serve([], { TRUEUP_FUNCTION_KEY: '', TMPDIR });
  await host.printed(/Ctrl-C/);
  const exported = [...host.output.stdout.matchAll(/export (\w+)=(\S+)/g)].map(([, ...pair]) => pair);

  expect(host.output.stdout).toMatch(/^Listening on http:\/\/127\.0\.0\.1:\d+\n/);
  expect((await runCli(['status'], { env: Object.fromEntries(exported) })).stdout).toContain('success');
  expect((await host.stop('SIGINT')).exitCode).toBe(0);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('with --json, serve prints one object as soon as it listens, and never a key that it was given', async () => {
  const host = serve(['--json']);
  await eventually(() => host.output.stdout.endsWith('}\n'));
  const { stdout } = await host.stop('SIGTERM');

  expect(JSON.parse(stdout)).toEqual({ url: expect.stringContaining('127.0.0.1'), diagnostics: [] });
});

test('every bad setting is named at start', async () => {
  const { exitCode, stdout, stderr } = await serve([], { TRUEUP_MODE: 'dry', TRUEUP_REPO: '' }).ended;

  expect([exitCode, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/TRUEUP_REPO is not set.*\n.*TRUEUP_MODE must be one of apply, observe/);
});

test('a port that is taken is named, with the way out', async () => {
  const { port } = new URL(app.url);
  const { exitCode, stderr } = await serve(['--port', port]).ended;

  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`Port ${port} is in use`)]);
});

test('with no webhook secret and no approval key, both routes refuse everyone', async () => {
  await app.kill();
  await app.start({ TRUEUP_WEBHOOK_SECRET: '', TRUEUP_APPROVAL_KEY: '' });
  await app.github.commit({ 'README.md': 'The lab.' });

  expect(app.github.deliveries.at(-1)).toEqual({ event: 'push', status: 401 });
  expect((await app.call('approve', { body: {}, headers: { 'x-trueup-approval-key': '' } })).status).toBe(
    403,
  );
});
