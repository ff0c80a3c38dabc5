import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAzure } from '../../src/sandbox/azure/index.ts';
import { startGitHub } from '../../src/sandbox/github/index.ts';
import { GROUP, lab, network, server } from '../e2e/manifests.ts';
import { runCli, runJson, SUBSCRIPTION } from '../support/cli.ts';
import { borrowStorage } from '../support/storage.ts';

const CONTRIBUTOR = { actions: ['*'], notActions: ['Microsoft.Authorization/*/Write'] };
const READER = { actions: ['*/read'], notActions: [] };
const SUBNET = `apiVersion: trueup/v1
kind: Subnet
metadata: { name: app, parent: hub }
spec: { properties: { addressPrefix: 10.0.1.0/24, routeTable: { id: ${GROUP}/providers/Microsoft.Network/routeTables/a } } }
`;

const directory = mkdtempSync(join(tmpdir(), 'trueup-test-'));
const pem = { format: 'pem', type: 'pkcs1' };
const keys = generateKeyPairSync('rsa', {
  modulusLength: 2048,
  publicKeyEncoding: pem,
  privateKeyEncoding: pem,
});
const armRequests = [];
let azure, github, storage, permissions, roles;

beforeAll(async () => {
  // Resource Manager's permissions API: one entry for each role that the caller has on the scope.
  permissions = createServer(({ method, url }, response) => {
    armRequests.push(`${method} ${url}`);
    if (!url.includes('/permissions?')) return response.end('{ "registrationState": "Registered" }');
    const refusal = { error: { code: 'AuthorizationFailed', message: 'No access.' } };
    response.writeHead(roles ? 200 : 403).end(JSON.stringify(roles ? { value: roles } : refusal));
  }).listen(0, '127.0.0.1');
  [azure, github, storage] = await Promise.all([
    startAzure(),
    startGitHub({ directory, token: 'the-token', app: { id: 7, publicKey: keys.publicKey } }),
    borrowStorage(),
    once(permissions, 'listening'),
  ]);
  await github.commit({
    ...lab,
    'network.yaml': network(),
    'subnet.yaml': SUBNET,
    'db.yaml': server('lab-db'),
  });
  await github.commit(
    { 'db.yaml': server('lab-db', { password: '{ secret: kept }' }) },
    { branch: 'secret' },
  );
  await github.commit({ 'db.yaml': 'apiVersion: trueup/v1\nkind: Nonsense\n' }, { branch: 'broken' });
});
afterAll(async () => {
  permissions.close();
  await Promise.all([azure?.close(), github?.close(), storage?.close()]);
  rmSync(directory, { recursive: true, force: true });
});

function settings(overrides, granted) {
  roles = granted;
  return {
    TRUEUP_REPO: github.repoUrl,
    TRUEUP_FORGE_TOKEN: 'the-token',
    TRUEUP_WEBHOOK_SECRET: 'the-secret',
    TRUEUP_KEY_VAULT_URL: azure.vaultUrl,
    TRUEUP_ARM_ENDPOINT: `http://127.0.0.1:${permissions.address().port}`,
    AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
    AzureWebJobsStorage: storage.connectionString,
    ...overrides,
  };
}

/** The exit code, then each check that is not ok, but for those that the tests of a running app cover. */
async function complaints(overrides = {}, granted = [CONTRIBUTOR]) {
  const { exitCode, json } = await runJson(['doctor'], { env: settings(overrides, granted) });
  const bad = json.checks.filter(
    ({ outcome, subject }) => outcome !== 'ok' && !['app', 'providers'].includes(subject),
  );
  return [
    exitCode,
    ...bad.map(({ outcome, subject, message, fix }) => `${outcome} ${subject}: ${message} ${fix}`),
  ];
}

test('sound settings pass, with a warning that the app is not proved, and nothing is written', async () => {
  const { exitCode, stdout } = await runCli(['doctor'], { env: settings({}, [CONTRIBUTOR]) });

  expect([exitCode, stdout.match(/^ok /gm).length]).toEqual([0, 10]);
  expect(stdout).toMatch(/^warning +app .*\n +fix +Set TRUEUP_URL and TRUEUP_FUNCTION_KEY/m);
  expect(armRequests).toContain(
    `GET /subscriptions/${SUBSCRIPTION}/providers/Microsoft.Authorization/permissions?api-version=2022-04-01`,
  );
  expect(
    [...azure.requests, ...github.requests].filter(
      ({ method, path }) => method !== 'GET' && !path.endsWith('git-upload-pack'),
    ),
  ).toEqual([]);
});

test('settings are checked beside half of the pair that names an app, and under --local beside both', async () => {
  const TRUEUP_URL = azure.url;
  expect(await complaints({ TRUEUP_URL })).toEqual([0]);
  const env = settings({ TRUEUP_URL, TRUEUP_FUNCTION_KEY: 'key' }, [CONTRIBUTOR]);
  expect((await runCli(['doctor', '--local'], { env })).exitCode).toBe(0);
});

test('a GitHub App serves instead of a token', async () => {
  const app = { TRUEUP_FORGE_TOKEN: '', TRUEUP_GITHUB_APP_ID: '7', TRUEUP_GITHUB_APP_KEY: keys.privateKey };
  expect(await complaints(app)).toEqual([0]);
});

