import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { editorFor } from '../../src/manifest/edit/index.ts';
import { treeOf } from '../support/tree.ts';
import { afterDrift, commitOf } from './edit-support.ts';
import { manifest, NETWORK, network, server, SETTINGS, subnet, yaml } from './support.ts';

const table = (tags, rest) => manifest('RouteTable', 'it', { tags }, rest);
const patch = (target, spec) => ({ apiVersion: 'trueup/v1', kind: 'Patch', target, spec });
const retag = ({ tags }) => (tags.a = 'new');
const summary = (left) => left.map(({ subject, reason, at }) => `${subject} ${at.file}:${at.line} ${reason}`);
const COMMIT = 'a'.repeat(40);

const moduleOf = (tags) => ({
  apiVersion: 'trueup/v1',
  kind: 'Module',
  metadata: { name: 'routes' },
  spec: { inputs: { team: { type: 'string' } }, resources: [table(tags)] },
});
const INSTANCE = yaml({
  apiVersion: 'trueup/v1',
  kind: 'ModuleInstance',
  metadata: { name: 'one' },
  spec: { module: 'routes', inputs: { team: 'old' } },
});
const inProd = (include) => ({
  'prod/trueup.yaml': `${SETTINGS}include: [${include}]\n`,
  'base/a.yaml': yaml(table({ a: 'old' })),
});

describe('a value that is not a literal of this resource is described where it is written, and not edited', () => {
  const variables = (text) => ({ 'trueup.yaml': `${SETTINGS}variables:\n  ${text}\n` });
  test.each([
    [
      'a variable',
      { ...variables('A: old'), 'a.yaml': yaml(table({ a: 'x-${A}' })) },
      /trueup.yaml:3 .*variable/,
    ],
    ['the default of a variable', { 'a.yaml': yaml(table({ a: '${A:=old}' })) }, /a.yaml:7 .*variable/],
    [
      'a map in a variable',
      { ...variables('T:\n    a: old'), 'a.yaml': yaml(table('${{ vars.T }}')) },
      /trueup.yaml:4 .*variable/,
    ],
    [
      'a default',
      {
        'trueup.yaml': 'defaults:\n  resourceGroup: shop\n  location: uksouth\n  tags: { a: old }',
        'a.yaml': yaml(table()),
      },
      /trueup.yaml:4 .*defaults/,
    ],
    ['a module', { 'm.yaml': yaml(moduleOf({ a: 'old' })), 'a.yaml': INSTANCE }, /m.yaml:16 .*module/],
    [
      'an input',
      { 'm.yaml': yaml(moduleOf({ a: '${{ inputs.team }}' })), 'a.yaml': INSTANCE },
      /a.yaml:8 .*expression/,
    ],
    ['a loop', { 'a.yaml': yaml(table({ a: 'old' }, { forEach: ['x'] })) }, /a.yaml:7 .*loop/],
    [
      'another dialect',
      {
        'a.yaml': yaml({
          apiVersion: 'network.azure.upbound.io/v1beta1',
          kind: 'RouteTable',
          metadata: { name: 'it' },
          spec: { forProvider: { resourceGroupName: 'shop', location: 'uksouth', tags: { a: 'old' } } },
        }),
      },
      /a.yaml:10 .*another dialect/,
    ],
    [
      'Kustomize',
      {
        'trueup.yaml': `${SETTINGS}kustomize: true\n`,
        'a.yaml': yaml(table({ a: 'base' })),
        'kustomization.yaml': stringify({
          resources: ['a.yaml'],
          patches: [
            { target: { kind: 'RouteTable' }, patch: '- { op: replace, path: /spec/tags/a, value: old }' },
          ],
        }),
      },
      /kustomization.yaml:\d .*Kustomize/,
    ],
    [
      'an included folder',
      inProd('../base'),
      /base\/a.yaml:7 .*outside this deployment's path/,
      { path: 'prod' },
    ],
  ])('%s', async (_, files, expected, options) => {
    const { texts, left } = await afterDrift(files, 'it', retag, options);
    expect(texts).toEqual({});
    expect(summary(left)).toEqual([expect.stringMatching(expected)]);
  });

  test('a pinned folder', async () => {
    const files = inProd(`{ path: ../base, commit: ${COMMIT} }`);
    const { texts, left } = await afterDrift(files, 'it', retag, {
      path: 'prod',
      fetchCommit: async () => treeOf(files),
    });
    expect(texts).toEqual({});
    expect(left).toEqual([
      {
        subject: 'tags.a',
        reason: expect.stringContaining('pinned'),
        at: { file: 'base/a.yaml', line: 7, commit: COMMIT },
      },
    ]);
  });

  const ANCHORED = `apiVersion: trueup/v1
kind: VirtualNetwork
metadata: { name: net }
spec:
  properties:
    addressSpace: { addressPrefixes: [10.0.0.0/16] }
    subnets:
      - name: a
        properties: &common
          addressPrefix: 10.0.1.0/24
          privateEndpointNetworkPolicies: &policy Enabled
      - name: b
        properties: { <<: *common, addressPrefix: 10.0.2.0/24 }
      - name: c
        properties: { addressPrefix: 10.0.3.0/24, privateEndpointNetworkPolicies: *policy }
`;
  test.each([
    ['a', /a.yaml:11 .*also change Subnet\/net\/b/],
    ['b', /a.yaml:11 .*also change Subnet\/net\/a/],
    ['c', /a.yaml:11 .*alias/],
  ])('an anchor that subnet %s shares, while the rest is edited', async (name, expected) => {
    const { texts, left } = await afterDrift({ 'a.yaml': ANCHORED }, name, (_, properties) => {
      properties.privateEndpointNetworkPolicies = 'Disabled';
      properties.addressPrefix = '10.0.9.0/24';
    });
    const old = `10.0.${'abc'.indexOf(name) + 1}.0/24`;
    expect(texts).toEqual({ 'a.yaml': ANCHORED.replace(old, '10.0.9.0/24') });
    expect(summary(left)).toEqual([expect.stringMatching(expected)]);
  });

  test('a lookup', async () => {
    const value = { ref: 'RouteTable/other', field: 'properties.resourceGuid' };
    const files = { 'a.yaml': yaml(table({ a: value }), manifest('RouteTable', 'other')) };
    const { texts, left } = await afterDrift(files, 'it', retag);
    expect(texts).toEqual({});
    expect(summary(left)).toEqual([expect.stringContaining('a field of another resource')]);
  });
});

