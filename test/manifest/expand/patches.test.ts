import { describe, expect, it } from 'vitest';
import {
  cluster,
  codesOf,
  load,
  manifest,
  NETWORK,
  network,
  only,
  pool,
  resourcesOf,
  server,
  subnet,
} from '../support.ts';
import { instance, loadWith, moduleOf, patch, table, x } from './support.ts';

const SERVER = 'PostgreSQLFlexibleServer/orders';
const entry = (name, slot, more) => ({ name, properties: { addressPrefix: `10.1.${slot}.0/24`, ...more } });
const routed = (name) => ({ routeTable: { ref: `RouteTable/${name}` } });
const shop = (subnets, rest) => network('shop', { subnets }, rest);
const inShop = (...subnets) => patch('VirtualNetwork/shop', { properties: { subnets } });
const NO_SUBNETS = patch('VirtualNetwork/shop', { properties: { subnets: null } });
const READER = { role: 'Reader' };
const assignment = (roleDefinitionId) =>
  manifest(
    'RoleAssignment',
    'support',
    {
      properties: {
        roleDefinitionId,
        principalId: '11111111-1111-1111-1111-111111111111',
        principalType: 'Group',
      },
    },
    { metadata: { scope: { ref: 'Subnet/a' } } },
  );
const withSku = (written, name) => ({
  ...written,
  spec: { ...written.spec, sku: { ...written.spec.sku, name } },
});

describe('a patch gives what writing it out gives', () => {
  it.each([
    [
      'one field',
      [server('orders'), patch(SERVER, { sku: { name: 'Standard_D8ds_v5' } })],
      [withSku(server('orders'), 'Standard_D8ds_v5')],
    ],
    [
      'null, and a tag in another case',
      [table('t', { a: '1', b: '2' }), patch('RouteTable/t', { tags: { a: null, B: '3' } })],
      [table('t', { b: '3' })],
    ],
    [
      'a list without a key',
      [
        network('net'),
        patch('VirtualNetwork/net', { properties: { addressSpace: { addressPrefixes: ['10.2.0.0/16'] } } }),
      ],
      [network('net', { addressSpace: { addressPrefixes: ['10.2.0.0/16'] } })],
    ],
    [
      'entries by their name',
      [
        shop([entry('a', 1), entry('b', 2)]),
        table('t'),
        inShop({ name: 'B', properties: routed('t') }, entry('c', 3)),
      ],
      [shop([entry('a', 1), entry('b', 2, routed('t')), entry('c', 3)]), table('t')],
    ],
    [
      'a null that is worked out, with nothing to remove',
      [table('t', { a: 'b' }), patch('RouteTable/t', { tags: { c: x('null') } })],
      [table('t', { a: 'b' })],
    ],
    [
      'no entries',
      [shop([entry('a', 1)]), patch('VirtualNetwork/shop', { properties: { subnets: x('[]') } })],
      [shop([entry('a', 1)])],
    ],
    ['null for a list', [shop([entry('a', 1)]), NO_SUBNETS], [shop()]],
    [
      'a child that another patch adds',
      [shop(), inShop(entry('a', 1)), table('t'), patch('Subnet/a', { properties: routed('t') })],
      [shop([entry('a', 1, routed('t'))]), table('t')],
    ],
    [
      'an inline child as the target',
      [shop([entry('a', 1)]), patch('Subnet/shop/a', { properties: entry('a', 2).properties })],
      [shop([entry('a', 2)])],
    ],
    [
      'a child with a manifest of its own, through its parent',
      [shop(), subnet('shop/a'), inShop(entry('a', 2))],
      [shop([entry('a', 2)])],
    ],
    [
      'an agent pool',
      [cluster('k'), patch('AgentPool/k/system', { properties: { count: 5 } })],
      [cluster('k', { agentPoolProfiles: [pool({ count: 5 })] })],
    ],
    [
      'a ref over an id',
      [
        subnet('shop/a', { routeTable: { id: `${NETWORK}/routeTables/old` } }),
        table('t'),
        patch('Subnet/a', { properties: routed('t') }),
      ],
      [subnet('shop/a', routed('t')), table('t')],
    ],
    [
      'a secret, whole',
      [
        server('orders', { administratorLoginPassword: { secret: 'dev', generate: true } }),
        patch(SERVER, { properties: { administratorLoginPassword: { secret: 'orders-password' } } }),
      ],
      [server('orders')],
    ],
    [
      'a lifecycle, which inline children inherit',
      [
        shop([entry('a', 1)], {
          lifecycle: { replace: true, exclusive: true, drift: 'report', ignore: ['tags.a'] },
        }),
        patch('VirtualNetwork/shop', undefined, {
          lifecycle: { deletion: 'orphan', replace: false, drift: null },
        }),
      ],
      [shop([entry('a', 1)], { lifecycle: { deletion: 'orphan', exclusive: true, ignore: ['tags.a'] } })],
    ],
    [
      'a child that is the scope of something else',
      [
        shop([]),
        inShop(entry('a', 1)),
        assignment(READER),
        patch('RouteTable/t', { tags: { a: 'b' } }),
        table('t'),
      ],
      [shop([entry('a', 1)]), assignment(READER), table('t', { a: 'b' })],
    ],
    [
      'the role of an assignment',
      [
        shop([entry('a', 1)]),
        assignment(READER),
        patch('RoleAssignment/support', {
          properties: { roleDefinitionId: { role: 'Network Contributor' } },
        }),
      ],
      [shop([entry('a', 1)]), assignment({ role: 'Network Contributor' })],
    ],
    [
      'what a module makes, from a loop',
      [
        moduleOf('m', {}, [table('a'), table('b')]),
        instance('m', 'i'),
        patch(
          `Microsoft.Network/routeTables/${x('each.value')}`,
          { tags: { n: x('each.key') } },
          { forEach: ['a', 'b'] },
        ),
        patch('RouteTable/none', {}, { when: false }),
      ],
      [table('a', { n: '0' }), table('b', { n: '1' })],
    ],
    [
      'two patches that agree, or set other fields',
      [
        table('t'),
        patch('RouteTable/t', { tags: { a: 1, b: 2 } }),
        patch('RouteTable/shop/t', { tags: { a: '1', c: 3 } }),
      ],
      [table('t', { a: '1', b: '2', c: '3' })],
    ],
  ])('for %s', async (_name, patched, written) => {
    const expected = await resourcesOf(load(...written));
    expect(await resourcesOf(load(...patched))).toEqual(expected);
    expect(await resourcesOf(load(...patched.toReversed()))).toEqual(expected);
  });

  it('for a manifest of another dialect, in the fields of ARM', async () => {
    const group = {
      apiVersion: 'azure.upbound.io/v1beta1',
      kind: 'ResourceGroup',
      metadata: { name: 'g' },
      spec: { forProvider: { location: 'westeurope' } },
    };
    const [{ body }] = await resourcesOf(load(group, patch('ResourceGroup/g', { location: 'uksouth' })));
    expect(body.location).toBe('uksouth');
  });
});

