import { afterAll, beforeAll, expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { eventually } from '../support/cli.ts';
import { lab, server, serverId } from './manifests.ts';

const HOUR = 3_600_000;
let app, onAccepted;
let skipped = 0;

/** A server takes an hour by Azure's clock, so it is finished only when the test says so. */
const finishCreation = () => (skipped += HOUR);

function operationMs({ type }) {
  if (!type.endsWith('flexibleServers')) return 0;
  onAccepted?.();
  return HOUR;
}

beforeAll(async () => {
  app = await startApp({ files: lab, azure: { operationMs, now: () => Date.now() + skipped } });
  await app.settled();
});
afterAll(() => app?.close());

async function expectOneCreation(name, commit) {
  const { azure } = app;
  expect(await app.finalStatus(commit)).toMatchObject({ state: 'success' });
  expect(app.writes().azure.filter((write) => write.endsWith(name))).toEqual([`PUT ${serverId(name)}`]);

  const password = azure.passwordOf(serverId(name));
  expect(azure.secrets.versions(`${name}-password`).map(({ value }) => value)).toEqual([password]);
  expect(JSON.parse(azure.secrets.get(`${name}-connection`).value)).toMatchObject({ password });
}

test("a host killed before it hears Azure's answer finishes the server with one PUT and one password", async () => {
  let killed;
  // Azure has taken the PUT by then, and has not answered it.
  onAccepted = () => (killed ??= app.kill());
  const commit = await app.github.commit({ 'first.yaml': server('unheard') });
  await eventually(() => killed);

  const before = app.azure.requests.length;
  await app.start();
  // The server reads as absent for as long as it is being made, which must not lead to a second create.
  await eventually(() =>
    app.azure.requests.slice(before).some(({ path, status }) => path.endsWith('/unheard') && status === 404),
  );
  finishCreation();

  await expectOneCreation('unheard', commit);
});

test('a host killed while it follows the operation finishes the server with one PUT and one password', async () => {
  const commit = await app.github.commit({ 'second.yaml': server('followed') });
  await eventually(() => {
    const { requests } = app.azure;
    const sent = requests.findIndex(({ method, path }) => method === 'PUT' && path.endsWith('/followed'));
    return sent >= 0 && requests.slice(sent).some(({ path }) => /operation/i.test(path));
  });

  await app.kill();
  expect(app.azure.get(serverId('followed'))).toBeUndefined();
  await app.start();
  finishCreation();

  await expectOneCreation('followed', commit);
});
