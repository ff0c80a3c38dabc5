import { afterAll, beforeAll, expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { filesIn, packagePath, SUBSCRIPTION } from '../support/cli.ts';
import { startTappedStorage } from './storage-tap.ts';

const providers = `/subscriptions/${SUBSCRIPTION}/resourceGroups/shop-prod/providers`;
const SERVER = `${providers}/Microsoft.DBforPostgreSQL/flexibleServers/shop-prod-db`;
const NETWORK = `${providers}/Microsoft.Network/virtualNetworks/shop`;

const files = filesIn(packagePath('examples/shop'));
const retaining = (days) => ({
  'database.yaml': files['database.yaml'].replace(/backupRetentionDays: \d+/, `backupRetentionDays: ${days}`),
});
let app, storage;

beforeAll(async () => {
  storage = await startTappedStorage();
  app = await startApp({ files, storage });
  await app.finalStatus();
});
afterAll(async () => {
  await app?.close();
  await storage?.close();
});

async function azureWritesDuring(work) {
  const before = app.writes().azure.length;
  await work();
  return app.writes().azure.slice(before);
}

test('the example goes pending and then green, each posted once', async () => {
  const { commit, state, resources } = await app.settled();

  expect(app.statesOf(app.firstCommit)).toEqual(['pending', 'success']);
  expect({ commit, state }).toEqual({ commit: app.firstCommit, state: 'success' });
  expect(resources.filter(({ id, phase }) => phase !== 'synced' || !app.azure.get(id))).toEqual([]);
  expect(resources.map(({ id }) => id)).toEqual(expect.arrayContaining([SERVER, NETWORK]));
  expect(app.writes().azure).toEqual([...new Set(app.writes().azure)]);
});

test('the connection secret opens the server', () => {
  expect(JSON.parse(app.azure.secrets.get('shop-db-connection').value)).toMatchObject({
    endpoint: 'shop-prod-db.postgres.database.azure.com',
    username: 'shopadmin',
    password: app.azure.passwordOf(SERVER),
  });
});

test('a pushed change is applied with one write and turns green', async () => {
  const writes = await azureWritesDuring(async () => {
    const { sha } = await app.push(retaining(21));
    await app.settled();
    expect(app.statesOf(sha)).toEqual(['pending', 'success']);
  });

  expect(writes).toEqual([`PATCH ${SERVER}`]);
  expect(app.azure.get(SERVER).properties.backup.backupRetentionDays).toBe(21);
});

test("a change made in Azure is corrected, and someone else's tag is kept", async () => {
  app.azure.tamper(NETWORK, (body) => Object.assign(body.tags, { app: 'other', costCentre: '7' }));
  const writes = await azureWritesDuring(() => app.resync());

  expect(writes).toEqual([expect.stringContaining(NETWORK)]);
  expect(app.azure.get(NETWORK).tags).toMatchObject({ app: 'shop', costCentre: '7' });
  expect(app.azure.get(NETWORK).properties.subnets).toHaveLength(2);
});

test('a further resync reads Azure, and writes nothing to it, the vault or the Git host', async () => {
  await app.settled();
  const [writes, requests] = [app.writes(), app.azure.requests.length];

  expect(await app.resync()).toMatchObject({ state: 'success' });
  expect(app.azure.requests.length).toBeGreaterThan(requests);
  expect(app.writes()).toEqual(writes);
});

test('a broken commit turns red and writes nothing, and its fix turns green', async () => {
  const writes = await azureWritesDuring(async () => {
    const broken = await app.push({
      ...retaining(28),
      'typo.yaml': 'apiVersion: trueup/v1\nkind: Subnett\n',
    });
    expect(broken).toMatchObject({ state: 'failure', description: expect.stringContaining('typo.yaml') });
    await app.settled();
  });

  expect(writes).toEqual([]);
  expect(await app.push({ 'typo.yaml': null })).toMatchObject({ state: 'success' });
  expect(app.azure.get(SERVER).properties.backup.backupRetentionDays).toBe(28);
});

test('of pushes in quick succession the last one stands, even if its webhook is lost', async () => {
  await app.github.commit(retaining(8));
  await app.github.commit(retaining(9));
  app.github.setWebhook(undefined);
  const last = await app.github.commit(retaining(10));
  app.github.setWebhook({ url: `${app.url}/api/webhook`, secret: app.settings.TRUEUP_WEBHOOK_SECRET });

  expect(await app.resync()).toMatchObject({ commit: last, state: 'success' });
  expect(app.azure.get(SERVER).properties.backup.backupRetentionDays).toBe(10);
});

test('no secret or token reaches a row, blob, message, log, status or URL, also when things fail', async () => {
  const generated = app.azure.passwordOf(SERVER);
  const [rotated, literal] = ['Rotated-4f9a-Passw0rd', 'Pasted-77c1-Passw0rd'];
  const answers = [];

  app.azure.secrets.set('shop-db-password', rotated);
  const reply = { status: 400, code: 'BadPassword', message: `'${rotated}' is not allowed.` };
  app.azure.inject({ method: 'PATCH', pathEnds: '/shop-prod-db', reply });
  answers.push(await app.resync());
  expect(JSON.stringify(answers)).toContain('is not allowed');
  answers.push(await app.resync({ force: true }));
  expect(app.azure.passwordOf(SERVER)).toBe(rotated);

  const pasted = await app.push({
    'database.yaml': files['database.yaml'].replace(/\{ secret: .*\}/, literal),
  });
  expect(pasted.state).toBe('failure');
  answers.push(await app.settled());

  app.github.setDown(true);
  await app.call('resync', { body: {} });
  await expect
    .poll(async () => (await app.status()).diagnostics.map(({ code }) => code), { timeout: 60_000 })
    .toContain('source-unreachable');
  answers.push(await app.status());
  app.github.setDown(false);

  const commits = new Set(answers.map(({ commit }) => commit).concat(app.firstCommit));
  const places = {
    ...storage.written,
    logs: [app.logs()],
    answers,
    statuses: [...commits].flatMap((commit) => app.github.statuses(commit)),
    urls: [...app.github.requests, ...app.azure.requests].map(({ path }) => path),
  };
  const { TRUEUP_FORGE_TOKEN: token, ...settings } = app.settings;
  const keys = [settings.TRUEUP_WEBHOOK_SECRET, settings.TRUEUP_FUNCTION_KEY, settings.TRUEUP_APPROVAL_KEY];
  const secrets = [generated, rotated, literal, token, btoa(`x-access-token:${token}`), ...keys];
  for (const [place, items] of Object.entries(places)) {
    const texts = items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
    expect(texts.join(''), place).not.toBe('');
    expect(
      texts.filter((text) => secrets.some((secret) => text.includes(secret))),
      place,
    ).toEqual([]);
  }
});
