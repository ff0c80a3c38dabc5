import { describe, expect, it } from 'vitest';
import { loadFiles, manifest, network, only, resourcesOf, server, yaml } from '../support.ts';
import { loadWith, table, x } from './support.ts';

const VARIABLES = `ENV: prod
N: 3
RATE: 0.5
ON: true
VERSION: 1.30
CODE: 007
QUOTED: '3'
RANGE: 10.1.0.0/16
zones: [1, 2]
ports: { 80: http }
teams: { orders: { slot: 1 }, constructor: { slot: 2 }, __proto__: { slot: 3 } }`;

const tagged = (text, variables = VARIABLES) => loadWith(variables, table('t', { a: text }));
const tagOf = async (text, variables) => (await resourcesOf(tagged(text, variables)))[0].body.tags.a;

describe('an expression', () => {
  it.each([
    [x('vars.ENV'), 'prod'],
    ['${{vars.ENV}}-${ENV}-${{ vars.N + 1 }}', 'prod-prod-4'],
    [x('vars.RATE * 3.0'), '1.5'],
    [x('vars.ON ? "yes" : "no"'), 'yes'],
    [x('vars.QUOTED + "1"'), '31'],
    [x('vars.teams.constructor.slot + vars.teams["__proto__"].slot'), '5'],
    [x('vars.teams.map(name, name.upperAscii()).join("+")'), 'ORDERS+CONSTRUCTOR+__PROTO__'],
    [x('{"a": {"b": "}}"}}.a.b'), '}}'],
    [x('has(vars.NONE) ? vars.NONE : vars.?OTHER.orValue("neither")'), 'neither'],
    [x('"N" in vars && vars.ENV.matches("^(?i)PR")'), 'true'],
    [x('range(3).map(n, string(n)).join()'), '012'],
    [x('merge(vars.teams.orders, {"slot": 2, "b": 3}).map(key, key).join(",")'), 'slot,b'],
    [x('merge(vars.teams.orders, {"slot": 2}).slot'), '2'],
    [x('["a", "b"].map(t, ["1", "2"].map(n, t + n)).flatten().join()'), 'a1a2b1b2'],
    [x('"a-b-c".replace("-", "$&")'), 'a$&b$&c'],
    [x('vars.ON ? "a" : null'), 'a'],
    [x('vars.N != "*" && vars.N != "" && vars.teams != "" && 1 in {1: "a"}'), 'true'],
    [x('has(vars.teams["orders"].slot) && has((vars.teams).orders) && !has(vars.teams.none)'), 'true'],
    [x('vars.ENV != null && vars.N == 3.0 && !(1 in []) && 1 in ["a", 1]'), 'true'],
    ['${NONE:=$${{a}}', '${{a}'],
    ['${NONE:=${{ vars.N }}}', '3'],
    ['$${{ vars.ENV }}', '${{ vars.ENV }}'],
    [x('"${ENV}"'), '${ENV}'],
    [`${x('vars.ENV')}\n`, 'prod'],
  ])('%j gives %j', async (text, expected) => {
    expect(await tagOf(text)).toBe(expected);
  });

  it.each([
    ['vars.VERSION', '1.30'],
    ['"v" + vars.VERSION', 'v1.30'],
    ['[vars.CODE][0]', '007'],
  ])('keeps the digits of %s', async (source, expected) => {
    expect(await tagOf(x(source))).toBe(expected);
  });

  it('keeps its type when it is the whole value, also where no schema gives one', async () => {
    const properties = {
      number: x('vars.N * 2'),
      text: x('string(vars.N)'),
      digits: `${x('vars.N')}${x('vars.N')}`,
      flag: x('!vars.ON'),
      list: x('vars.zones + [3]'),
      map: x('{"slot": vars.teams.orders.slot}'),
      none: x('null'),
      [x('vars.ENV')]: 'key',
    };
    const thing = manifest('Contoso.Things/things@2024-01-01', 't', { properties });
    const { resources } = await loadWith(VARIABLES, thing);
    expect(resources[0].body.properties).toEqual({
      number: 6,
      text: '3',
      digits: '33',
      flag: false,
      list: [1, 2, 3],
      map: { slot: 1 },
      prod: 'key',
    });
  });

  it('cannot change the structure of a document with a text', async () => {
    expect(await tagOf(x('vars.A'), 'A: "{ ref: x }\\nb: $${B}"')).toBe('{ ref: x }\nb: ${B}');
  });

  it.each([
    ['cidrSubnet("10.1.0.0/16", 8, 0)', '10.1.0.0/24'],
    ['cidrSubnet("10.1.0.0/16", 4, 15)', '10.1.240.0/20'],
    ['cidrSubnet("fd00:fd12:3456:7800::/56", 16, 162)', 'fd00:fd12:3456:7800:a200::/72'],
    ['cidrHost("10.12.112.0/20", 268)', '10.12.113.12'],
    ['cidrHost("10.1.0.0/24", -2)', '10.1.0.254'],
  ])('%s is %s', async (source, expected) => {
    expect(await tagOf(x(source))).toBe(expected);
  });

  it.each([
    [x('vars.EVN'), 'unset-variable', 'Did you mean ENV?'],
    [x('vars.teams.order.slot'), 'bad-expression', 'vars.teams has no order. Did you mean orders?'],
    [x('vars.teams.orders.size'), 'bad-expression', 'has()'],
    [x('vars.zones[2]'), 'bad-expression', 'out of bounds'],
    [x('prod'), 'bad-expression', 'prod is not known'],
    [x('each.key'), 'bad-expression', 'only in a document with forEach'],
    [x('inputs.name'), 'bad-expression', 'only in the resources of a Module'],
    [x('vars.ENV + vars.N'), 'bad-expression', 'string(), int() and double() convert'],
    ...[
      'vars.N == "3"',
      '"no" != dyn(false)',
      'vars.VERSION == 1.30',
      '"1" in ["a", 1]',
      'vars.zones == ["1", "2"]',
      '80 in vars.ports',
    ].map((source) => [x(source), 'bad-expression', 'to CEL those differ']),
    [x('vars.N / 0'), 'bad-expression', 'division by zero'],
    [x('1.0 / 0.0'), 'bad-expression', 'YAML cannot hold'],
    [x('vars.?NONE'), 'bad-expression', 'orValue()'],
    [x('vars.ENV +'), 'bad-expression', 'Write it in CEL'],
    [x(''), 'bad-expression', 'Write it in CEL'],
    ['${{ vars.ENV }', 'bad-expression', 'Add the }}'],
    [x('1) + (2'), 'bad-expression', 'Write it in CEL'],
    [`a${x('null')}`, 'bad-expression', 'null cannot be part of a text'],
    [`a${x('vars.zones')}`, 'bad-expression', 'A list cannot be part of a text'],
    ['${teams}', 'bad-expression', 'Write ${{ vars.teams }} as the whole value'],
    [x('timestamp("2024-01-01T00:00:00Z").getHours()'), 'bad-expression', 'not available'],
    [x('vars.ENV.matches("(?=a)")'), 'bad-expression', 'error parsing regexp'],
    [x('cidrSubnet(vars.RANGE, 8, 256)'), 'bad-expression', 'numbered 0 to 255'],
    [x('cidrSubnet(vars.RANGE, 17, 0)'), 'bad-expression', '0 to 16 bits'],
    [x('cidrSubnet("10.1.2.0/16", 8, 0)'), 'bad-expression', 'Did you mean 10.1.0.0/16?'],
    [x('cidrHost(vars.ENV, 1)'), 'bad-expression', 'no address range'],
    [x('cidrHost("10.1.0.0/24", 256)'), 'bad-expression', 'numbered 0 to 255'],
    [x('vars.zones'), 'wrong-type', 'is a list, but takes text'],
  ])('%j is an error, never an empty value', async (text, code, words) => {
    const error = await only(tagged(text), `error ${code}`);
    expect(error).toMatchObject({ file: 'a.yaml', line: 7, message: expect.stringContaining(words) });
  });

  it('says nothing of what stands in a secret field', async () => {
    const written = server('orders', { administratorLoginPassword: 'a${{ hunter2 }}' });
    expect(JSON.stringify(await only(loadWith('A: b', written), 'error bad-expression'))).not.toContain(
      'hunter2',
    );
  });
});

