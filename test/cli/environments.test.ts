import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findEnvironments } from '../../src/cli/environments/find.ts';
import { folderWith, runCli, runJson } from '../support/cli.ts';
import { manifest, nsg, server } from '../support/manifests.ts';

const defaults = { resourceGroup: 'rg', location: 'uksouth' };
const settings = (more) => stringify({ defaults, ...more });
const wall = (name, properties) => stringify(nsg(name, properties));
const environment = (ENV, up = '..', more = {}) =>
  stringify({ extends: `${up}/base/trueup.yaml`, include: [`${up}/base`], variables: { ENV }, ...more });
const including = (...include) => settings({ include });

const BASE = { 'base/trueup.yaml': settings(), 'base/wall.yaml': wall('wall-${ENV}') };
const ESTATE = {
  ...BASE,
  'dev/trueup.yaml': environment('dev'),
  'envs/eu/prod/trueup.yaml': environment('prod', '../../..'),
  'envs/eu/prod/extra.yaml': wall('extra'),
};
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`${folder}/${file}`, text]));

describe('a folder', () => {
  const [two, root] = [['dev', 'prod'], { 'trueup.yaml': settings() }];
  const both = (text) => ({ 'dev/trueup.yaml': text, 'prod/trueup.yaml': text });
  const apart = { ...both(settings()), 'dev/a.yaml': wall('a'), 'prod/a.yaml': wall('a') };
  const onRoot = stringify({ extends: '../trueup.yaml', include: ['../base'] });

  test.each([
    ['a base that they extend and include', ESTATE, ['dev', 'envs/eu/prod']],
    ['a base that they only include', { ...BASE, ...both(including('../base')) }, ['base', ...two]],
    [
      'one environment and a base',
      { 'base/a.yaml': wall('a'), 'dev/trueup.yaml': including('../base') },
      ['dev'],
    ],
    ['folders that share nothing', apart, two],
    ['shared settings at the root', { ...root, 'base/a.yaml': wall('a'), ...both(onRoot) }, two],
    [
      'shared settings on the way down',
      { ...within('eu', { ...root, 'base/a.yaml': wall('a'), ...both(onRoot) }) },
      ['eu/dev', 'eu/prod'],
    ],
    [
      'shared settings in a folder without manifests',
      { ...apart, 'common/trueup.yaml': settings(), ...both('extends: ../common/trueup.yaml') },
      two,
    ],
    [
      'one that extends another',
      {
        ...BASE,
        'dev/trueup.yaml': environment('dev'),
        'prod/trueup.yaml': environment('prod', '..', { extends: '../dev/trueup.yaml' }),
      },
      two,
    ],
    ['the same without a base', { ...apart, 'prod/trueup.yaml': 'extends: ../dev/trueup.yaml' }, two],
    ['a stray trueup.yaml in one', { ...apart, 'dev/old/trueup.yaml': settings() }, ['dev/old', ...two]],
    ['a single one', { 'sub/trueup.yaml': settings(), 'sub/a.yaml': wall('a') }, ['sub']],
    ['settings of its own that none extends', { ...root, ...ESTATE }, ['dev', 'envs/eu/prod', '.']],
    [
      'a file of the base that all exclude',
      { ...BASE, ...both(environment('a', '..', { exclude: ['wall.yaml'] })) },
      two,
    ],
    [
      'manifests that the shared settings exclude',
      {
        'trueup.yaml': settings({ exclude: ['attic'] }),
        'attic/a.yaml': wall('a'),
        'base/a.yaml': wall('a'),
        ...both(onRoot),
      },
      two,
    ],
    ['one in a dot folder', { ...apart, '.old/trueup.yaml': settings() }, two],
    [
      'one whose settings do not parse',
      { ...ESTATE, 'dev/trueup.yaml': 'include: [' },
      ['dev', 'envs/eu/prod'],
    ],
    [
      'pins that cannot be had',
      {
        ...root,
        ...both(
          stringify({ extends: '../trueup.yaml', include: [{ path: '../base', commit: 'a'.repeat(40) }] }),
        ),
      },
      two,
    ],
    [
      'a deployment at the root that another extends',
      {
        'trueup.yaml': settings({ exclude: ['dev'] }),
        'net/a.yaml': wall('a'),
        'dev/trueup.yaml': 'extends: ../trueup.yaml',
      },
      ['dev', '.'],
    ],
  ])('with %s holds environments', async (_what, files, environments) => {
    const layout = await findEnvironments(folderWith(files));
    expect(layout).toMatchObject({ environments, unread: [] });
  });

  test.each([
    ['no other trueup.yaml', { ...root, 'a.yaml': wall('a') }],
    ['settings of its own above stray ones', { ...root, ...apart }],
  ])('with %s is one deployment', async (_what, files) => {
    expect(await findEnvironments(folderWith(files))).toBeUndefined();
  });
});

