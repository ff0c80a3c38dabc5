import { describe, expect, it } from 'vitest';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { pathsOfKustomization } from '../../src/manifest/kustomize/index.ts';
import { NO_SETTINGS } from '../../src/manifest/settings.ts';
import { treeOf } from '../support/tree.ts';
import {
  codesOf,
  manifest,
  named,
  network,
  only,
  resourcesOf,
  server,
  SETTINGS,
  subnet,
  yaml,
} from './support.ts';

const table = (name, tags = { a: 'base' }, rest = {}) => manifest('RouteTable', name, { tags }, rest);
const ON = `${SETTINGS}kustomize: true\n`;
const namesOf = async (loading) => (await resourcesOf(loading)).map(({ id }) => id.split('/').at(-1)).sort();

/** `prod` over a base with one table. */
function built(kustomization, more = {}, options = {}) {
  const files = {
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/a.yaml': yaml(table('a')),
    'prod/trueup.yaml': ON,
    'prod/kustomization.yaml':
      typeof kustomization === 'string' ? kustomization : yaml({ resources: ['../base'], ...kustomization }),
    ...more,
  };
  const present = Object.entries(files).filter(([, content]) => content !== undefined);
  return loadDesiredState(treeOf(Object.fromEntries(present)), { path: 'prod', ...options });
}
const over = (documents, kustomization = {}, more = {}) =>
  built(kustomization, { 'base/a.yaml': yaml(...documents), ...more });

describe('a value', () => {
  const PATCHED = `resources: [../base]
namePrefix: prod-
patches:
  - path: patch.yaml
  - patch: |
      apiVersion: trueup/v1
      kind: RouteTable
      metadata: { name: a }

      spec:
        tags:
          inline: 1.30
  - target: { kind: RouteTable }
    patch: |-
      - op: add
        path: /spec/tags/operation
        value: \${TEAM}
`;
  const more = {
    'prod/patch.yaml': yaml(table('a', { file: 'x' })),
    'prod/trueup.yaml': `${ON}variables: { TEAM: shop }`,
  };

  it('keeps its text, and has its variables replaced after the build', async () => {
    const [{ body }] = await resourcesOf(built(PATCHED, more));
    expect(body.tags).toEqual({ a: 'base', file: 'x', inline: '1.30', operation: 'shop' });
  });

  it.each([
    [[], 'base/a.yaml', 4, 3],
    [['tags', 'a'], 'base/a.yaml', 7, 5],
    [['tags', 'file'], 'prod/patch.yaml', 7, 5],
    [['tags', 'inline'], 'prod/kustomization.yaml', 12, 11],
    [['tags', 'operation'], 'prod/kustomization.yaml', 17, 9],
  ])('at %j is traced to %s:%i', async (path, file, line, column) => {
    const { locate, resources, files } = await built(PATCHED, more);
    expect(locate(resources[0].id, path)).toMatchObject({ file, line, column });
    expect(files).toEqual(['base/a.yaml']);
  });

  it('that is wrong is reported in its patch, under the name of its field', async () => {
    const loading = built(PATCHED.replace('/spec/tags/operation', '/spec/locaton'), more);
    expect(await only(loading, 'error unknown-field')).toMatchObject({ line: 17, path: 'spec.locaton' });
  });

  it('that is secret is not shown from a patch', async () => {
    const patch = yaml([
      { op: 'replace', path: '/spec/properties/administratorLoginPassword', value: 'hunter2' },
    ]);
    const found = await only(
      over([server('orders')], { patches: [{ target: {}, patch }] }),
      'error literal-secret',
    );
    expect(JSON.stringify(found)).not.toContain('hunter2');
  });
});