describe('a variable', () => {
  it('may be made of others, in any order', async () => {
    const variables = `names: ${x('vars.teams.filter(t, t.on).map(t, t.name)')}
teams: [{ name: '\${ENV}-a', on: true }, { name: b, on: false }]
ENV: prod`;
    expect(await tagOf(x('vars.names.join()'), variables)).toBe('prod-a');
  });

  it('is not worked out unless it is used', async () => {
    expect(await tagOf(x('vars.A + "!"'), `B: ${x('1 / 0')}\nA: a`)).toBe('a!');
  });

  it('that fails is one error, at its own line, however often it is used', async () => {
    const tables = ['a', 'b'].map((name) => table(name, { a: '${A}', b: x('vars.A + "!"') }));
    expect(await only(loadWith(`A: ${x('1 / 0')}`, ...tables), 'error bad-expression')).toMatchObject({
      file: 'trueup.yaml',
      line: 3,
    });
  });

  it('cannot be made of itself', async () => {
    await only(tagged(x('vars.A'), `A: ${x('vars.B + "a"')}\nB: ['\${A}']`), 'error bad-variable');
  });

  it('can fill a list of a body, and a mistake in it is reported where it is written', async () => {
    const written = network('net', { subnets: x('vars.subnets') });
    const subnets = (key) => `subnets:\n- name: a\n  properties: { ${key}: 10.1.1.0/24 }`;
    expect(await resourcesOf(loadWith(subnets('addressPrefix'), written))).toHaveLength(2);
    expect(await only(loadWith(subnets('adressPrefix'), written), 'error unknown-field')).toMatchObject({
      file: 'trueup.yaml',
      line: 5,
    });
  });

  it('can fill the defaults and the policy', async () => {
    const settings = `variables: { tags: { team: shop }, ENV: prod }
defaults: { resourceGroup: shop, location: westeurope, tags: '${x('vars.tags')}' }
policy: { maxDeletes: '${x('vars.ENV == "prod" ? 0 : 50')}' }`;
    const { resources, policy } = await loadFiles({ 'trueup.yaml': settings, 'a.yaml': yaml(table('t')) });
    expect([resources[0].body.tags, policy.maxDeletes]).toEqual([{ team: 'shop' }, 0]);
  });
});
