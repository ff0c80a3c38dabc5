import { describe, expect, it } from 'vitest';
import { DEFAULT_POLICY } from '../../src/core/policy.ts';
import { address, loadFiles, manifest, named, only, resourcesOf, SETTINGS, subnet, yaml } from './support.ts';

const TABLE = yaml(manifest('RouteTable', 'rt'));
const withSettings = (text, content = TABLE) =>
  loadFiles({ 'trueup.yaml': SETTINGS + text, 'a.yaml': content });

describe('variables', () => {
  const VARIABLES = {
    ENV: 'prod',
    EMPTY: '',
    NAME: 'shop-${ENV}',
    TRICK: 'a\nkind: b',
    LOOP: '${LOOP}',
    prod_SIZE: 'L',
  };
  const tagged = (text, variables = VARIABLES) =>
    withSettings(yaml({ variables }), yaml(manifest('RouteTable', 'rt', { tags: { a: text } })));

  it.each([
    ['${ENV}-${ENV}', 'prod-prod'],
    ['${NAME}', 'shop-prod'],
    ['${ENV:=dev}', 'prod'],
    ['${OTHER:=dev}', 'dev'],
    ['${EMPTY:-dev}', 'dev'],
    ['${OTHER:=${ANOTHER:-${ENV}}-x}', 'prod-x'],
    ['${${ENV}_SIZE}', 'L'],
    ['$${ENV} costs $5', '${ENV} costs $5'],
    ['${TRICK}', 'a\nkind: b'],
  ])('turn %s into %j', async (text, value) => {
    expect((await resourcesOf(tagged(text)))[0].body.tags).toEqual({ a: value });
  });

  it('take the type of their field', async () => {
    const [ip] = await resourcesOf(
      withSettings('variables: { N: 10 }', yaml(address('ip', { idleTimeoutInMinutes: '${N}' }))),
    );
    expect(ip.body.properties.idleTimeoutInMinutes).toBe(10);
  });

  it('never come from the environment', async () => {
    expect(process.env.PATH).toBeTruthy();
    await only(tagged('${PATH}'), 'error unset-variable');
  });

  it.each(['${ENV', '${}', '${ENV%x}', '${LOOP}'])('refuse %s', async (text) => {
    await only(tagged(text), 'error bad-variable');
  });

  it('cannot multiply without bound', async () => {
    const doubling = Array.from({ length: 40 }, (_, at) => [`V${at + 1}`, `\${V${at}}\${V${at}}`]);
    await only(tagged('${V40}', { V0: 'x', ...Object.fromEntries(doubling) }), 'error bad-variable');
  });

  it('are left alone in documents that are not ours', async () => {
    expect(await resourcesOf(withSettings('', `${TABLE}---\nrun: echo \${HOME}`))).toHaveLength(1);
  });

  it('cause one error when a name is made of an unset one', async () => {
    const documents = [
      manifest('RouteTable', '${X}'),
      subnet('net/app', { routeTable: { ref: 'RouteTable/rt' } }),
    ];
    await only(withSettings('', yaml(...documents)), 'error unset-variable');
  });
});

describe('defaults', () => {
  const withDefaults = (...documents) =>
    resourcesOf(
      loadFiles({
        'trueup.yaml': yaml({
          defaults: { resourceGroup: 'shop', location: 'uksouth', tags: { team: 'shop', env: 'prod' } },
        }),
        'a.yaml': yaml(...documents),
      }),
    );

  it("give way to a manifest's own values", async () => {
    const [table] = await withDefaults(
      manifest('RouteTable', 'rt', { location: 'ukwest', tags: { Env: 'test' } }),
    );
    expect(table.body).toEqual({ location: 'ukwest', tags: { team: 'shop', Env: 'test' } });
  });

  it('apply only where they can be written', async () => {
    const observed = manifest('RouteTable', 'rt', {}, { lifecycle: { observe: true } });
    const resources = await withDefaults(
      manifest('PrivateDnsZone', 'shop.internal'),
      subnet('net/app'),
      observed,
    );
    expect(['shop.internal', 'app', 'rt'].map((name) => Object.keys(named(resources, name).body))).toEqual([
      ['tags'],
      ['properties'],
      [],
    ]);
  });
});

describe('trueup.yaml', () => {
  it('gives the policy', async () => {
    const policy = {
      drift: 'propose',
      maxDeletes: 0,
      maxProposals: 0,
      approve: ['restart'],
      approvers: ['octocat'],
      allowAuthor: false,
    };
    expect((await withSettings(yaml({ policy }))).policy).toEqual(policy);
    expect((await withSettings('')).policy).toEqual(DEFAULT_POLICY);
  });

  it.each([
    ['policy: { windows: [{ cron: "0 2 * * 6" }] }', 'bad-value'],
    ['policy: { maxDelete: 1 }', 'unknown-field'],
    ['policy: { maxDeletes: -1 }', 'bad-value'],
    ['policy: { maxProposals: -1 }', 'bad-value'],
    ['policy: { maxProposals: 1.5 }', 'wrong-type'],
    ['policy: { approve: [everything] }', 'bad-value'],
    ['include: base', 'wrong-type'],
    ['---\npolicy: {}', 'syntax'],
  ])('refuses %j', async (text, code) => {
    expect((await only(withSettings(text), `error ${code}`)).file).toBe('trueup.yaml');
  });

  it('causes no errors elsewhere when it does not parse', async () => {
    await only(
      withSettings('variables: [', yaml(manifest('RouteTable', 'rt', { tags: { a: '${A}' } }))),
      'error syntax',
    );
  });

  it('is never ignored in silence under another name or in another folder', async () => {
    await only(loadFiles({ 'a.yaml': TABLE, 'trueup.yml': SETTINGS }), 'error near-miss');
    await only(loadFiles({ 'a.yaml': TABLE, 'prod/trueup.yaml': SETTINGS }), 'warning no-effect');
  });
});