test("a literal in a Patch is the resource's own, also over a shared base", async () => {
  const patched = (a) => yaml(patch('RouteTable/it', { tags: { a } }));
  const files = { ...inProd('../base'), 'prod/patch.yaml': patched('prod') };
  expect((await afterDrift(files, 'it', retag, { path: 'prod' })).texts).toEqual({
    'prod/patch.yaml': patched('new'),
  });

  const { texts, left } = await afterDrift(files, 'it', ({ tags }) => delete tags.a, { path: 'prod' });
  expect(texts).toEqual({});
  expect(left).toHaveLength(1);
});

test('a literal in a file that a kustomization lists is edited', async () => {
  const files = {
    'trueup.yaml': `${SETTINGS}kustomize: true\n`,
    'kustomization.yaml': 'resources: [a.yaml]\n',
    'a.yaml': yaml(table({ a: 'old' })),
  };
  expect((await afterDrift(files, 'it', retag)).texts).toEqual({ 'a.yaml': yaml(table({ a: 'new' })) });
});

test("a child of a parent in a shared folder gets a file in the deployment's own", async () => {
  const files = { ...inProd('../base'), 'base/a.yaml': yaml(network('it'), subnet('it/a')) };
  const children = [['subnets/b', { properties: { addressPrefix: '10.1.2.0/24' } }]];
  const { texts } = await afterDrift(files, 'it', () => undefined, { path: 'prod', children });
  expect(texts).toEqual({ 'prod/subnet-it-b.yaml': yaml(subnet('it/b', { addressPrefix: '10.1.2.0/24' })) });
});

test("an edit that the loader refuses is left with the loader's error, and the rest is made", async () => {
  const files = { 'a.yaml': yaml(network('it'), subnet('it/a')) };
  const children = [
    ['subnets/overlaps', { properties: { addressPrefix: '10.1.1.0/25' } }],
    ['subnets/b', { properties: { addressPrefix: '10.1.2.0/24' } }],
  ];
  const { texts, left } = await afterDrift(files, 'it', () => undefined, { children });
  expect(texts).toEqual({
    'a.yaml': yaml(network('it'), subnet('it/a'), subnet('it/b', { addressPrefix: '10.1.2.0/24' })),
  });
  expect(summary(left)).toEqual([expect.stringMatching(/subnets\/overlaps .*would have an error.*overlaps/)]);
});

test('a tag that a default would bring back is not removed', async () => {
  const files = {
    'trueup.yaml': 'defaults: { resourceGroup: shop, location: uksouth, tags: { a: default } }',
    'a.yaml': yaml(table({ a: 'own', b: 'own' })),
  };
  const { texts, left } = await afterDrift(files, 'it', ({ tags }) => delete tags.a);
  expect(texts).toEqual({});
  expect(summary(left)).toEqual([expect.stringMatching(/^tags.a a.yaml:7 .*default/)]);
});

