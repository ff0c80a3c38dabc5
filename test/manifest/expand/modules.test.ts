import { describe, expect, it } from 'vitest';
import {
  codesOf,
  load,
  loadFiles,
  manifest,
  network,
  only,
  resourcesOf,
  server,
  SETTINGS,
  subnet,
  yaml,
} from '../support.ts';
import { instance, labelsOf, loadWith, moduleOf, table, x } from './support.ts';

describe('forEach', () => {
  it('goes through a map by its keys, and a list by position', async () => {
    const looped = (name) =>
      table(x(`"${name}-" + string(each.key) + "-" + each.value`), {}, { forEach: x(`vars.${name}`) });
    expect(await labelsOf(loadWith('m: { a: b, c: d }\nl: [e, f]', looped('m'), looped('l')))).toEqual(
      ['l-0-e', 'l-1-f', 'm-a-b', 'm-c-d'].map((name) => `RouteTable/${name}`),
    );
  });

  it('takes a list that is written out, and when is asked for each item', async () => {
    const rest = { forEach: ['a', '${B}', 'c'], when: x('each.value != "c"') };
    expect(await labelsOf(loadWith('B: b', table(x('each.value'), {}, rest)))).toEqual([
      'RouteTable/a',
      'RouteTable/b',
    ]);
  });

  it('works in another dialect', async () => {
    const group = {
      apiVersion: 'azure.upbound.io/v1beta1',
      kind: 'ResourceGroup',
      forEach: ['a', 'b'],
      metadata: { name: x('each.value') },
      spec: { forProvider: { location: 'westeurope' } },
    };
    expect(await labelsOf(load(group))).toEqual(['ResourceGroup/a', 'ResourceGroup/b']);
  });

  it.each([
    [{ forEach: null }, 'wrong-type'],
    [{ forEach: '' }, 'wrong-type'],
    [{ forEach: 'vars.teams' }, 'wrong-type'],
    [{ forEach: x('null') }, 'wrong-type'],
    [{ forEach: x('vars.emptied') }, 'unset-variable'],
    [{ when: null }, 'wrong-type'],
    [{ when: '' }, 'wrong-type'],
    [{ when: [] }, 'wrong-type'],
    [{ when: 'vars.A == "a"' }, 'wrong-type'],
    [{ when: x('0') }, 'wrong-type'],
    [{ when: x('vars.B == "a"') }, 'unset-variable'],
    [{ foreach: [] }, 'unknown-field'],
  ])('%j is an error, and no removal', async (rest, code) => {
    const user = subnet('n/s', { routeTable: { ref: 'RouteTable/t' } });
    await only(loadWith('A: a\nemptied:', table('t', {}, rest), user), `error ${code}`);
  });

  it('is an error on a List, and so is when', async () => {
    for (const rest of [{ forEach: [] }, { when: false }])
      await only(
        load({ apiVersion: 'v1', kind: 'List', items: [table('t')], ...rest }),
        'error unsupported-field',
      );
  });

  it('is suggested for a slip', async () => {
    expect((await only(load(table('t', {}, { foreach: [] })), 'error unknown-field')).message).toContain(
      'forEach?',
    );
  });

  it('names both items that make the same resource', async () => {
    const { message } = await only(load(table('t', {}, { forEach: ['a', 'b'] })), 'error duplicate-resource');
    expect(message).toMatch(/item a at a.yaml:8.*item b at a.yaml:9/);
  });

  it('finds a slip in an expression that is switched off', async () => {
    await only(load(table('t', { a: x('1 +') }, { when: false })), 'error bad-expression');
  });
});

const TEAM = `apiVersion: trueup/v1
kind: Module
metadata: { name: team }
spec:
  inputs:
    name: { type: string }
    slot: { type: number }
    routed: { type: boolean, default: true }
  resources:
    - kind: Subnet
      metadata: { name: "\${{ inputs.name }}", parent: shop }
      spec: { properties: { addressPrefix: "\${{ cidrSubnet(vars.RANGE, 8, inputs.slot) }}" } }
    - kind: RouteTable
      when: \${{ inputs.routed }}
      metadata: { name: "\${{ inputs.name }}" }
`;
const TEAMS = yaml(instance('team', x('each.value.name'), x('each.value'), { forEach: x('vars.teams') }));
const loadTeams = (teams, module = TEAM) =>
  loadFiles({
    'trueup.yaml': `${SETTINGS}variables:\n  RANGE: 10.1.0.0/16\n  teams:\n${teams.map((team) => `  - ${JSON.stringify(team)}\n`).join('')}`,
    'network.yaml': yaml(network('shop')),
    'teams.yaml': TEAMS,
    'z/team.yaml': module,
  });
const teams = (count) => Array.from({ length: count }, (_, slot) => ({ name: `t${slot}`, slot }));

