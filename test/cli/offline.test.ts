import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { GROUP, lab, network, NETWORK, server } from '../e2e/manifests.ts';
import { folderWith, packagePath, runCli, runJson } from '../support/cli.ts';

const valid = { ...lab, 'network.yaml': network() };
const misspelt = { ...lab, 'network.yaml': network().replace('addressSpace', 'adressSpace') };
const withWarning = { ...lab, 'network.yaml': `${network()}    provisioningState: Succeeded\n` };
const within = (files, env) => ({ cwd: folderWith(files), env });

describe('validate', () => {
  test('needs no argument and no setting, and prints no colour off a terminal', async () => {
    expect(await runCli(['validate'], within(valid))).toEqual({
      exitCode: 0,
      stdout: 'Valid: 2 resources in 2 files, 0 errors, 0 warnings.\n',
      stderr: '',
    });
  });

  test.each(['shop', 'everything', 'environments'])('accepts the example %s', async (name) => {
    expect((await runCli(['validate', packagePath('examples', name)])).exitCode).toBe(0);
  });

  test('shows an error on standard output, with a path that opens from here and a code frame', async () => {
    const nested = Object.fromEntries(
      Object.entries(misspelt).map(([name, text]) => [`infra/${name}`, text]),
    );
    const { exitCode, stdout, stderr } = await runCli(['validate', 'infra'], within(nested));

    expect([exitCode, stderr]).toEqual([1, '']);
    expect(stdout).toMatch(/^infra\/network\.yaml:9:5 error .*addressSpace/m);
    expect(stdout).toMatch(/^ +9 \| {5}adressSpace:\n +\| {5}\^$/m);
    expect(stdout).toMatch(/Not valid: \d errors?, 0 warnings\.\n$/);
  });

  test('gives each diagnostic exactly its seven keys in JSON, also on exit 1', async () => {
    const { exitCode, json, stderr } = await runJson(['validate'], within(misspelt));

    expect([exitCode, stderr]).toEqual([1, '']);
    expect(json.diagnostics).toContainEqual({
      severity: 'error',
      code: 'unknown-field',
      message: expect.stringContaining('addressSpace'),
      file: 'network.yaml',
      line: 9,
      column: 5,
      path: expect.stringContaining('adressSpace'),
    });
  });

  test('exits 0 on a warning', async () => {
    const { exitCode, json } = await runJson(['validate'], within(withWarning));
    expect([exitCode, json.diagnostics.map(({ severity }) => severity)]).toEqual([0, ['warning']]);
  });

  test('with --base, refuses a disk that shrinks and accepts one that grows', async () => {
    const [small, big] = [64, 128].map((sizeGB) =>
      folderWith({ ...lab, 'db.yaml': server('orders', { sizeGB }) }),
    );

    expect((await runCli(['validate', big, '--base', small])).exitCode).toBe(0);
    expect(await runJson(['validate', small, '--base', big])).toMatchObject({
      exitCode: 1,
      json: { diagnostics: [{ severity: 'error', file: 'db.yaml', line: 12 }] },
    });
  });

  test('a missing base is an error, never an empty one', async () => {
    const { exitCode, stdout } = await runCli(['validate', '--base', 'nowhere'], within(valid));
    expect([exitCode, stdout]).toEqual([
      1,
      expect.stringContaining('In the base: There are no files at nowhere'),
    ]);
  });
});

