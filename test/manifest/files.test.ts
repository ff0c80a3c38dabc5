import { describe, expect, it } from 'vitest';
import { isManifestFile, loadDesiredState } from '../../src/manifest/index.ts';
import { LIMITS } from '../../src/manifest/limits.ts';
import { treeOf } from '../support/tree.ts';
import {
  address,
  codesOf,
  loadFiles,
  manifest,
  network,
  only,
  resourcesOf,
  SETTINGS,
  subnet,
  yaml,
} from './support.ts';

const DOCUMENTS = [
  network('net'),
  subnet('net/app'),
  manifest('RouteTable', 'rt', { tags: { owner: 'Zoë' } }),
];
const TEXT = yaml(...DOCUMENTS);
const TABLE = yaml(manifest('RouteTable', 'rt'));
const loadText = (text, options) => loadFiles({ 'a.yaml': text }, options);

describe('files as people save them', () => {
  it.each(
    Object.entries({
      'a byte order mark': `\uFEFF${TEXT}`,
      'marks in the middle': TEXT.replaceAll('apiVersion', '\uFEFFapiVersion'),
      'UTF-16': Buffer.from(`\uFEFF${TEXT}`, 'utf16le'),
      'big-endian UTF-16': Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16(),
      'UTF-16 without a mark': Buffer.from(TEXT, 'utf16le'),
      'CRLF and decorated separators': TEXT.replaceAll('---', '--- # next ').replaceAll('\n', '\r\n'),
      'CR alone': TEXT.replaceAll('\n', '\r'),
      'empty documents': `---\n---\n# nothing\n---\n${TEXT}---\n`,
      'a YAML 1.1 directive': `%YAML 1.1\n---\n${TEXT}...\n`,
      'a JSON array indented with tabs': JSON.stringify(DOCUMENTS, null, '\t'),
      'a Kubernetes list': yaml({ apiVersion: 'v1', kind: 'List', items: DOCUMENTS }),
    }),
  )('mean the same with %s', async (_name, content) => {
    expect(await resourcesOf(loadText(content))).toEqual(await resourcesOf(loadText(TEXT)));
  });

  it('resolve anchors and merge keys', async () => {
    const spec =
      'spec:\n  tags:\n    <<: [&one { a: 1, b: 1 }, { a: 2, c: 2 }]\n    b: &text mine\n    d: *text\n';
    const [table] = await resourcesOf(loadText(TABLE.replace('spec: {}\n', spec)));
    expect(table.body.tags).toEqual({ a: '1', b: 'mine', c: '2', d: 'mine' });
  });

  it.each([
    ['encoding', 'UTF-8', Buffer.from(TEXT, 'latin1')],
    ['syntax', 'tabs', TABLE.replace('  name', '\tname')],
    ['syntax', 'non-breaking', TABLE.replace('kind: ', 'kind:\u00A0')],
    ['syntax', 'merge conflict', `<<<<<<< HEAD\n${TABLE}=======\n>>>>>>> main\n`],
    ['syntax', 'Markdown', `\`\`\`yaml\n${TABLE}\`\`\`\n`],
    ['syntax', 'in quotes', TABLE.replace('{}', '{ tags: { a: ${A} } }')],
    ['syntax', 'anchor', TABLE.replace('{}', '*absent')],
    ['syntax', 'space after each colon', 'apiVersion:trueup/v1\nkind:RouteTable\n'],
    ['duplicate-key', 'a.yaml:4', TABLE.replace('  name: rt', '  name: rt\n  name: other')],
    ['duplicate-key', '---', `apiVersion: v1\nkind: ConfigMap\n${TABLE}`],
    ['near-miss', '---', TABLE.replace('spec', '---\nspec')],
  ])('name the cause of an error of %s: %s', async (code, cause, content) => {
    expect((await only(loadText(content), `error ${code}`)).message).toContain(cause);
  });
});