describe('a module', () => {
  it('gives the very resources that writing them out gives, in whatever order the items are', async () => {
    const items = [
      { name: 'a', slot: 1 },
      { name: 'b', slot: '2', routed: 'no' },
    ];
    const written = await resourcesOf(
      load(network('shop'), subnet('shop/a'), subnet('shop/b', { addressPrefix: '10.1.2.0/24' }), table('a')),
    );
    expect(await resourcesOf(loadTeams(items))).toEqual(written);
    expect(await resourcesOf(loadTeams(items.toReversed()))).toEqual(written);
  });

  it('may use another, and loop over an input', async () => {
    const one = moduleOf('one', { name: { type: 'string' } }, [table(x('inputs.name'))]);
    const many = moduleOf('many', { names: { type: 'list', default: x('vars.names') } }, [
      instance('one', undefined, { name: x('each.value') }, { forEach: x('inputs.names') }),
    ]);
    expect(await labelsOf(loadWith('names: [a, b]', instance('many', 'all'), many, one))).toEqual([
      'RouteTable/a',
      'RouteTable/b',
    ]);
  });

  it('sees nothing of its instance but the inputs', async () => {
    const module = moduleOf('m', {}, [table(x('each.value'))]);
    await only(load(module, instance('m', 'i', {}, { forEach: ['a'] })), 'error bad-expression');
  });

  it('passes on a ref and a secret', async () => {
    const inputs = { password: { type: 'string' }, table: { type: 'string' } };
    const module = moduleOf('m', inputs, [
      server('orders', { administratorLoginPassword: x('inputs.password') }),
      subnet('shop/a', { routeTable: x('inputs.table') }),
    ]);
    const given = { password: { secret: 'orders-password' }, table: { ref: 'RouteTable/t' } };
    expect(await resourcesOf(load(module, instance('m', 'i', given), table('t')))).toEqual(
      await resourcesOf(load(server('orders'), subnet('shop/a', { routeTable: given.table }), table('t'))),
    );
  });

  it('refuses a password that is passed in, and does not show it', async () => {
    const module = moduleOf('m', { it: { type: 'string' } }, [
      server('orders', { administratorLoginPassword: x('inputs.it') }),
    ]);
    const error = await only(load(module, instance('m', 'i', { it: 'hunter2' })), 'error literal-secret');
    expect(JSON.stringify(error)).not.toContain('hunter2');
  });

  it('leaves out an optional input that has no value', async () => {
    const module = moduleOf('m', { a: { type: 'string', default: null } }, [
      table('t', { a: x('inputs.a'), b: 'b' }),
    ]);
    expect((await resourcesOf(load(module, instance('m', 'i'))))[0].body.tags).toEqual({ b: 'b' });
  });

  it('counts an optional input that has no value as missing', async () => {
    const tags = {
      a: x('has(inputs.a)'),
      b: x('inputs.?a.orValue("b")'),
      c: x('inputs.a == null ? null : "c"'),
    };
    const module = moduleOf('m', { a: { type: 'string', default: null } }, [table('t', tags)]);
    expect((await resourcesOf(load(module, instance('m', 'i'))))[0].body.tags).toEqual({
      a: 'false',
      b: 'b',
    });
  });

  const withPassword = (name) => server(name, { administratorLoginPassword: x('each.value') });
  it.each([
    ['an item', 'list: [Hunter2x]', [{ ...withPassword('ORDERS'), forEach: x('vars.list') }]],
    [
      'an item that looks like a name',
      'list: [hunter2-x]',
      [{ ...withPassword('orders'), forEach: x('vars.list') }],
    ],
    ['a key', 'PASSWORD: Hunter2x\nm: {}', [table('t', { a: x('vars.m[vars.PASSWORD]') })]],
    [
      'an input',
      '',
      [
        moduleOf('m', { adminPassword: { type: 'number' } }, []),
        instance('m', 'i', { adminPassword: 'Hunter2x' }),
      ],
    ],
  ])('shows no password that is %s', async (_name, variables, documents) => {
    const { diagnostics } = await loadWith(variables, ...documents);
    expect(diagnostics).not.toEqual([]);
    expect(JSON.stringify(diagnostics)).not.toMatch(/hunter2/i);
  });

  it('takes an input by its declared type, from its source text', async () => {
    const module = yaml(
      moduleOf('m', { a: { type: 'string' }, b: { type: 'string' }, n: { type: 'number' } }, [
        table('t', { a: x('inputs.a + inputs.b + string(inputs.n + 1)') }),
      ]),
    );
    const call =
      'apiVersion: trueup/v1\nkind: ModuleInstance\nspec: { module: m, inputs: { a: 1.30, b: 7, n: "2.0" } }\n';
    expect((await resourcesOf(loadWith('', module, call)))[0].body.tags.a).toBe('1.3073');
  });
});

