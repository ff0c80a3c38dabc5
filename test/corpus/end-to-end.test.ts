import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { filesIn, SUBSCRIPTION } from '../support/cli.ts';
import { corpusPath } from '../support/corpus.ts';

const manifests = (path) => filesIn(corpusPath('manifests', path));

describe("Crossplane's own examples, unmodified", () => {
  let app, status;

  beforeAll(async () => {
    app = await startApp({ files: manifests('crossplane/examples/estate') });
    await app.finalStatus();
    status = await app.settled();
  });
  afterAll(() => app?.close());

  test('converge and turn the commit green', () => {
    expect(status.resources.filter(({ id, phase }) => phase !== 'synced' || !app.azure.get(id))).toEqual([]);
    expect(status.resources.length).toBeGreaterThanOrEqual(9);
    expect(app.statesOf(app.firstCommit)).toEqual(['pending', 'success']);
  });

  test('write their connection secrets', () => {
    const secret = (name) => JSON.parse(app.azure.secrets.get(`crossplane-system-${name}`).value);
    const server = status.resources.find(({ kind }) => kind === 'PostgreSQLServer');

    expect(secret('example-psql')).toMatchObject({
      endpoint: 'example-psql.postgres.database.azure.com',
      password: app.azure.passwordOf(server.id),
    });
    expect(secret('example-akscluster').kubeconfig).toContain('clusters:');
  });

  test('cause no write in a second sync', async () => {
    const writes = app.writes();
    expect(await app.resync()).toMatchObject({ state: 'success' });
    expect(app.writes()).toEqual(writes);
  });
});

describe('a TLS version that Azure would silently ignore', () => {
  const group = `/subscriptions/${SUBSCRIPTION}/resourceGroups/lab`;
  const server = `${group}/providers/Microsoft.DBforPostgreSQL/servers/example-psql`;
  let app;

  beforeAll(async () => {
    const prepare = (azure) => azure.put(group, { location: 'eastus' });
    app = await startApp({ files: manifests('reported/tls-typo'), prepare });
  });
  afterAll(() => app?.close());

  test('misspelt, it fails at its line with the right spelling, and nothing is written', async () => {
    const { state, diagnostics } = await app.settled();

    expect([state, app.statesOf(app.firstCommit).at(-1)]).toEqual(['failure', 'failure']);
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toMatchObject([
      { file: 'server.yaml', line: 13, message: expect.stringContaining('TLS1_2') },
    ]);
    expect(app.writes()).toMatchObject({ azure: [], vault: [] });
  });

  test('with SSL off, it is a warning, and the server converges in one write', async () => {
    expect(await app.push(manifests('reported/tls-disabled'))).toMatchObject({ state: 'success' });
    const { diagnostics } = await app.resync();

    expect(diagnostics).toContainEqual(
      expect.objectContaining({
        severity: 'warning',
        line: 13,
        message: expect.stringContaining('no effect'),
      }),
    );
    expect(app.writes().azure).toEqual([`PUT ${server}`]);
  });

  async function setPublicAccess(value) {
    const text = manifests('reported/tls-disabled')['server.yaml'];
    const before = app.writes().azure.length;
    const { sha } = await app.push({ 'server.yaml': text.replace(/(?<=publicNetworkAccess: )\w+/, value) });
    await app.resync();

    expect(app.statesOf(sha)).toEqual(['pending', 'success']);
    expect(app.azure.get(server).properties.publicNetworkAccess).toBe(value);
    return app.writes().azure.slice(before);
  }

  test('a later change of publicNetworkAccess is one PATCH', async () => {
    expect(await setPublicAccess('Enabled')).toEqual([`PATCH ${server}`]);
  });

  test('ServiceBusy is waited out, and never shown as a failure', async () => {
    app.azure.inject({
      method: 'PATCH',
      failOperation: { code: 'ServiceBusy', message: 'Try again later.' },
    });
    expect(await setPublicAccess('Disabled')).toEqual([`PATCH ${server}`, `PATCH ${server}`]);
  });
});
