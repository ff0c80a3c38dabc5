import { describe, expect, it } from 'vitest';
import { yaml } from '../manifest/support.ts';
import { generatedCase } from './kustomize-cases.ts';
import { ourBuild, theirBuild } from './kustomize-runner.ts';

const head = (name, kind = 'RouteTable', metadata = {}) => ({
  apiVersion: 'trueup/v1',
  kind,
  metadata: { name, ...metadata },
});
const core = (kind, name, rest) => ({ apiVersion: 'v1', kind, metadata: { name }, ...rest });
const SPEC = {
  text: 'a',
  version: '1.29',
  none: null,
  map: { a: 1, b: 2 },
  list: [{ name: 'x', size: 1 }, { name: 'y' }],
};
const WEB = {
  ...head('web', 'RouteTable', { labels: { tier: 'web', rank: '3' }, annotations: { team: 'a' } }),
  spec: SPEC,
};
const DB = { ...head('db', 'Subnet', { namespace: 'data' }), spec: SPEC };

/** `top` over a base with two documents. A value that is not text is written as YAML. */
const tree = (top, more = {}) =>
  Object.fromEntries(
    Object.entries({
      'base/kustomization.yaml': { resources: ['all.yaml'] },
      'base/all.yaml': yaml(WEB, DB),
      'top/kustomization.yaml': { resources: ['../base'], ...top },
      ...more,
    }).map(([path, content]) => [path, typeof content === 'string' ? content : yaml(content)]),
  );
const listing = (...documents) => tree({ resources: ['a.yaml'] }, { 'top/a.yaml': yaml(...documents) });
const merging = (fields, entry) =>
  tree({ patches: [{ patch: yaml({ ...head('web'), ...fields }), ...entry }] });
const operating = (...operations) =>
  tree({ patches: [{ target: { name: 'web' }, patch: yaml(operations) }] });
const MARK = yaml([{ op: 'add', path: '/spec/marked', value: true }]);
const targeting = (target, more) => tree({ patches: [{ target, patch: MARK }] }, more);
const patchOf = (name, metadata) => yaml({ ...head(name, 'RouteTable', metadata), spec: { text: name } });
const component = (fields) => ({ 'extra/kustomization.yaml': { kind: 'Component', ...fields } });
/** The names are web, then a-web, then b-a-web. */
const RENAMED = {
  'base/kustomization.yaml': { resources: ['../inner'], namePrefix: 'b-' },
  'inner/kustomization.yaml': { resources: ['all.yaml'], namePrefix: 'a-', namespace: 'moved' },
  'inner/all.yaml': yaml(WEB, DB),
};
const cases = (what, values, make) =>
  values.map((value) => [`${what} ${JSON.stringify(value)}`, make(value)]);