describe('an error in a module', () => {
  it('names its line, the instance and the item, once for all items', async () => {
    const error = await only(
      loadTeams(teams(40), TEAM.replace('addressPrefix', 'adressPrefix')),
      'error unknown-field',
    );
    expect(error).toMatchObject({ file: 'z/team.yaml', line: 12 });
    expect(error.message).toBe(
      'Unknown field adressPrefix. Did you mean addressPrefix? This is for ModuleInstance t0 at teams.yaml:1, item t0 at trueup.yaml:5. 39 more uses of this line have such a problem.',
    );
    expect(error.frame.lines.join('\n')).toContain('adressPrefix');
  });

  it('is reported once also where its words differ from item to item', async () => {
    const { message } = await only(loadTeams(teams(300)), 'error bad-expression');
    expect(message).toMatch(/no 256\..*item t256 at trueup.yaml:261\. 43 more/);
  });

  it('is told once also if a plan finds it', async () => {
    const { resources, explain } = await loadTeams(teams(40));
    const findings = resources
      .filter(({ kind }) => kind === 'RouteTable')
      .map(({ id }) => ({ id, path: [], severity: 'error', code: 'name-taken', message: `${id} is taken.` }));
    expect(explain(findings)).toMatchObject([{ line: 15, message: expect.stringContaining('39 more uses') }]);
  });

  it('names both items whose resources collide', async () => {
    const { diagnostics } = await loadTeams([...teams(3), { name: 'late', slot: 1 }]);
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^(?=.*late)(?=.*t1).*trueup.yaml:\d/),
    ]);
  });

  it.each([
    [{ name: 'a', slto: 1 }, 'unknown-input', 'This module has no input slto. Did you mean slot?'],
    [{ name: 'a', slot: 1, colour: 'red' }, 'unknown-input', 'Its inputs are name, slot, routed.'],
    [{ name: 'a' }, 'missing-field', 'The input slot has no value.'],
    [{ name: 'a', slot: 'one' }, 'wrong-type', 'slot takes a number'],
    [{ name: 'a', slot: [1] }, 'wrong-type', 'slot is a list'],
    [{ name: 'a', slot: 1, routed: 'maybe' }, 'wrong-type', 'true or false'],
  ])('for the inputs %j names the line of the item', async (team, code, words) => {
    const { message, file, line } = await only(loadTeams([team]), `error ${code}`);
    expect(message).toContain(words);
    expect(`${file}:${line} ${message}`).toContain('trueup.yaml:5');
  });

  const SIZE = { size: { type: 'string', allowed: ['small', 'large'], default: 'small' } };
  const uses = (name, other) => moduleOf(name, {}, [instance(other, 'i')]);
  it.each([
    [
      'a value that is not allowed',
      [moduleOf('m', SIZE, []), instance('m', 'i', { size: 'lrage' })],
      'bad-value',
      'Did you mean large?',
    ],
    [
      'a default that is not allowed',
      [moduleOf('m', { size: { ...SIZE.size, default: 'x' } }, [])],
      'bad-value',
      'Use one of small, large.',
    ],
    ['an input with no type', [moduleOf('m', { a: {} }, [])], 'missing-field', 'Set type'],
    ['a misspelt type', [moduleOf('m', { a: { type: 'bool' } }, [])], 'bad-value', 'boolean'],
    [
      'an undeclared input, even if unused',
      [moduleOf('m', SIZE, [table(x('has(inputs.szie)'))])],
      'unknown-input',
      'Did you mean size?',
    ],
    [
      'a misspelt module',
      [moduleOf('team', {}, []), instance('taem', 'i')],
      'unknown-module',
      'Did you mean team?',
    ],
    ['no module', [instance(undefined, 'i')], 'missing-field', 'spec.module'],
    ['no resources', [moduleOf('m', {}, undefined), instance('m', 'i')], 'missing-field', 'spec.resources'],
    [
      'two modules of one name',
      [moduleOf('m', {}, []), moduleOf('m', {}, [])],
      'duplicate-resource',
      'a.yaml:4',
    ],
    [
      'a misspelt kind',
      [moduleOf('m', {}, [manifest('Subnte', 'a')]), instance('m', 'i')],
      'unknown-kind',
      'Subnet',
    ],
    [
      'a foreign document',
      [moduleOf('m', {}, [{ apiVersion: 'v1', kind: 'ConfigMap' }])],
      'unsupported-kind',
      'Move this out',
    ],
    [
      'a module in a module',
      [moduleOf('m', {}, [moduleOf('n', {}, [])])],
      'unsupported-kind',
      'ModuleInstance',
    ],
    ['recursion', [uses('a', 'b'), uses('b', 'a'), instance('a', 'i')], 'cycle', 'a → b → a'],
    [
      'a lifecycle on an instance',
      [moduleOf('m', {}, []), instance('m', 'i', {}, { lifecycle: {} })],
      'unknown-field',
      'lifecycle',
    ],
    [
      'an instance with no apiVersion',
      [moduleOf('m', {}, []), { ...instance('m', 'i'), apiVersion: undefined }],
      'near-miss',
      'apiVersion',
    ],
  ])('is clear for %s', async (_name, documents, code, words) => {
    expect((await only(load(...documents), `error ${code}`)).message).toContain(words);
  });
});

it("another tool's Module is still skipped", async () => {
  const other = { kind: 'Module', name: 'api', type: 'container', spec: { image: 'api' } };
  const desired = await loadFiles({ 'a.yaml': yaml(table('t')), 'garden.yaml': yaml(other) });
  expect([codesOf(desired), desired.skipped.length]).toEqual([[], 1]);
});