describe('two patches that set one field differently are an error, in either order', () => {
  const tags = (value) => patch('VirtualNetwork/shop', { tags: value });
  const ofSubnet = (properties) => patch('Subnet/a', { properties });
  const deletion = (value) => patch('VirtualNetwork/shop', undefined, { lifecycle: { deletion: value } });
  it.each([
    ['two values', tags({ a: '2' }), tags({ A: '3' })],
    ['the value of the base and another', tags({ a: '1' }), tags({ a: '3' })],
    ['a value and null', tags({ a: '2' }), tags({ a: null })],
    ['a value and null above it', tags({ b: '2' }), tags(null)],
    ['through the parent and the child', inShop(entry('a', 2)), ofSubnet({ addressPrefix: '10.1.3.0/24' })],
    ['a child that the other removes', NO_SUBNETS, ofSubnet({ addressPrefix: '10.1.3.0/24' })],
    ['a lifecycle', deletion('orphan'), deletion('delete')],
  ])('%s', async (_name, one, other) => {
    const base = shop([entry('a', 1)]);
    base.spec.tags = { a: '1' };
    await only(load(base, one, other), 'error conflict');
    await only(load(base, other, one), 'error conflict');
  });
});

it.each([
  [patch('RouteTable/tabel', {}), 'error unresolved-reference', 'Did you mean RouteTable/table?'],
  [patch('table', {}), 'error bad-reference', 'Kind/name'],
  [patch(undefined, {}), 'error missing-field', 'target'],
  [patch('RouteTable/table', { tagz: { a: 'b' } }), 'error unknown-field', 'Did you mean tags?'],
  [patch('RouteTable/table', ['a']), 'error wrong-type', 'spec is a list'],
  [patch('RouteTable/table', {}, { lifecycle: { deletion: 'keep' } }), 'error bad-value', 'orphan'],
  [patch('RouteTable/table', { tagz: null }), 'warning no-effect', 'nothing to remove'],
  [patch('RouteTable/table', { tags: { team: null } }), 'warning no-effect', 'nothing to remove'],
  [patch('RouteTable/table'), 'warning no-effect', 'changes nothing'],
  [{ ...patch('RouteTable/table', {}), apiVersion: undefined }, 'error near-miss', 'apiVersion'],
])('%j is reported at the patch', async (written, code, words) => {
  const { message, line } = await only(load(table('table'), written), code);
  expect([message, line > 6]).toEqual([expect.stringContaining(words), true]);
});

it('a target in two groups is the one in the default group, and otherwise ambiguous', async () => {
  const inGroup = (resourceGroup) => table('t', {}, { metadata: { resourceGroup } });
  const tagged = patch('RouteTable/t', { tags: { a: 'b' } });
  const resources = await resourcesOf(load(inGroup('other'), inGroup('shop'), tagged));
  expect(resources.map(({ body }) => body.tags)).toEqual([{}, { a: 'b' }]);
  await only(load(inGroup('other'), inGroup('third'), tagged), 'error ambiguous-reference');
});

it('a ref that leads nowhere is an error beside a scope that only a patch makes', async () => {
  const documents = [shop([]), inShop(entry('a', 1, routed('none'))), assignment(READER)];
  expect(codesOf(await load(...documents))).toEqual(['error unresolved-reference']);
});

it('a list whose entries are commented out is an error, and removes nothing', async () => {
  const blank =
    'apiVersion: trueup/v1\nkind: Patch\ntarget: VirtualNetwork/shop\nspec:\n  properties:\n    subnets:\n    # - name: b\n';
  const error = await only(loadWith('', shop([entry('a', 1)]), blank), 'error missing-field');
  expect(error.message).toContain('Write null');
});

it('an empty list is told to change nothing', async () => {
  expect((await only(load(shop([entry('a', 1)]), inShop()), 'warning no-effect')).message).toContain(
    'Write null',
  );
});

it('two patches agree on a choice in any case', async () => {
  const choosing = (privateEndpointNetworkPolicies) =>
    patch('Subnet/a', { properties: { privateEndpointNetworkPolicies } });
  expect(codesOf(await load(subnet('shop/a'), choosing('Enabled'), choosing('enabled')))).toEqual([]);
});

it('a target is resolved as a ref is, also among the children that patches add', async () => {
  const other = network('hub', { subnets: [entry('a', 2)] });
  await only(load(shop(), other, inShop(entry('a', 1)), patch('Subnet/a', {})), 'error ambiguous-reference');
});