describe('a build gives the documents that Kustomize gives', () => {
  it.each([
    ...cases(
      'merging',
      [
        { spec: { text: 'b', map: { a: null, c: 3 }, none: { a: 1 }, absent: null } },
        { spec: { version: 1.3, list: [{ name: 'x', other: 2 }] } },
        { spec: { list: [{ name: 'x', $patch: 'delete' }, { $patch: 'replace' }] } },
        { spec: { list: null, map: { $patch: 'delete' } } },
        { spec: { map: { $patch: 'replace', c: 3, d: null } } },
        { spec: { fresh: { a: null, b: { $patch: 'delete' }, c: [{ a: null }] }, list: [] } },
        { spec: { text: '${VAR}', other: '${{ vars.a + 1 }}' } },
        { $patch: 'delete' },
        { $patch: 'replace', spec: { text: 'b' } },
        {
          metadata: {
            name: 'web',
            namespace: 'default',
            labels: { tier: null },
            annotations: { team: null },
          },
        },
        { metadata: { name: 'web', labels: null, annotations: { count: 3 } } },
      ],
      merging,
    ),
    ...cases(
      'a merge with the options',
      [{}, { allowNameChange: true }, { allowKindChange: true }],
      (options) =>
        merging(
          { ...head('other', 'Subnet', { namespace: 'x', labels: { n: 1 } }), apiVersion: 'a/v2' },
          { target: { name: 'web' }, options },
        ),
    ),
    ...cases(
      'the operation',
      [
        ...['/spec/list/-', '/spec/list/0', '/spec/list/2', '/spec/list/-1', '/spec/a~1b~0c'].map((path) => ({
          op: 'add',
          path,
          value: { a: null },
        })),
        ...['/spec/absent', '/spec/list/-2', '/metadata/name'].map((path) => ({
          op: 'replace',
          path,
          value: 'b',
        })),
        { op: 'replace', path: '', value: head('whole') },
        ...['/spec/none', '/spec/list/1', '/metadata/annotations'].map((path) => ({ op: 'remove', path })),
        { op: 'move', from: '/spec/list/0', path: '/spec/list/1' },
        { op: 'copy', from: '/spec', path: '/spec/map/all' },
        { op: 'copy', from: '/spec/absent', path: '/spec/text' },
        { op: 'test', path: '/spec/map', value: { b: 2, a: 1 } },
      ],
      operating,
    ),
    ...cases(
      'the target',
      [
        {},
        { group: 'true.*', version: 'v1', kind: 'Route.*|Other' },
        { kind: 'Route' },
        { name: 'w.b' },
        { namespace: 'default' },
        { namespace: 'd.ta' },
        ...[
          'tier=web',
          'tier!=web',
          '!tier',
          'tier in (a, web),rank',
          'tier notin (web)',
          'rank>2',
          'rank<3',
          'tier=',
        ].map((labelSelector) => ({ labelSelector })),
        { annotationSelector: 'team==a' },
      ],
      targeting,
    ),
    ...cases('a target of the renamed', ['web', 'a-web', 'b-a-web'], (name) => targeting({ name }, RENAMED)),
    ...cases(
      'a patch for the renamed',
      [['web'], ['a-web', { namespace: 'moved' }], ['b-a-web', { namespace: 'moved' }]],
      (id) => tree({ patches: [{ patch: patchOf(...id) }] }, RENAMED),
    ),
    [
      'every setting at once',
      tree(
        {
          patchesJson6902: [{ target: { name: 'p-web-s', labelSelector: 'a=common' }, path: 'ops.json' }],
          commonAnnotations: { team: 'b' },
          commonLabels: { a: 'common' },
          labels: [{ pairs: { a: 'first', b: 'b' }, includeTemplates: true }],
          NameSuffix: '-s',
          namePrefix: 'p-',
          namespace: 'prod',
          patches: [{ path: 'patch.yaml' }],
          patchesStrategicMerge: [yaml({ ...head('web'), spec: { text: 'early', more: 1 } })],
          components: ['../extra'],
        },
        {
          'top/ops.json': '[{"op": "remove", "path": "/spec/list"}]',
          'top/patch.yaml': yaml({ ...head('web'), spec: { text: 'late' } }, { ...DB, spec: { map: null } }),
          ...component({ resources: ['a.yaml'], namePrefix: 'c-' }),
          'extra/a.yaml': head('added'),
        },
      ),
    ],
    [
      'companions, and references to them',
      tree(
        { resources: ['a.yaml'], namePrefix: 'p-', namespace: 'prod' },
        {
          'top/a.yaml': yaml(
            core('Namespace', 'shop'),
            core('Secret', 'credential', { stringData: { a: 'b' } }),
            core('ConfigMap', 'ids', { data: { a: 'b' } }),
            { apiVersion: 'azure.upbound.io/v1beta1', kind: 'ProviderConfig', metadata: { name: 'main' } },
            { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'role' } },
            {
              ...head('a', 'Subnet', { parent: 'net' }),
              spec: {
                ref: 'RouteTable/web',
                configMapRef: { name: 'ids' },
                providerConfigRef: { name: 'main' },
              },
            },
            head('net', 'VirtualNetwork'),
            WEB,
          ),
        },
      ),
    ],
    [
      'one base under two prefixes',
      tree(
        { resources: ['../a', '../b'], patches: [{ patch: patchOf('a-web') }] },
        Object.fromEntries(
          ['a', 'b'].map((name) => [`${name}/Kustomization`, { bases: ['../base'], namePrefix: `${name}-` }]),
        ),
      ),
    ],
    ['a List and empty documents', listing({}, { apiVersion: 'v1', kind: 'List', items: [WEB, DB] }, null)],
    [
      'one name in two namespaces',
      listing(head('a', 'Subnet', { namespace: 'x' }), head('a', 'Subnet', { namespace: 'y' })),
    ],
    ...cases(
      'numbers over quotes, after the operations',
      [[], [{ op: 'remove', path: '/spec/c' }]],
      (operations) =>
        tree(
          {
            patches: [
              ...operations.map((each) => ({ target: {}, patch: yaml([each]) })),
              { patch: yaml({ ...head('web'), spec: { a: 2, b: 2 } }) },
            ],
          },
          { 'base/all.yaml': JSON.stringify({ ...head('web'), spec: { a: 'text', b: '1', c: 1 } }) },
        ),
    ),
    ['no resources', tree({ resources: [] })],
    [
      'settings that reach nothing of ours',
      tree({ images: [{ name: 'app', newTag: 'v2' }], sortOptions: { order: 'fifo' } }),
    ],
  ])('for %s', async (_name, files) => {
    const theirs = theirBuild(files);
    expect(theirs.error).toBeUndefined();
    expect(await ourBuild(files)).toEqual(theirs);
  });
});