describe('documents that are not ours', () => {
  it('are skipped and listed', async () => {
    const foreign = {
      '.yamllint.yaml': 'extends: default',
      'empty.yaml': '# later',
      'openshift.yaml': 'apiVersion: route.openshift.io/v1\nkind: Route',
      'playbook.yml': '- hosts: all\n  tasks: []',
      'provider.yaml': 'apiVersion: azure.crossplane.io/v1beta1\nkind: ProviderConfig',
    };
    const desired = await loadFiles({
      ...foreign,
      'a.yaml': TABLE,
      '.github/ci.yml': TABLE,
      'README.md': TABLE,
    });
    expect(desired).toMatchObject({ diagnostics: [], files: ['a.yaml'] });
    expect(desired.skipped.map(({ file }) => file)).toEqual(Object.keys(foreign));
  });

  it('are only a warning when they do not parse', async () => {
    await only(loadFiles({ 'a.yaml': TABLE, 'b.yaml': 'key: [unclosed' }), 'warning syntax');
  });

  it('leave a warning when there is nothing else', async () => {
    await only(loadText('extends: default'), 'warning no-manifests');
  });
});

describe('a typo never looks like a removal', () => {
  it.each([
    ['apiVersion:', 'apiversion:'],
    ['apiVersion:', 'version:'],
    ['apiVersion: trueup/v1\n', ''],
    ['trueup/v1', 'truep/v1'],
    ['trueup/v1', 'trueup/v2'],
    ['trueup/v1', 'trueup.io/v1'],
    ['trueup/v1', 'v1'],
    ['trueup/v1', '2024-05-01'],
    ['trueup/v1', ''],
    ['trueup/v1', 'network.azure.crosplane.io/v1alpha3'],
    ['kind:', 'Kind:'],
  ])('with %j written as %j', async (right, wrong) => {
    await only(loadText(TABLE.replace(right, wrong)), 'error near-miss');
  });

  it.each([
    ['database.azure.crossplane.io/v1beta1', 'MySQLServer'],
    ['network.azure.upbound.io/v1beta2', 'Firewall'],
    ['monitor.azure.com/v1api20230403', 'Account'],
    ['infrastructure.cluster.x-k8s.io/v1beta1', 'AzureManagedControlPlane'],
    ['dbformysql.azure.upbound.io/v1beta1', 'FlexibleServer'],
  ])('with the unsupported %s %s', async (apiVersion, kind) => {
    await only(loadText(yaml({ apiVersion, kind })), 'error unsupported-kind');
  });

  it.each([
    ['syntax', 'key: [unclosed'],
    ['lost-file', ''],
    ['lost-file', 'something: else'],
  ])('with an error of %s where a file that held resources is now %j', async (code, text) => {
    await only(loadText(text, { previousFiles: ['a.yaml', 'deleted.yaml'] }), `error ${code}`);
  });

  it('with a path that does not exist', async () => {
    await only(loadFiles({ 'infra/a.yaml': TABLE }, { path: 'infr' }), 'error missing-path');
  });
});

describe('templates and patches', () => {
  it.each(['{{ .Values.name }}', '"{{ .Values.name }}"', 'rt\n{{- if .Values.x }}'])(
    'refuses the Helm template %j',
    async (name) => {
      expect((await only(loadText(TABLE.replace('rt', name)), 'error helm-template')).file).toBe('a.yaml');
    },
  );

  const kustomized = (fields, more) =>
    loadFiles({
      'base/a.yaml': TABLE,
      'prod/kustomization.yaml': yaml({ resources: ['../base'], ...fields }),
      ...more,
    });

  it.each([
    { patches: [{ target: { kind: 'RouteTable' }, patch: '- op: remove' }] },
    { patches: [{ target: { name: 'rt' }, patch: '- op: remove' }] },
    { patches: [{ patch: TABLE }] },
    { replacements: [{ targets: [{ select: { kind: 'RouteTable' } }] }] },
    { namePrefix: 'prod-' },
  ])('refuses the kustomization %j', async (fields) => {
    await only(kustomized(fields), 'error kustomize-patch');
  });

  it.each([
    { commonLabels: { app: 'shop' } },
    { commonAnnotations: { 'crossplane.io/paused': 'false' } },
    { namespace: 'shop' },
    { components: ['../web'] },
  ])('accepts the kustomization %j, which need not change anything', async (fields) => {
    const patches = [{ target: { labelSelector: 'tier=web' }, patch: '- op: remove' }];
    const more = { 'web/kustomization.yaml': yaml({ kind: 'Component', patches }) };
    expect(await kustomized(fields, more)).toMatchObject({ diagnostics: [], files: ['base/a.yaml'] });
  });

  it('does not take a patch file for a second manifest', async () => {
    await only(
      kustomized({ patchesStrategicMerge: ['patch.yaml'] }, { 'prod/patch.yaml': TABLE }),
      'error kustomize-patch',
    );
  });

  it('accepts a kustomization that changes only other things', async () => {
    expect(
      await resourcesOf(kustomized({ patches: [{ target: { kind: 'Deployment' }, path: 'x.yaml' }] })),
    ).toHaveLength(1);
  });
});