describe('a built document', () => {
  it('is checked for near misses like any other', async () => {
    const patch = yaml([{ op: 'replace', path: '/apiVersion', value: 'truep/v1' }]);
    const found = await only(built({ patches: [{ target: {}, patch }] }), 'error near-miss');
    expect(found.file).toBe('prod/kustomization.yaml');
  });

  it('of our own kinds takes a namespace, labels and annotations', async () => {
    expect(
      await namesOf(built({ namespace: 'a', commonLabels: { a: 'b' }, commonAnnotations: { a: 'b' } })),
    ).toEqual(['a']);
  });

  it('may be a module, a loop or a Patch with no name, which are expanded afterwards', async () => {
    const documents = [
      manifest('Module', 'tables', { resources: [table('a')] }),
      manifest('ModuleInstance', 'first', { module: 'tables' }),
      table('${{ each.value }}', {}, { forEach: ['b'] }),
      ...['a', 'c'].map((name) => ({
        apiVersion: 'trueup/v1',
        kind: 'Patch',
        target: `RouteTable/${name}`,
        spec: { tags: { a: name } },
      })),
    ];
    const patches = [
      { target: { kind: 'RouteTable' }, patch: yaml([{ op: 'add', path: '/forEach/-', value: 'c' }]) },
    ];
    const resources = await resourcesOf(
      over(documents, { namespace: 'prod', commonLabels: { a: 'b' }, patches }),
    );
    expect(['a', 'b', 'c'].map((name) => named(resources, name).body.tags?.a)).toEqual(['a', undefined, 'c']);
  });

  it('is made once for each use of its base', async () => {
    const overlays = ['x', 'y'].map((name) => [
      `${name}/kustomization.yaml`,
      `resources: [../base]\nnamePrefix: "${name}"`,
    ]);
    expect(await namesOf(built({ resources: ['../x', '../y'] }, Object.fromEntries(overlays)))).toEqual([
      'xa',
      'ya',
    ]);
  });

  it('needs a namespace to share its name with one under another parent', async () => {
    const subnets = (metadataOf) =>
      ['x', 'y'].map((parent) => subnet(`${parent}/web`, {}, { metadata: metadataOf(parent) }));
    const { message } = await only(over(subnets(() => ({}))), 'error duplicate-resource');
    expect(message).toMatch(/base\/a.yaml:4.*own metadata.namespace/);
    expect(await namesOf(over(subnets((namespace) => ({ namespace }))))).toEqual(['web', 'web']);
  });

  it('keeps the old names in its references, which is never passed over', async () => {
    const referring = subnet('other/web', { routeTable: { ref: 'RouteTable/a' } });
    await only(over([table('a'), referring], { namePrefix: 'p-' }), 'error unresolved-reference');
    const { message } = await only(
      over([network('net'), subnet('net/web')], { namePrefix: 'p-' }),
      'warning kustomize-rename',
    );
    expect(message).toContain('p-net');
  });

  const shop = manifest('ResourceGroup', 'shop');
  const upbound = {
    apiVersion: 'network.azure.upbound.io/v1beta1',
    kind: 'RouteTable',
    metadata: { name: 'a' },
    spec: { forProvider: { location: 'uksouth', resourceGroupName: 'shop' } },
  };
  const rename = yaml([{ op: 'replace', path: '/metadata/name', value: 'store' }]);

  it.each([
    ['by default', [shop, table('a'), table('b')], { namePrefix: 'p-' }, 'p-shop'],
    ['by name', [shop, upbound], { nameSuffix: '-${ENV}' }, 'shop-prod'],
    [
      'from a loop',
      [manifest('ResourceGroup', '${{ each.value }}', {}, { forEach: ['shop'] }), table('a')],
      { namePrefix: 'p-' },
      'p-shop',
    ],
    [
      'despite a patch',
      [shop, table('a')],
      { patches: [{ target: { name: 'shop' }, patch: rename }] },
      'store',
    ],
  ])('that stays in the old group %s is warned of once', async (_how, documents, kustomization, name) => {
    const loading = over(documents, kustomization, { 'prod/trueup.yaml': `${ON}variables: { ENV: prod }` });
    expect((await only(loading, 'warning kustomize-rename')).message).toContain(`renames to ${name}:`);
  });

  it('that follows its renamed group is not warned of', async () => {
    const following = table('a', {}, { metadata: { resourceGroup: 'p-shop' } });
    expect(codesOf(await over([shop, following], { namePrefix: 'p-' }))).toEqual([]);
  });

  it('that is a module keeps its name under any prefix, however often its base is used', async () => {
    const spec = { inputs: { name: { type: 'string' } }, resources: [table('${{ inputs.name }}')] };
    const instance = (name) => manifest('ModuleInstance', 'one', { module: 'tables', inputs: { name } });
    const overlay = (name) =>
      yaml({
        resources: ['../base'],
        namePrefix: `${name}-`,
        commonLabels: { team: name },
        patches: [{ patch: yaml(instance(name)) }],
      });
    const loading = over(
      [manifest('Module', 'tables', spec), instance('base')],
      { resources: ['../a', '../b'], nameSuffix: '-prod' },
      { 'a/kustomization.yaml': overlay('a'), 'b/kustomization.yaml': overlay('b') },
    );
    expect(await namesOf(loading)).toEqual(['a', 'b']);
  });

  it('that is a Patch must spell out null if Kustomize merges into it', async () => {
    const head = 'apiVersion: trueup/v1\nkind: Patch\nmetadata: { name: p }\n';
    const removing = (value) =>
      built(
        { patches: [{ patch: `${head}spec: { tags: { b: new } }` }] },
        {
          'base/a.yaml': `${head}target: RouteTable/a\nspec:\n  tags:\n    a: ${value}\n---\n${yaml(table('a'))}`,
        },
      );
    expect((await resourcesOf(removing('null')))[0].body.tags).toEqual({ b: 'new' });
    expect(await only(removing(''), 'error kustomize-unsupported')).toMatchObject({
      file: 'base/a.yaml',
      line: 7,
    });
  });
});