describe('a build fails where Kustomize fails', () => {
  it.each([
    ...cases(
      'merging',
      [
        { map: 1 },
        { text: { a: 1 } },
        { list: { $patch: 'delete' } },
        { map: [] },
        { map: { $patch: 'drop' } },
      ],
      (spec) => merging({ spec }),
    ),
    ...cases(
      'a patch for',
      [head('absent'), head('db', 'Subnet'), { apiVersion: 'trueup/v2' }, { metadata: {} }],
      merging,
    ),
    ...cases(
      'the operation',
      [
        { op: 'add', path: '/spec/absent/a', value: 1 },
        { op: 'add', path: '/spec/none/a', value: 1 },
        { op: 'add', path: '/spec/list/3', value: 1 },
        { op: 'add', path: '/spec/list/x', value: 1 },
        { op: 'add', path: 'spec', value: 1 },
        { op: 'replace', path: '/spec/list/2', value: 1 },
        { op: 'remove', path: '/spec/absent' },
        { op: 'remove', path: '/metadata/name' },
        { op: 'move', from: '/spec/absent', path: '/spec/a' },
        { op: 'test', path: '/spec/map/a', value: '1' },
        { op: 'merge', path: '/spec' },
      ],
      operating,
    ),
    ...cases(
      'the target',
      [
        { name: '*' },
        { name: '(?!a).*' },
        { labelSelector: 'a b' },
        { labelSelector: 'a=b,' },
        { names: 'a' },
      ],
      targeting,
    ),
    ...cases(
      'the kustomization',
      [
        { resource: [] },
        { resources: null },
        { resources: '../base' },
        { resources: ['absent.yaml'] },
        { resources: ['../base/all.yaml'] },
        { resources: ['../base', '../base'] },
        { resources: ['.'] },
        { components: ['../base'] },
        { apiVersion: 'kustomize.config.k8s.io/v1' },
        { kind: 'Other' },
        { namePrefix: 1 },
        { commonLabels: { a: true } },
        { patches: ['patch.yaml'] },
        { patches: [{ patch: MARK }] },
        { patches: [{ target: {} }] },
        { patches: [{ path: '../base/all.yaml' }] },
        { patches: [{ path: 'kustomization.yaml', patch: MARK, target: {} }] },
        { patches: [{ target: {}, patch: '[{op: remove, path: /spec}]' }] },
        { patches: [{ target: {}, patch: yaml(WEB, DB) }] },
        { patchesJson6902: [{ target: { kind: 'Subnet' }, patch: MARK }] },
        { patchesJson6902: [{ target: { name: 'web' }, patch: yaml(WEB) }] },
        { patchesStrategicMerge: [MARK] },
      ],
      tree,
    ),
    ['a component among the resources', tree({ resources: ['../extra'] }, component({ resources: [] }))],
    ['two kustomizations in a folder', tree({}, { 'base/Kustomization': { resources: [] } })],
    ['a folder with no kustomization', tree({ resources: ['sub'] }, { 'top/sub/a.yaml': WEB })],
    [
      'a base above its overlay',
      tree({ resources: ['..'] }, { 'kustomization.yaml': { resources: ['base'] } }),
    ],
    ['a cycle', tree({}, { 'base/kustomization.yaml': { resources: ['../top'] } })],
    [
      'one name under two parents',
      listing(head('a', 'Subnet', { parent: 'x' }), head('a', 'Subnet', { parent: 'y' })),
    ],
    [
      'a namespace that joins two',
      tree({ resources: ['../base', 'a.yaml'], namespace: 'x' }, { 'top/a.yaml': head('db', 'Subnet') }),
    ],
    [
      'a rename that joins two',
      tree(
        {
          resources: ['../base', 'a.yaml'],
          patches: [
            { target: { name: 'a' }, patch: yaml([{ op: 'replace', path: '/metadata/name', value: 'web' }]) },
          ],
        },
        { 'top/a.yaml': head('a') },
      ),
    ],
    [
      'a patch that fits two',
      tree(
        { resources: ['../base', 'a.yaml'], patches: [{ patch: patchOf('web') }] },
        { ...RENAMED, 'top/a.yaml': WEB },
      ),
    ],
    ['a document with no name', listing({ apiVersion: 'v1', kind: 'ConfigMap' })],
    ['a name that is a reference', listing(head({ ref: 'A/b', field: 'c' }))],
    ['a bare list', listing([WEB])],
  ])('on %s', async (_name, files) => {
    expect(theirBuild(files)).toHaveProperty('error');
    expect(await ourBuild(files)).toHaveProperty('error');
  });
});