describe('render', () => {
  test('gives each resource as ARM would get it, in dependency order', async () => {
    const { exitCode, json } = await runJson(['render'], within(valid));

    expect([exitCode, Object.keys(json)]).toEqual([0, ['resources', 'origins', 'diagnostics']]);
    expect(json.resources).toEqual([
      expect.objectContaining({ id: GROUP, dependsOn: [] }),
      {
        id: NETWORK,
        kind: 'VirtualNetwork',
        type: 'Microsoft.Network/virtualNetworks',
        apiVersion: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
        body: {
          location: 'westeurope',
          tags: { team: 'red' },
          properties: { addressSpace: { addressPrefixes: ['10.0.0.0/16'] } },
        },
        dependsOn: [GROUP],
      },
    ]);
  });

  test('says where each value came from', async () => {
    const folder = packagePath('examples', 'environments', 'prod');
    const { stdout } = await runCli(['render', folder]);
    const lineAt = (place) => {
      const [file, line] = place.split(':');
      return readFileSync(join(folder, file), 'utf8').split('\n')[line - 1].trim();
    };
    const linesBehind = (pattern) =>
      pattern
        .exec(stdout)[1]
        .match(/[\w./]+:\d+/g)
        .map(lineAt);

    expect(linesBehind(/name: Standard_D8ds_v5 # (.*)/)).toEqual(['name: Standard_D8ds_v5']);
    expect(linesBehind(/addressPrefix: 10.30.6.0\/24 # (.*)/)).toEqual([
      'addressPrefix: ${{ cidrSubnet(vars.RANGE, 8, inputs.slot) }}',
      'RANGE: 10.30.0.0/16',
      '- { name: orders, slot: 6 }',
    ]);
    expect(linesBehind(/# (.*)\nid: .*subnets\/orders\n/)).toEqual([
      'name: ${{ inputs.name }}',
      'apiVersion: trueup/v1',
      '- { name: orders, slot: 6 }',
    ]);
  });

  test('traces a child that is sent with its parent to its own lines, in JSON too', async () => {
    const { json } = await runJson(['render', packagePath('examples', 'shop')]);
    const { values } = json.origins.find(({ id }) => /managedClusters\/[^/]+$/.test(id));
    const { file, line } = values.find(({ path }) => /agentPoolProfiles\[\w+\]\.vmSize/.test(path));
    expect(readFileSync(packagePath('examples', 'shop', file), 'utf8').split('\n')[line - 1]).toContain(
      'vmSize',
    );
  });

  test('keeps warnings out of its YAML, which says what its JSON does', async () => {
    const options = within(withWarning);
    const { stdout, stderr } = await runCli(['render'], options);

    expect(stderr).toContain('warning');
    expect(parseAllDocuments(stdout).map((each) => each.toJS())).toEqual(
      (await runJson(['render'], options)).json.resources,
    );
  });

  test('takes the subscription from AZURE_SUBSCRIPTION_ID', async () => {
    const AZURE_SUBSCRIPTION_ID = '11111111-2222-3333-4444-555555555555';
    const { json } = await runJson(['render'], within(lab, { AZURE_SUBSCRIPTION_ID }));
    expect(json.resources[0].id).toBe(`/subscriptions/${AZURE_SUBSCRIPTION_ID}/resourceGroups/lab`);
  });

  test('renders nothing of a folder with an error', async () => {
    expect(await runCli(['render'], within(misspelt))).toMatchObject({ exitCode: 1, stdout: '' });
  });
});

describe.each([
  ['validate', { skipped: [] }],
  ['render', { resources: [] }],
])('%s', (command, empty) => {
  test.each([
    ['a missing folder', ['nowhere'], {}, 'missing-path'],
    ['an unknown option', ['--nonsense'], {}, 'usage'],
    ['a bad setting', [], { AZURE_SUBSCRIPTION_ID: 'Production' }, 'bad-setting'],
  ])('keeps its JSON shape for %s', async (_, args, env, code) => {
    const { exitCode, json } = await runJson([command, ...args], within(valid, env));
    expect([exitCode, json]).toEqual([1, { ...empty, diagnostics: [expect.objectContaining({ code })] }]);
  });

  test.each([
    ['a value', { 'network.yaml': network('"\\e[2J\\r\\u009b\\u202e"') }],
    ['a field and a file name', { 'net\u001b[2J.yaml': `${network()}    "\\e[2J": 1 # \u202e\n` }],
  ])('never passes control characters in %s on to the terminal', async (_, files) => {
    const { stdout, stderr } = await runCli([command], within({ ...lab, ...files }));

    expect(stdout + stderr).not.toBe('');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test.each(['Pasted-Passw0rd', '8675309123'])(
    'refuses the literal password %s without showing it',
    async (password) => {
      const { exitCode, stdout, stderr } = await runCli(
        [command],
        within({ ...lab, 'db.yaml': server('orders', { password }) }),
      );

      expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining('db.yaml:10')]);
      expect(stdout + stderr).not.toContain(password);
    },
  );
});

test('a mistyped command gets a suggestion', async () => {
  expect(await runCli(['validte'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Did you mean validate?'),
  });
});