describe('a companion', () => {
  const POLICY = 'serviceoperator.azure.com/reconcile-policy';
  const group = (metadata) => ({
    apiVersion: 'resources.azure.com/v1api20200601',
    kind: 'ResourceGroup',
    metadata: { name: 'shop', ...metadata },
  });
  const namespace = (annotations) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'shop', annotations },
  });

  it('is read as the build leaves it', async () => {
    const kustomization = { namespace: 'prod', patches: [{ patch: yaml(namespace({ [POLICY]: 'skip' })) }] };
    const [{ lifecycle }] = await resourcesOf(over([group(), namespace()], kustomization));
    expect(lifecycle.observe).toBe(true);
  });

  it('that is generated is refused only if a manifest reads it', async () => {
    const generating = (name) => over([group()], { secretGenerator: [{ name, literals: ['a=b'] }] });
    expect(await namesOf(generating('app'))).toEqual(['shop']);
    const { diagnostics } = await generating('aso-credential');
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toMatchObject([
      { code: 'kustomize-unsupported', line: 4, message: expect.stringContaining('secretGenerator') },
    ]);
  });

  it('that a replacement could change is refused only if a manifest reads it', async () => {
    const replacements = [{ targets: [{ select: { kind: 'Namespace' } }] }];
    expect(await namesOf(over([group(), namespace()], { replacements }))).toEqual(['shop']);
    await only(
      over([group({ namespace: 'shop' }), namespace()], { replacements }),
      'error kustomize-unsupported',
    );
  });
});

describe('what is not run', () => {
  const containers = (...names) => ({
    template: { spec: { containers: names.map((name) => ({ name, image: name })) } },
  });
  const app = (spec) => ({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'app' }, spec });

  it('is harmless where it reaches only other documents', async () => {
    const kustomization = {
      resources: ['../base', 'app.yaml', 'jobs'],
      images: [{ name: 'a', newTag: 'v2' }],
      replicas: [{ name: 'app', count: 2 }],
      configMapGenerator: [{ name: 'values', files: ['values.yaml'] }],
      configurations: ['references.yaml'],
      replacements: [{ path: 'replacement.yaml' }],
      vars: [{ name: 'APP' }],
      patches: [
        { patch: yaml(app(containers('b'))) },
        // Kustomize merges containers by name, so for it there is a second.
        {
          target: { name: 'app' },
          patch: yaml([{ op: 'remove', path: '/spec/template/spec/containers/1' }]),
        },
        { patch: yaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'values' } }) },
      ],
    };
    const more = {
      'prod/app.yaml': yaml(app(containers('a'))),
      'prod/references.yaml': yaml({
        nameReference: [{ kind: 'ConfigMap', fieldSpecs: [{ kind: 'HelmRelease', path: 'spec/a' }] }],
      }),
      'prod/replacement.yaml': yaml([{ targets: [{ select: { kind: 'Deployment' } }] }]),
      'prod/jobs/kustomization.yaml': 'transformers: [any.yaml]',
    };
    expect(await namesOf(built(kustomization, more))).toEqual(['a']);
  });

  it.each([
    ['helmCharts', [{ name: 'a' }]],
    ['generators', ['a.yaml']],
    ['transformers', ['a.yaml']],
    ['crds', ['schema.json']],
    ['openapi', { path: 'schema.json' }],
    ['replacements', [{ targets: [{ select: { name: 'a' } }] }]],
  ])('is refused by name: %s', async (key, value) => {
    const loading = built({ [key]: value }, { 'prod/schema.json': '{ "v1.RouteTable": {} }' });
    expect(await only(loading, 'error kustomize-unsupported')).toMatchObject({
      line: 4,
      message: expect.stringContaining(key),
    });
  });
});

