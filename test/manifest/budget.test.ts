import { describe, expect, it, onTestFinished } from 'vitest';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { LIMITS } from '../../src/manifest/limits.ts';
import { loadInHeap, merge, range } from './budget-support.ts';
import { codesOf, loadFiles, manifest, only, resourcesOf, SETTINGS, yaml } from './support.ts';

const TABLE = yaml(manifest('RouteTable', 'rt'));

it.each(['data files', 'files of aliases'])('manifests load beside %s in a small heap', async (name) => {
  expect(await loadInHeap(128, name)).toEqual({ resources: 1, errors: [] });
});

describe('a file too large to be parsed without a reason', () => {
  const PADDING = `\n#${' '.repeat(70_000)}`;
  const json = (fields) => JSON.stringify({ ...manifest('RouteTable', 'rt'), ...fields });

  it.each([
    TABLE,
    json(),
    `[${json()}]`,
    json().replace('/', '\\/').replace('Route', '\\u0052oute'),
    json({ apiVersion: undefined }),
    json({ apiVersion: 'truep/v1', kind: 'Nothing' }),
    `apiVersion: v1\nkind: List\nitems:\n- ${json()}`,
    `apiVersion: v1\nkind: ConfigMap\n---\n${TABLE.replace(/^/gm, '  ')}`,
    `apiVersion: v1\nkind: ConfigMap\n${TABLE}`,
    TABLE.replace('apiVersion', 'apiversion').replace('RouteTable', 'Nothing'),
    TABLE.replace('apiVersion', 'api_version').replace('trueup', 'truep').replace('kind', 'type'),
    TABLE.replace('apiVersion', 'schema').replace('kind', 'type'),
    TABLE.replace('apiVersion: trueup/v1\nkind', 'Knid'),
    TABLE.replace('apiVersion: trueup/v1\nkind:', 'kind: # what it is\n  !!str'),
    TABLE.replace('apiVersion: trueup/v1\nkind:', 'kind: >-\n '),
    'a: &a RouteTable\nkind: *a',
    'apiVersion:trueup/v1\nkind:RouteTable',
    TABLE.replace('rt', '{{ .Values.name }}'),
    'apiVersion: storage.azure.com/v1api20230101\nkind: StorageAccount',
    'apiVersion: network.azure.crosplane.io/v1alpha3\nkind: Subnet',
    'apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: AzureManagedControlPlane',
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{ target: { kind: Subnet } }]',
  ])('is judged as a small one is: %j', async (text) => {
    const outcomeOf = async (content) => {
      const loaded = await loadFiles({ 'a.yaml': yaml(manifest('RouteTable', 'other')), 'b.yaml': content });
      return [codesOf(loaded), loaded.resources.length];
    };
    const expected = await outcomeOf(text);
    expect(await outcomeOf(text + PADDING)).toEqual(expected);
    expect(await outcomeOf(Buffer.from(`\uFEFF${text}${PADDING}`, 'utf16le'))).toEqual(expected);
  });

  it('is parsed when a dialect asks for a document in it', async () => {
    const annotations = { 'serviceoperator.azure.com/reconcile-policy': 'skip' };
    const [group] = await resourcesOf(
      loadFiles({
        'a.yaml': 'apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata: { name: a }',
        'b.yaml':
          yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default', annotations } }) + PADDING,
      }),
    );
    expect(group.lifecycle.observe).toBe(true);
  });
});

it('a tree without sizes is read a part at a time, and no further than the limit', async () => {
  const content = Buffer.alloc(LIMITS.fileBytes, ' ');
  let bytes = 0;
  const read = async (entries, enoughBytes = Infinity) => {
    const contents = entries.slice(0, Math.floor(enoughBytes / content.length) + 1).map(() => content);
    bytes += contents.length * content.length;
    return contents;
  };
  const entries = range(100, (at) => ({ path: `${at}.json`, type: 'file' }));
  await only(loadDesiredState({ entries, read }, { path: '.' }), 'error limit');
  expect(bytes).toBe(LIMITS.totalBytes + LIMITS.fileBytes);
});

it('a pull request is refused, with the way out, for fewer values than a commit is', async () => {
  const { valuesInPullRequest } = LIMITS;
  onTestFinished(() => void (LIMITS.valuesInPullRequest = valuesInPullRequest));
  LIMITS.valuesInPullRequest = 8;
  expect(await resourcesOf(loadFiles({ 'a.yaml': TABLE }))).toHaveLength(1);
  const { message } = await only(loadFiles({ 'a.yaml': TABLE }, { isForPullRequest: true }), 'error limit');
  expect(message).toContain('trueup plan --base');
});

describe('diagnostics', () => {
  const withFields = (name, fields) =>
    yaml(...range(LIMITS.diagnostics + 50, (at) => manifest('RouteTable', name + at, fields)));

  it('stop at a limit, which says so, and warnings crowd out no error', async () => {
    const codes = codesOf(
      await loadFiles({ 'a.yaml': withFields('a', { etag: 1 }), 'b.yaml': withFields('b', { x: 1 }) }),
    );
    const count = (code) => codes.filter((each) => each === code).length;
    expect(['warning read-only', 'warning limit', 'error unknown-field', 'error limit'].map(count)).toEqual([
      LIMITS.diagnostics,
      1,
      LIMITS.diagnostics,
      1,
    ]);
  });

  it('hide a secret in a file whose error is not listed', async () => {
    const cluster = yaml(manifest('ManagedCluster', 'aks', { etag: 1, stray: 'hunter2' }));
    const { diagnostics } = await loadFiles({ 'a.yaml': withFields('a', { x: 1 }), 'b.yaml': cluster });
    const frames = diagnostics.filter(({ file }) => file === 'b.yaml').flatMap(({ frame }) => frame.lines);
    expect(frames).toContain('  stray: (hidden)');
  });
});

it('a pattern too long to be compiled is an error', async () => {
  await only(
    loadFiles({ 'trueup.yaml': `${SETTINGS}exclude: [${'a'.repeat(40_000)}]`, 'a.yaml': TABLE }),
    'error bad-value',
  );
});

describe('a merge', () => {
  it('is read in full from trees that are read a part at a time', async () => {
    const tables = (...names) =>
      Object.fromEntries(names.map((name) => [`${name}.yaml`, yaml(manifest('RouteTable', name))]));
    const ancestor = { 'trueup.yaml': SETTINGS };
    const merged = await merge(
      ancestor,
      { ...ancestor, ...tables('a', 'b', 'e') },
      { ...ancestor, ...tables('c', 'd', 'f') },
    );
    expect(await resourcesOf(loadDesiredState(merged, { path: '.' }))).toHaveLength(6);
  });

  it('joins edits at both ends of a file of 120,000 lines', async () => {
    const text = range(120_000, (at) => `line ${at}\n`).join('');
    const merged = await merge({ a: text }, { a: `first\n${text}` }, { a: `${text}last` });
    expect(Buffer.from((await merged.read(merged.entries))[0]).toString()).toBe(`first\n${text}last`);
    expect(merged.lineInHead('a', 120_002)).toBe(120_001);
  });

  it('is a conflict when a file is too large', async () => {
    const text = `${'x'.repeat(LIMITS.fileBytes)}\n\n\n`;
    expect((await merge({ a: text }, { a: `first\n${text}` }, { a: `${text}last` })).conflicts).toEqual([
      'a',
    ]);
  });
});
