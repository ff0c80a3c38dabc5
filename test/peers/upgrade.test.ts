import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { eventually } from '../support/cli.ts';
import { database, filesOf, group, idOf, publicIp, server, subnet, vnet } from '../support/manifests.ts';
import { buildRelease } from './release.ts';

const HOUR = 3_600_000;
const DELETE = { lifecycle: { deletion: 'delete' } };
const SERVER = 'PostgreSQLFlexibleServer';

const serverWithSecrets = (name) =>
  server(
    name,
    { administratorLoginPassword: { secret: `${name}-password`, generate: true } },
    { connectionSecret: `${name}-connection` },
  );
const kept = [group(), serverWithSecrets('old')];
const removed = [database('old/held', {}, DELETE), publicIp('approved', {}, DELETE)];
const added = [
  serverWithSecrets('new'),
  database('new/orders'),
  vnet('net'),
  subnet('net/app', '10.1.0.0/24'),
];

const HELD = idOf('PostgreSQLFlexibleServerDatabase', 'old/held');
const APPROVED = idOf('PublicIPAddress', 'approved');
const RUNNING = [idOf(SERVER, 'new'), idOf('VirtualNetwork', 'net')];

test('this build finishes the apply in the middle of which the first release was killed', async () => {
  let skipped = 0;
  const app = await startApp({
    program: await buildRelease('bf8d564'),
    files: filesOf([...kept, ...removed]),
    azure: { now: () => Date.now() + skipped },
  });
  onTestFinished(app.close);
  const { azure, github, settings } = app;

  const entryOf = async (id) => (await app.status()).resources.find((resource) => resource.id === id);
  const reaches = (id, phase) =>
    eventually(async () => (await entryOf(id))?.phase === phase && entryOf(id), app.logs);
  async function approve({ fingerprint }) {
    const headers = { 'x-trueup-approval-key': settings.TRUEUP_APPROVAL_KEY };
    const answer = await app.call('approve', { body: { fingerprint, by: 'a maintainer' }, headers });
    expect(answer.status).toBe(202);
  }
  /** Waits until each running operation has been polled, which takes its stored URL. */
  function polled() {
    const first = azure.requests.length;
    const polls = () => azure.requests.slice(first).filter(({ path }) => /operation/i.test(path));
    return eventually(() => new Set(polls().map(({ path }) => path)).size === RUNNING.length, app.logs);
  }

  expect(await app.finalStatus()).toMatchObject({ state: 'success' });
  const quickly = azure.settings.operationMs;
  azure.settings.operationMs = () => HOUR;
  const commit = await github.commit(filesOf([...kept, ...added]));
  const held = await reaches(HELD, 'held');
  await approve(await reaches(APPROVED, 'held'));
  await reaches(APPROVED, 'pending');
  await polled();
  await app.kill();

  const passwordsInAzure = () => ['old', 'new'].map((name) => azure.passwordOf(idOf(SERVER, name)));
  const passwordsInVault = () =>
    ['old', 'new'].flatMap((name) => azure.secrets.versions(`${name}-password`).map(({ value }) => value));
  const passwords = passwordsInVault();
  const writesOfRelease = app.writes().azure;
  expect(writesOfRelease.slice(-2).sort()).toEqual(RUNNING.map((id) => `PUT ${id}`).sort());

  azure.settings.operationMs = quickly;
  // A dead host's messages are found by the timer, so it runs often.
  await app.start({ TRUEUP_SCHEDULE: '*/3 * * * * *' });
  await polled();
  for (const id of RUNNING) expect(await entryOf(id)).toMatchObject({ phase: 'applying' });
  expect(app.writes().azure).toEqual(writesOfRelease);

  skipped = HOUR;
  expect(await app.finalStatus(commit)).toMatchObject({ state: 'failure' });
  expect((await app.status()).resources.filter(({ phase }) => phase !== 'synced')).toMatchObject([
    { id: HELD, phase: 'held', fingerprint: held.fingerprint },
  ]);
  await approve(held);
  await eventually(() => app.statesOf(commit).at(-1) === 'success', app.logs);

  const green = Date.now();
  await eventually(async () => Date.parse((await app.status()).syncedAt) > green, app.logs);
  const { state, resources } = await app.status();
  expect([state, resources.length]).toEqual(['success', kept.length + added.length]);
  // Nothing else: no resource is sent twice, and none is written to just for its owner tag.
  expect(app.writes().azure.sort()).toEqual(
    [
      ...resources.map(({ id }) => `PUT ${id}`),
      ...[HELD, APPROVED].flatMap((id) => [`PUT ${id}`, `DELETE ${id}`]),
    ].sort(),
  );
  const releasedOwner = `trueup@${github.repoUrl.replace(/^http:\/\/|\.git$/g, '').toLowerCase()}`;
  for (const id of RUNNING) expect(azure.get(id).tags).toEqual({ 'trueup-owner': releasedOwner });
  expect([passwordsInAzure(), passwordsInVault()]).toEqual([passwords, passwords]);
  for (const name of ['old', 'new']) expect(azure.secrets.versions(`${name}-connection`)).toHaveLength(1);
});