describe('an entry', () => {
  it.each([
    ['https://example.com/a.yaml', 'kustomize-unsupported'],
    ['github.com/example/infra//base?ref=v1', 'kustomize-unsupported'],
    ['git@example.com:infra.git', 'kustomize-unsupported'],
    ['../../base', 'outside-repository'],
    ['/base', 'outside-repository'],
    ['absent.yaml', 'missing-path'],
    ['link.yaml', 'symlink'],
    ['linked/below', 'symlink'],
    ['module/base', 'submodule'],
    ['../base/a.yaml', 'kustomize'],
    ['.', 'cycle'],
  ])('%s is refused at its line', async (entry, code) => {
    const more = {
      'prod/link.yaml': { symlink: '../base/a.yaml' },
      'prod/linked': { symlink: '..' },
      'prod/module': { submodule: true },
    };
    const loading = built({ resources: ['../base', entry] }, more);
    expect(await only(loading, `error ${code}`)).toMatchObject({ file: 'prod/kustomization.yaml', line: 3 });
  });

  it.each([
    [{ patches: [{ patch: yaml(table('aa')) }] }, 'error kustomize', 'Did you mean a?'],
    [{ namePrefx: 'a' }, 'error unknown-field', 'Did you mean namePrefix?'],
    [{ patches: [{ target: { kind: 'Subnet' }, patch: '[]' }] }, 'warning no-effect', 'matches nothing'],
    [{ patches: [{ patch: yaml({ ...table('a'), $patch: 'replace' }) }] }, 'warning no-effect', 'under spec'],
  ])('that misses its aim is told so: %j', async (kustomization, code, words) => {
    expect((await only(built(kustomization), code)).message).toContain(words);
  });

  it('that misses its aim is told so, whatever is not run or left out elsewhere', async () => {
    const patches = [{ target: { kind: 'RouteTable', name: 'typo' }, patch: '[]' }];
    const more = {
      'prod/trueup.yaml': `${ON}exclude: [charts]`,
      'prod/charts/kustomization.yaml': 'helmCharts: [{ name: a }]',
      'app/kustomization.yaml': yaml({
        resources: ['a.yaml'],
        replacements: [{ targets: [{ select: {} }] }],
      }),
      'app/a.yaml': yaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' } }),
      'mid/kustomization.yaml': yaml({ resources: ['../base', '../app'], patches }),
    };
    await only(built({ resources: ['charts', '../mid'] }, more), 'warning no-effect');
  });

  it('is asked of the tree even if the tree lacks it', async () => {
    const kustomization = yaml({
      resources: ['../base', 'https://example.com/a', '../../out'],
      patches: [{ path: 'p.txt' }],
    });
    const pathsIn = (more) =>
      pathsOfKustomization(
        {
          tree: treeOf({ 'prod/Kustomization': kustomization, ...more }),
          path: 'prod',
          nameOf: String,
        },
        NO_SETTINGS,
      );
    const own = [
      'prod/kustomization.yaml',
      'prod/kustomization.yml',
      'prod/Kustomization',
      'prod/p.txt',
      'base',
    ];
    expect(await pathsIn({})).toEqual(own);
    expect(await pathsIn({ 'base/kustomization.yml': 'resources: [a.yaml, ../prod]' })).toContain(
      'base/a.yaml',
    );
  });
});