describe('the tree', () => {
  it('is read below the path and its includes, less what is excluded', async () => {
    const tree = treeOf({
      'prod/trueup.yaml': `${SETTINGS}include: [../base/, .]\nexclude: ["**/fixtures/**", old]`,
      'prod/deep/er/a.YML': TABLE,
      'prod/old/a.yaml': TABLE,
      'prod/node_modules/a.yaml': TABLE,
      'production/a.yaml': TABLE,
      'base/b.json': JSON.stringify(address('ip')),
      'base/fixtures/a.yaml': TABLE,
    });
    expect(await loadDesiredState(tree, { path: './prod/' })).toMatchObject({
      diagnostics: [],
      files: ['base/b.json', 'prod/deep/er/a.YML'],
    });
    expect(['a.yaml', 'a.yml', 'a.JSON', 'a.md'].map(isManifestFile)).toEqual([true, true, true, false]);
  });

  it.each([
    ['../other', 'outside-repository'],
    ['/etc', 'outside-repository'],
    ['a/../..', 'outside-repository'],
    ['absent', 'missing-path'],
  ])('refuses to include %s', async (folder, code) => {
    const error = await only(
      loadFiles({ 'trueup.yaml': `${SETTINGS}include: [${folder}]`, 'a.yaml': TABLE }),
      `error ${code}`,
    );
    expect(error).toMatchObject({ file: 'trueup.yaml', line: 2 });
  });

  it('refuses links to manifests and folders, and lets others be', async () => {
    const desired = await loadFiles({
      'base/a.yaml': TABLE,
      'notes.md': '',
      'b.yaml': { symlink: 'base/a.yaml' },
      folder: { symlink: 'base' },
      outside: { symlink: '/etc' },
      README: { symlink: 'notes.md' },
      vendor: { submodule: true },
    });
    expect(desired.diagnostics.map(({ file, code }) => `${file} ${code}`)).toEqual([
      'b.yaml symlink',
      'folder symlink',
      'outside symlink',
      'vendor submodule',
    ]);
  });
});

describe('limits', () => {
  it('refuses too many files, and too large a one, without reading them', async () => {
    const unread = (entries) =>
      loadDesiredState({ entries, read: () => Promise.reject(new Error('read')) }, { path: '.' });
    const files = (length, size) =>
      Array.from({ length }, (_, at) => ({ path: `${at}.yaml`, type: 'file', size }));
    await only(unread(files(LIMITS.files + 1, 1)), 'error limit');
    await only(unread(files(1, LIMITS.fileBytes + 1)), 'error limit');
    await only(unread(files(10, LIMITS.fileBytes)), 'error limit');
  });

  it('refuses a large file whose size was not known', async () => {
    await only(loadText(Buffer.alloc(LIMITS.fileBytes + 1, ' ')), 'error limit');
  });

  it.each([LIMITS.nesting + 1, 1_000_000])('refuses nesting %i deep', async (depth) => {
    await only(loadText(TABLE.replace('{}', '['.repeat(depth) + ']'.repeat(depth))), 'error limit');
  });

  it('refuses aliases that multiply or contain themselves', async () => {
    const levels = Array.from(
      { length: 20 },
      (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`,
    );
    await only(loadText(`${TABLE}a0: &a0 x\n${levels.join('\n')}`), 'error limit');
    expect(codesOf(await loadText(`${TABLE}a: &a [*a]`))).toEqual(['error syntax']);
  });
});