describe('what is not run is refused where Kustomize would change a manifest', () => {
  const app = {
    ...head('app', 'Microsoft.App/containerApps@2024-03-01'),
    spec: { template: { containers: [{ image: 'shop:1' }] } },
  };
  const model = {
    apiVersion: 'cognitiveservices.azure.com/v1api20250601',
    kind: 'Deployment',
    metadata: { name: 'model' },
  };
  const note = head('note', 'Subnet', { annotations: { a: '$(NAME)' } });
  const source = { kind: 'RouteTable', name: 'web', apiVersion: 'trueup/v1' };
  const files = {
    'top/a.yaml': yaml(app, model, note),
    'top/names.yaml': { namePrefix: [{ kind: 'Subnet', path: 'spec/text' }] },
    'top/prefix.yaml': {
      apiVersion: 'builtin',
      kind: 'PrefixTransformer',
      metadata: { name: 'a' },
      prefix: 'x',
      fieldSpecs: [{ path: 'metadata/name' }],
    },
  };
  const common = { resources: ['../base', 'a.yaml'], namePrefix: 'p-' };

  it.each([
    [{ images: [{ name: 'shop', newTag: 'v2' }] }],
    [{ replicas: [{ name: 'model', count: 2 }] }],
    [
      {
        replacements: [
          {
            source: { kind: 'RouteTable' },
            targets: [{ select: { name: 'db' }, fieldPaths: ['spec.text'] }],
          },
        ],
      },
    ],
    [{ vars: [{ name: 'NAME', objref: source }] }],
    [{ configurations: ['names.yaml'] }],
    [{ transformers: ['prefix.yaml'] }],
    [{ buildMetadata: ['originAnnotations'] }],
    [
      { labels: [{ pairs: { a: 'b' }, fields: [{ path: 'spec/tags', create: true }] }] },
      { labels: [{ pairs: { a: 'b' } }] },
    ],
    [{ commonLabels: { a: 'b' } }, { labels: [{ pairs: { a: 'b' } }] }],
    [
      {
        patches: [
          { patch: patchOf('web', { annotations: { 'config.kubernetes.io/local-config': 'true' } }) },
        ],
      },
      { patches: [{ patch: patchOf('web') }] },
    ],
    [
      { patches: [{ target: { name: 'web' }, patch: patchOf('web', { labels: { tier: null } }) }] },
      { patches: [{ patch: patchOf('web', { labels: { tier: null } }) }] },
    ],
  ])('by %j', async (setting, without = {}) => {
    const [changed, plain] = [setting, without].map((each) => tree({ ...common, ...each }, files));
    const { documents } = theirBuild(changed);
    expect(documents).toBeDefined();
    expect(documents).not.toEqual(theirBuild(plain).documents);
    expect(await ourBuild(plain)).toEqual(theirBuild(plain));
    expect((await ourBuild(changed)).codes).toEqual(['kustomize-unsupported']);
  });
});

it(
  'generated builds give the same documents as in Kustomize, or fail in both',
  { timeout: 600_000 },
  async () => {
    const counts = { built: 0, failed: 0 };
    for (let seed = 1; seed <= 300; seed++) {
      const files = generatedCase(seed);
      const [theirs, ours] = [theirBuild(files), await ourBuild(files)];
      expect(ours.documents, `seed ${seed}: ${theirs.error ?? ours.error ?? ''}`).toEqual(theirs.documents);
      counts[theirs.error ? 'failed' : 'built']++;
    }
    expect(counts.built).toBeGreaterThan(150);
    expect(counts.failed).toBeGreaterThan(40);
  },
);