describe('validate, above several environments,', () => {
  test('prints a line for each', async () => {
    expect(await runCli(['validate'], { cwd: folderWith(ESTATE) })).toMatchObject({
      exitCode: 0,
      stdout: [
        'base          Used by dev, envs/eu/prod, and not checked alone.',
        'dev           Valid: 1 resource in 1 file, 0 errors, 0 warnings.',
        'envs/eu/prod  Valid: 2 resources in 2 files, 0 errors, 0 warnings.',
        'Valid: 2 environments, 0 errors, 0 warnings.\n',
      ].join('\n'),
    });
  });

  test('fails if one alone has an error', async () => {
    const files = { ...ESTATE, 'dev/trueup.yaml': environment(undefined) };
    const { exitCode, json } = await runJson(['validate', folderWith(files)]);
    expect(exitCode).toBe(1);
    expect(json).toMatchObject({
      diagnostics: [
        { code: 'unset-variable', file: 'base/wall.yaml', message: expect.stringMatching(/in dev\.$/) },
      ],
      environments: [
        { path: 'dev', valid: false, errors: 1 },
        { path: 'envs/eu/prod', valid: true, resources: 2, errors: 0, warnings: 0 },
      ],
    });
  });

  test('tells of an error in a shared file once, by a name that opens from here', async () => {
    const files = { ...ESTATE, 'base/wall.yaml': wall('wall', { securityRulez: [] }) };
    const cwd = folderWith({ '.git/HEAD': '', ...within('infra', files) });
    const { exitCode, stdout } = await runCli(['validate', 'infra', '--annotations'], { cwd });
    expect(exitCode).toBe(1);
    expect(stdout.split('\n').filter((line) => line.includes('wall.yaml'))).toEqual([
      expect.stringMatching(/^::error file=infra\/base\/wall\.yaml,line=7,/),
      expect.stringMatching(/^infra\/base\/wall\.yaml:7:\d+ error .* This is in dev, envs\/eu\/prod\./),
    ]);
  });

  test('fails for each manifest that none reads, and for nothing else', async () => {
    const files = {
      ...ESTATE,
      'dev/trueup.yaml': environment('dev', '..', { exclude: ['draft.yaml'] }),
      'dev/draft.yaml': wall('draft'),
      'compose.yaml': 'services: {}',
      'qa/broken.yaml': 'apiVersion: trueup/v1\nkind: [',
      'qa/module.yaml': stringify(manifest('Module', 'team', { resources: [] })),
      'qa/wall.yaml': wall('qa'),
    };
    const { exitCode, json } = await runJson(['validate', folderWith(files)]);
    expect([exitCode, ...json.diagnostics.map(({ code, file }) => `${code} ${file}`)]).toEqual([
      1,
      'unchecked qa/broken.yaml',
      'unchecked qa/module.yaml',
      'unchecked qa/wall.yaml',
    ]);
  });

  const broken = wall('a', { securityRulez: [] });
  const errorsIn = async (files) => {
    const { exitCode, json } = await runJson(['validate', folderWith(files)]);
    const errors = json.diagnostics.filter(({ severity }) => severity === 'error');
    expect(exitCode).toBe(errors.length > 0 ? 1 : 0);
    return errors.map(({ code, file, message }) => `${code} ${file} ${message}`);
  };

  test.each([
    [
      'a misspelt trueup.yaml',
      { ...ESTATE, 'qa/trueup.yml': environment('qa') },
      /^near-miss qa\/trueup.yml/m,
    ],
    [
      'one that is no YAML by its name',
      { ...ESTATE, 'qa/trueup.yam': environment('qa') },
      /^near-miss qa\/trueup.yam/m,
    ],
    [
      'a deployment at the top that another extends',
      { 'trueup.yaml': settings(), 'net/a.yaml': broken, 'preview/trueup.yaml': 'extends: ../trueup.yaml' },
      /^unknown-field net\/a.yaml .* This is in the top folder\. .*include net\/a.yaml/,
    ],
    [
      'one that a deployment at the top excludes',
      {
        'trueup.yaml': settings({ exclude: ['base', 'dev'] }),
        ...BASE,
        'dev/trueup.yaml': environment(undefined),
      },
      /^unset-variable base\/wall.yaml .* This is in dev\.$/,
    ],
    [
      'one that another pins',
      {
        'staging/trueup.yaml': settings(),
        'staging/a.yaml': broken,
        'prod/trueup.yaml': including({ path: '../staging', commit: 'a'.repeat(40) }),
      },
      /^unknown-field staging\/a.yaml/m,
    ],
    [
      'the settings of one that another includes',
      { 'dev/trueup.yaml': 'policy: { aprove: [] }', 'prod/trueup.yaml': including('../dev') },
      /^unknown-field dev\/trueup.yaml/,
    ],
    [
      'one on a base, which another extends and includes',
      {
        ...BASE,
        'dev/trueup.yaml': environment(undefined),
        'prod/trueup.yaml': environment('prod', '..', {
          extends: '../dev/trueup.yaml',
          include: ['../base', '../dev'],
        }),
      },
      /^unset-variable .* This is in dev\./,
    ],
  ])('fails for %s', async (_what, files, error) => {
    expect((await errorsIn(files)).join('\n')).toMatch(error);
  });

  test('gives two ways out for a base that is only included and fails alone', async () => {
    const dev = { 'dev/trueup.yaml': settings({ include: ['../base'], variables: { ENV: 'dev' } }) };
    expect(await errorsIn({ ...BASE, ...dev })).toEqual([
      expect.stringMatching(/in base\. .*name its trueup.yaml under extends, or remove that file\.$/),
    ]);
    expect(await errorsIn({ ...BASE, 'dev/trueup.yaml': environment('dev') })).toEqual([]);
    expect(await errorsIn({ 'base/wall.yaml': BASE['base/wall.yaml'], ...dev })).toEqual([]);
  });

  test('says how to have folders with stray settings read as one deployment, as render reads them', async () => {
    const placed = (name, more) =>
      stringify({
        ...nsg(name),
        metadata: { name, resourceGroup: 'rg' },
        spec: { location: 'uksouth' },
        ...more,
      });
    const files = {
      'net/trueup.yaml': settings(),
      'net/a.yaml': placed('a'),
      'app/trueup.yaml': settings(),
      'app/b.yaml': placed('b', { dependsOn: ['NetworkSecurityGroup/a'] }),
    };
    expect(await errorsIn(files)).toEqual([expect.stringMatching(/put a trueup.yaml at the top\.$/)]);
    expect(await errorsIn({ ...files, 'trueup.yaml': '' })).toEqual([]);
    expect(await runCli(['render', folderWith(files)])).toMatchObject({ exitCode: 0 });
  });

  test('reads a pin, and says so if nothing reads the base as it is now', async () => {
    const folder = folderWith(BASE);
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd: folder,
        env: { PATH: process.env.PATH },
        stdio: 'pipe',
      });
    for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Start']]) git(...args);
    const include = [{ path: '../base', commit: String(git('rev-parse', 'HEAD')).trim() }];
    const write = (file, text) => {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), text);
    };
    write('prod/trueup.yaml', environment('prod', '..', { include }));
    write('base/wall.yaml', wall('wall', { securityRulez: [] }));

    expect((await runJson(['validate', folder])).json).toMatchObject({
      diagnostics: [{ code: 'unchecked', file: 'base/wall.yaml', message: expect.stringContaining('pin') }],
      environments: [{ path: 'prod', valid: true, resources: 1 }],
    });
    write('dev/trueup.yaml', environment('dev'));
    expect((await runJson(['validate', folder])).json).toMatchObject({
      diagnostics: [{ code: 'unknown-field' }],
      environments: [
        { path: 'dev', valid: false },
        { path: 'prod', valid: true },
      ],
    });
  });

  test('compares each with the same path of the base, and tells which are new or gone', async () => {
    const database = (storageSizeGB) => stringify(server('orders', { storage: { storageSizeGB } }));
    const before = { ...ESTATE, 'dev/db.yaml': database(64), 'old/trueup.yaml': environment('old') };
    const after = { ...ESTATE, 'dev/db.yaml': database(32), 'new/trueup.yaml': environment('new') };
    const { exitCode, stdout } = await runCli(['validate', '--base', folderWith(before)], {
      cwd: folderWith(after),
    });
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/^dev\/db\.yaml:\d+:\d+ error .*only grows.* This is in dev\./);
    expect(stdout).toMatch(/^warning old is an environment in the base and not here/m);
    expect(stdout).toMatch(/^new +Valid: .* It is not in the base\.$/m);
  });

  test('builds each Kustomize overlay, and knows its base and its patches for read', async () => {
    const overlay = (ENV) => ({
      [`overlays/${ENV}/trueup.yaml`]: settings({
        extends: '../../base/trueup.yaml',
        kustomize: true,
        variables: { ENV },
      }),
      [`overlays/${ENV}/kustomization.yaml`]: 'resources: [../../base]\npatches: [{ path: patch.yaml }]',
      [`overlays/${ENV}/patch.yaml`]: wall('wall-${ENV}', { tags: { a: ENV } }),
    });
    const files = {
      ...BASE,
      'base/trueup.yaml': settings({ kustomize: true }),
      'base/kustomization.yaml': 'resources: [wall.yaml]',
      'base/unlisted.yaml': wall('unlisted'),
      ...overlay('dev'),
      ...overlay('prod'),
    };
    expect((await runJson(['validate', folderWith(files)])).json).toMatchObject({
      diagnostics: [{ code: 'unchecked', file: 'base/unlisted.yaml' }],
      environments: [
        { path: 'overlays/dev', valid: true, resources: 1 },
        { path: 'overlays/prod', valid: true, resources: 1 },
      ],
    });
  });

  test('refuses a base that is not there', async () => {
    const { exitCode, json } = await runJson(['validate', '--base', 'nowhere'], { cwd: folderWith(ESTATE) });
    expect([exitCode, json.diagnostics]).toMatchObject([1, [{ code: 'usage' }]]);
  });
});

test.each(['render', 'plan', 'sandbox'])('%s says which folders to name', async (command) => {
  const options = {
    cwd: folderWith(within('infra', ESTATE)),
    env: { TRUEUP_ARM_ENDPOINT: 'http://127.0.0.1:9' },
  };
  const { exitCode, json } = await runJson([command, 'infra'], options);
  expect([exitCode, json.diagnostics]).toMatchObject([
    1,
    [{ code: 'usage', message: expect.stringContaining('infra/dev, infra/envs/eu/prod.') }],
  ]);
});

test('the schema for such a folder has the types of every environment', async () => {
  const bus = stringify(manifest('Microsoft.ServiceBus/namespaces', 'bus-of-${ENV}'));
  const { json } = await runJson([
    'schema',
    '--for',
    folderWith({ ...ESTATE, 'envs/eu/prod/bus.yaml': bus }),
  ]);
  expect(Object.keys(json.definitions)).toContain('Microsoft.ServiceBus.namespaces');
});