test('a field of a type with no profile is not removed, since a merge would then unset what Azure may only hide', async () => {
  const spec = { sku: { name: 'Standard' }, properties: { disableLocalAuth: true } };
  const files = { 'a.yaml': yaml(manifest('Microsoft.ServiceBus/namespaces', 'orders-bus', spec)) };
  const { texts, left } = await afterDrift(files, 'orders-bus', (live) => (live.properties = {}));
  expect(texts).toEqual({});
  expect(summary(left)).toEqual([expect.stringContaining('would write properties.disableLocalAuth')]);
});

describe('a secret is never written, nor repeated', () => {
  const SECRET = 'Server=db;Password=hunter2hunter2';
  const files = {
    'trueup.yaml': SETTINGS,
    'a.yaml': yaml(table({ a: 'old', password: 'off' }), server('orders'), network('net'), subnet('net/a')),
  };
  const db = `${NETWORK.replace('Network', 'DBforPostgreSQL')}/flexibleServers/orders`;
  const id = `${NETWORK}/routeTables/it`;
  test.each([
    [
      'in a secret field',
      { id: db, fields: [{ path: 'properties.administratorLoginPassword', value: 'hunter2' }] },
    ],
    ['or taken out of one', { id: db, fields: [{ path: 'properties.administratorLoginPassword' }] }],
    ['under the name of one', { id, fields: [{ path: 'tags.password', value: 'hunter2' }] }],
    [
      'in an added entry',
      {
        id: `${NETWORK}/virtualNetworks/net/subnets/a`,
        fields: [
          { path: 'properties.delegations[a]', value: { name: 'a', properties: { serviceName: SECRET } } },
        ],
      },
    ],
    ['inside a text', { id, fields: [{ path: 'tags.a', value: SECRET }] }],
    ['as a plan conceals it', { id, fields: [{ path: 'tags.a', value: '(secret)' }] }],
    [
      'in a child',
      { id: db, children: [{ id: `${db}/configurations/a`, live: { properties: { value: SECRET } } }] },
    ],
  ])('%s', async (_, edit) => {
    const edited = await (
      await editorFor(treeOf(files), { path: '.' })
    )({ fields: [], children: [], ...edit });
    expect(edited.files.size).toBe(0);
    expect(summary(edited.left)).toEqual([expect.stringContaining('may hold a secret')]);
    expect(JSON.stringify(edited.left)).not.toContain('hunter2');
  });
});

describe('the editor', () => {
  const id = `${NETWORK}/routeTables/it`;
  const tags = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`t${at}`, 'old']));
  const fields = Object.keys(tags).map((key) => ({ path: `tags.${key}`, value: 'new' }));

  async function countingLoads(text) {
    const tree = treeOf({ 'trueup.yaml': SETTINGS, 'a.yaml': text });
    const counter = { loads: 0 };
    const read = (entries) => {
      if (entries.some(({ path }) => path === 'trueup.yaml')) counter.loads++;
      return tree.read(entries);
    };
    const edit = await editorFor({ ...tree, read }, { path: '.' });
    counter.loads = 0;
    return { edit, counter };
  }

  test('loads as much for many fields as for one, and starts each edit afresh', async () => {
    const { edit, counter } = await countingLoads(yaml(table(tags)));
    await edit({ id, fields, children: [] });
    const forAll = counter.loads;
    const { files } = await edit({ id, fields: fields.slice(0, 1), children: [] });
    expect([forAll > 0, counter.loads]).toEqual([true, 2 * forAll]);
    expect(String(files.get('a.yaml'))).toBe(yaml(table({ ...tags, t0: 'new' })));
  });

  test('does not read again the files that an edit cannot reach', async () => {
    const tree = commitOf({
      'trueup.yaml': SETTINGS,
      'a.yaml': yaml(table(tags)),
      'b.yaml': yaml(network('b')),
    });
    const read = vi.fn(tree.read);
    const edit = await editorFor({ ...tree, read }, { path: '.' });
    const pathsRead = () => read.mock.calls.flatMap(([entries]) => entries.map(({ path }) => path));
    expect(pathsRead()).toContain('b.yaml');
    read.mockClear();
    expect((await edit({ id, fields, children: [] })).left).toEqual([]);
    expect(pathsRead()).not.toContain('b.yaml');
  });

  test('edits nothing while the manifests have an error, or do not declare the resource', async () => {
    for (const [text, reason] of [
      [yaml(table(tags), manifest('RouteTable', 'b', { tagz: {} })), 'have an error at a.yaml'],
      [yaml(manifest('RouteTable', 'b')), 'does not declare'],
    ]) {
      const { files, left } = await (
        await countingLoads(text)
      ).edit({ id, fields: fields.slice(0, 1), children: [] });
      expect([files.size, left[0].reason]).toEqual([0, expect.stringContaining(reason)]);
    }
  });
});