test('the right to push is asked for only where drift is to be proposed', async () => {
  await github.commit(
    { 'trueup.yaml': `${lab['trueup.yaml']}\npolicy: { drift: propose }\n` },
    { branch: 'propose' },
  );
  const app = { TRUEUP_GITHUB_APP_ID: '7', TRUEUP_GITHUB_APP_KEY: keys.privateKey, TRUEUP_FORGE_TOKEN: '' };

  expect(await complaints({ TRUEUP_BRANCH: 'propose' })).toEqual([0]);
  expect(await complaints({ TRUEUP_BRANCH: 'propose', ...app })).toEqual([
    1,
    expect.stringMatching(/^failed proposals: .*may not push.*set Contents to Read and write/),
  ]);
  expect(await complaints({ TRUEUP_BRANCH: 'propose', TRUEUP_FORGE: 'none' })).toEqual([
    1,
    expect.stringMatching(/^failed proposals: .*Set TRUEUP_FORGE,/),
  ]);
});

test('Reader is enough to observe, and not to apply', async () => {
  expect(await complaints({ TRUEUP_MODE: 'observe' }, [READER])).toEqual([0]);
  expect(await complaints({}, [READER])).toEqual([
    1,
    expect.stringMatching(
      /virtualNetworks\/write.*routeTables\/join\/action.*--role Contributor --scope \/subscriptions/,
    ),
  ]);
});

test('a narrow role needs only what the manifests use, and one role makes up for what another excludes', async () => {
  const networks = {
    actions: ['*/read', 'microsoft.network/*', 'Microsoft.Resources/*'],
    notActions: ['*/subnets/delete'],
  };
  const servers = { actions: ['Microsoft.DBforPostgreSQL/flexibleServers/*'] };

  expect(await complaints({}, [networks, servers])).toEqual([
    1,
    expect.stringContaining('missing: Microsoft.Network/virtualNetworks/subnets/delete. '),
  ]);
  expect(await complaints({}, [networks, servers, { actions: ['*/delete'] }])).toEqual([0]);
});

test('a scope that refuses the caller is named', async () => {
  expect(await complaints({ TRUEUP_SCOPES: GROUP }, null)).toEqual([
    1,
    expect.stringMatching(/lab cannot be read: AuthorizationFailed.*az role/),
  ]);
});

test.each([
  [{ TRUEUP_MODE: 'dry', TRUEUP_SCHEDULE: 'often' }, 1, /settings: TRUEUP_MODE/, /settings: TRUEUP_SCHEDULE/],
  [{ TRUEUP_GITHUB_APP_ID: '7', TRUEUP_GITHUB_APP_KEY: 'x' }, 1, /settings: TRUEUP_GITHUB_APP_KEY/],
  [
    { TRUEUP_FORGE_TOKEN: 'wrong' },
    1,
    /repository: It cannot be fetched/,
    /Git host: .*401.*TRUEUP_FORGE_TOKEN/,
  ],
  [{ TRUEUP_FORGE_TOKEN: '' }, 1, /repository/, /Git host: .*Set TRUEUP_FORGE_TOKEN/],
  [{ TRUEUP_BRANCH: 'nowhere' }, 1, /repository: .*TRUEUP_BRANCH/],
  [{ TRUEUP_BRANCH: 'broken' }, 1, /manifests: db.yaml:2/],
  [{ TRUEUP_PATH: './envs/prod/' }, 1, /manifests: .*no files at.*azd env set TRUEUP_PATH/],
  [{ TRUEUP_BRANCH: 'secret' }, 0, /warning vault: It lacks the secret kept.*signed-in-user.*secret set /],
  [{ TRUEUP_WEBHOOK_SECRET: '' }, 0, /warning webhook: .*TRUEUP_WEBHOOK_SECRET/],
  [{ TRUEUP_KEY_VAULT_URL: '' }, 1, /vault: .*Set TRUEUP_KEY_VAULT_URL/],
  [{ TRUEUP_SCOPES: `${GROUP}2` }, 1, /Outside TRUEUP_SCOPES: ResourceGroup\/lab/],
])('%j is named, with the way out', async (overrides, exitCode, ...patterns) => {
  expect(await complaints(overrides)).toEqual([
    exitCode,
    ...patterns.map((each) => expect.stringMatching(each)),
  ]);
});

test('a vault that refuses names the role', async () => {
  azure.inject({ path: 'secrets', reply: { status: 403 } });
  expect(await complaints()).toEqual([1, expect.stringContaining('Key Vault Secrets Officer')]);
});

test('a deleted secret is to be recovered, since it cannot be set', async () => {
  azure.settings.softDeleteMs = 0;
  azure.secrets.set('kept', 'a password');
  azure.secrets.remove('kept');
  expect(await complaints({ TRUEUP_BRANCH: 'secret' })).toEqual([
    0,
    expect.stringMatching(
      /kept has been deleted.*signed-in-user.*az keyvault secret recover .* --name kept$/,
    ),
  ]);
});

test('each storage service that refuses is named, and the key is not shown', async () => {
  const key = Buffer.from('another key').toString('base64');
  const AzureWebJobsStorage = storage.connectionString.replace(/(?<=AccountKey=)[^;]+/, key);
  const [exitCode, ...lines] = await complaints({ AzureWebJobsStorage });

  expect([exitCode, ...lines.map((line) => line.split(':')[0])]).toEqual([
    1,
    'failed table storage',
    'failed queue storage',
    'failed blob storage',
  ]);
  expect(lines.join()).not.toContain(key);
});
