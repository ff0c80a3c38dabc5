import { describe, expect, test } from 'vitest';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { treeOf } from '../support/tree.ts';
import { codesOf, manifest, only, resourcesOf, SETTINGS, yaml } from './support.ts';

const EXTENDS = 'extends: ../base/trueup.yaml\n';
const table = (name, spec) => yaml(manifest('RouteTable', name, spec));
const loadProd = (own, base, files = {}) =>
  loadDesiredState(
    treeOf({ 'prod/trueup.yaml': own, 'base/trueup.yaml': base, 'prod/a.yaml': table('a'), ...files }),
    { path: 'prod' },
  );

describe('extends', () => {
  test('a key that is left blank keeps what the base says', async () => {
    const files = {
      'base/trueup.yaml': 'policy: { maxDeletes: 1 }',
      'prod/trueup.yaml': `${EXTENDS}policy:\n`,
    };
    expect((await loadDesiredState(treeOf(files), { path: 'prod' })).policy.maxDeletes).toBe(1);
  });

  test('defaults and policy lie under ours: mappings merge, lists are replaced and null removes', async () => {
    const loading = loadProd(
      `${EXTENDS}defaults: { location: uksouth, tags: { TEAM: ours, gone: null } }
policy: { approve: [destructive], maxDeletes: null, windows: [{ cron: '0 3 * * *', duration: 1h }] }`,
      `defaults: { resourceGroup: shop, location: westeurope, tags: { team: base, gone: x, kept: y } }
policy:
  { drift: report, maxDeletes: 1, approve: [disruptive], windows: [{ cron: '0 1 * * *', duration: 1h }] }`,
    );
    const [{ id, body }] = await resourcesOf(loading);
    expect(id).toContain('/resourceGroups/shop/');
    expect([body.location, body.tags]).toEqual(['uksouth', { team: 'ours', kept: 'y' }]);
    expect((await loading).policy).toMatchObject({
      drift: 'report',
      maxDeletes: 10,
      approve: ['destructive'],
      windows: [{ cron: '0 3 * * *' }],
    });
  });

  test("a base's value follows a variable that we override, through a chain of relative paths", async () => {
    const [{ id, body }] = await resourcesOf(
      loadProd(`${EXTENDS}variables: { ENV: prod }`, 'extends: org/common.yml\nvariables: { ENV: base }', {
        'base/org/common.yml':
          "variables: { ENV: none, GROUP: 'shop-${ENV}' }\ndefaults: { resourceGroup: '${GROUP}', location: uksouth }",
      }),
    );
    expect([id.split('/')[4], body.location]).toEqual(['shop-prod', 'uksouth']);
  });

  test('extends and include see the variables of their own file, and no others', async () => {
    const base = `${SETTINGS}variables: { THEIRS: more }`;
    const files = { 'more/b.yaml': table('b') };
    const own = "variables: { B: base, M: more }\nextends: '../${B}/trueup.yaml'\ninclude: ['../${M}']";
    expect(await resourcesOf(loadProd(own, base, files))).toHaveLength(2);
    const error = await only(
      loadProd(`${EXTENDS}include: ['../\${THEIRS}']`, base, files),
      'error unset-variable',
    );
    expect(error).toMatchObject({ line: 2, message: expect.stringContaining('variables of their own file') });
  });

  test.each([
    ['a missing file', 'nowhere.yaml', 'missing-path'],
    ['a folder', '../prod', 'missing-path'],
    ['a cycle', '../prod/trueup.yaml', 'cycle'],
    ['itself', './trueup.yaml', 'cycle'],
    ['a link', 'link.yaml', 'symlink'],
    ['a file behind a link', '../linked/trueup.yaml', 'symlink'],
    ['a file in a submodule', '../vendor/trueup.yaml', 'submodule'],
    ['a file above the repository', '../../trueup.yaml', 'outside-repository'],
    ['an absolute path', '/base/trueup.yaml', 'outside-repository'],
    ['a list', '[a.yaml]', 'wrong-type'],
  ])('to extend %s is one error, at that line', async (_, path, code) => {
    const loading = loadProd(`${EXTENDS}defaults: { location: '\${WHERE}' }`, `# base\nextends: ${path}`, {
      'base/link.yaml': { symlink: 'trueup.yaml' },
      linked: { symlink: 'base' },
      vendor: { submodule: true },
    });
    expect(await only(loading, `error ${code}`)).toMatchObject({ file: 'base/trueup.yaml', line: 2 });
  });

  test('a mistake in the base is told at its own line', async () => {
    const error = await only(loadProd(EXTENDS, `${SETTINGS}polcy: {}`), 'error unknown-field');
    expect(error).toMatchObject({ file: 'base/trueup.yaml', line: 2 });
  });

  test('an extended file in a folder that is read is neither warned of nor skipped', async () => {
    const loading = loadProd(`${EXTENDS}include: [../base]`, 'extends: common.yaml', {
      'base/common.yaml': SETTINGS,
    });
    expect(await loading).toMatchObject({ diagnostics: [], skipped: [] });
    await only(loadProd(`${SETTINGS}include: [../base]`, SETTINGS), 'warning no-effect');
  });

  test('the policy is located in the file that decides the field', async () => {
    const { locate } = await loadProd(
      `${EXTENDS}policy: { drift: report }`,
      `${SETTINGS}\npolicy: { maxDeletes: 50 }`,
    );
    expect(locate('trueup.yaml', ['policy', 'maxDeletes'])).toMatchObject({
      file: 'base/trueup.yaml',
      line: 3,
    });
    expect(locate('trueup.yaml', ['policy', 'drift'])).toMatchObject({ file: 'prod/trueup.yaml', line: 2 });
  });
});

describe('what is not inherited', () => {
  const files = { 'base/b.yaml': table('b'), 'base/old/c.yaml': table('c'), 'more/d.yaml': table('d') };
  const SHARED = 'include: [../base]\n';

  test.each([
    ['include: [../more]', SHARED, 'more is not read'],
    ['include: [../more]', '', 'more is not read'],
    [`include: [{ path: ../more, commit: ${'a'.repeat(40)} }]`, 'include: [../more]', 'without its pin'],
    ['exclude: [old]', SHARED, 'base/old/c.yaml is read. List "old"'],
    ['removed: { RouteTable/x: forget }', SHARED, 'RouteTable/x'],
    ['kustomize: true', SHARED, 'plain files'],
  ])("a base's `%s` is told where it matters", async (base, own, words) => {
    const warning = await only(loadProd(EXTENDS + own, SETTINGS + base, files), 'warning not-inherited');
    expect(warning).toMatchObject({ file: 'prod/trueup.yaml', line: 1 });
    expect(warning.message).toContain('base/trueup.yaml:2');
    expect(warning.message).toContain(words);
  });

  test.each([
    ['include: [../more]', 'include: [../base, ../more]'],
    ['include: [../more]', 'include: [../base/old]'],
    ['exclude: [old]', `${SHARED}exclude: [old]`],
    ['exclude: [old]', 'include: [../base, ../base/old]'],
    ['exclude: [old, a.yaml]', ''],
    ['exclude: [nothing]', SHARED],
    ['removed: { RouteTable/x: forget }', `${SHARED}removed: { routetable/x: delete }`],
    ['removed: { RouteTable/x: forget }\nkustomize: true', ''],
  ])("a base's `%s` needs no word beside `%s`", async (base, own) => {
    expect(codesOf(await loadProd(EXTENDS + own, SETTINGS + base, files))).toEqual([]);
  });
});