describe('the path', () => {
  it('must have a kustomization', async () => {
    const found = await only(built({}, { 'prod/kustomization.yaml': undefined }), 'error missing-path');
    expect(found).toMatchObject({ file: 'prod/trueup.yaml', line: 2 });
  });

  it('gives only what the build lists, and names the rest', async () => {
    const loading = built(
      {},
      { 'prod/b.yaml': yaml(table('b')), 'prod/broken.yaml': 'apiVersion: trueup/v1\n[' },
    );
    expect(await namesOf(loading)).toEqual(['a']);
    expect((await loading).skipped).toContainEqual({
      file: 'prod/b.yaml',
      reason: 'no kustomization lists it',
    });
  });

  it('leaves an included folder to the build if that enters it, and otherwise reads it', async () => {
    const more = {
      'prod/trueup.yaml': `${ON}include: [../base, ../shared, plain]`,
      'base/unlisted.yaml': yaml(table('unlisted')),
      'shared/b.yaml': yaml(table('b')),
      'prod/plain/c.yaml': yaml(table('c')),
    };
    expect(await namesOf(built({ namePrefix: 'p-' }, more))).toEqual(['b', 'c', 'p-a']);
  });

  it('refuses an included folder whose kustomization the build does not reach', async () => {
    const including = (more) =>
      built({ resources: [] }, { 'prod/trueup.yaml': `${ON}include: [../base]\n${more}` });
    expect(await only(including(''), 'error kustomize-unlisted')).toMatchObject({
      file: 'prod/trueup.yaml',
      line: 3,
    });
    expect(await namesOf(including('exclude: [../base/kustomization.yaml]'))).toEqual(['a']);
  });

  it.each([
    ['kustomization.yaml, "*.patch.yaml"', ['a']],
    ['"**/kustomization.yaml", "**/*.patch.yaml"', ['a']],
    ['../mid', []],
    ['../mid/**', []],
  ])('leaves out a folder only if exclude names the folder: %s', async (patterns, names) => {
    const more = {
      'prod/trueup.yaml': `${ON}exclude: [${patterns}]`,
      'mid/kustomization.yaml': yaml({ resources: ['../base'], patches: [{ path: 'a.patch.yaml' }] }),
      'mid/a.patch.yaml': yaml(table('a')),
    };
    const own = { 'prod/own.yaml': yaml(table('own')) };
    const loading = built({ resources: ['../mid', 'own.yaml'] }, { ...more, ...own });
    expect(await namesOf(loading)).toEqual([...names, 'own']);
  });

  it('may leave out a file of others that does not parse, and says so', async () => {
    const job = { 'prod/job.yaml': 'apiVersion: batch/v1\nkind: Job\nspec:\n  args: [\n  a\n  ]\n' };
    const listing = (more) => built({ resources: ['../base', 'job.yaml'] }, { ...job, ...more });
    expect((await only(listing(), 'error syntax')).message).toContain('under exclude');
    expect(await namesOf(listing({ 'prod/trueup.yaml': `${ON}exclude: [job.yaml]` }))).toEqual(['a']);
  });

  it('takes the patches of an excluded component, and nothing that it would add', async () => {
    const more = {
      'prod/trueup.yaml': `${ON}exclude: [extra]`,
      'prod/extra/kustomization.yaml': yaml({
        kind: 'Component',
        resources: ['https://example.com/a.yaml'],
        helmCharts: [{ name: 'a' }],
        patches: [{ path: 'patch.yaml' }],
      }),
      'prod/extra/patch.yaml': yaml(table('a', { a: 'patched' })),
    };
    expect(await resourcesOf(built({ components: ['extra'] }, more))).toMatchObject([
      { body: { tags: { a: 'patched' } } },
    ]);
  });

  it('leaves out the resources that exclude names, but never a patch', async () => {
    const more = {
      'prod/trueup.yaml': `${ON}exclude: [charts, "**/b.yaml", patch.yaml]`,
      'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]',
      'base/b.yaml': yaml(table('b')),
      'prod/charts/kustomization.yaml': 'helmCharts: [{ name: a }]',
      'prod/patch.yaml': yaml(table('a', { a: 'patched' }), {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'a' },
      }),
    };
    const loading = built({ resources: ['../base', 'charts'], patches: [{ path: 'patch.yaml' }] }, more);
    expect(await namesOf(loading)).toEqual(['a']);
    expect(named(await resourcesOf(loading), 'a').body.tags).toEqual({ a: 'patched' });
    expect((await loading).whyNotRead('base/b.yaml')).toContain('"**/b.yaml"');
  });

  it.each([
    ['', 'error lost-file'],
    ['version https://git-lfs.github.com/spec/v1\noid sha256:0\n', 'error kustomize'],
    ['kind: ENC[AES256_GCM,data:a]\nmetadata: { name: a }', 'error unreadable'],
  ])('does not take a listed file that now holds %j for a removal', async (text, code) => {
    expect(codesOf(await built({}, { 'base/a.yaml': text }, { previousFiles: ['base/a.yaml'] }))).toEqual([
      code,
    ]);
  });
});
