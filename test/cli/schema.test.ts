import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { jsonSchema, schemaNames } from '../../src/manifest/json-schema/index.ts';
import { catalog } from '../support/catalog.ts';
import { filesIn, packagePath, runCli } from '../support/cli.ts';
import { startLanguageServer } from './language-server.ts';

const head = (kind) => `apiVersion: trueup/v1\nkind: ${kind}\nmetadata:\n  name: app\n`;
const spec = (kind, ...lines) =>
  `${head(kind)}spec:\n  properties:\n${lines.map((line) => `    ${line}\n`).join('')}`;

describe('in yaml-language-server', () => {
  const folder = mkdtempSync(join(tmpdir(), 'trueup-test-'));
  let editor;

  beforeAll(async () => {
    writeFileSync(join(folder, 'schema.json'), (await runCli(['schema'])).stdout);
    editor = await startLanguageServer(folder, join(folder, 'schema.json'));
  });
  afterAll(() => {
    editor?.close();
    rmSync(folder, { recursive: true });
  });

  test.each(['shop', 'everything'])('the example %s has no diagnostics', async (example) => {
    const files = Object.values(filesIn(packagePath('examples', example)));
    expect(files.length).toBeGreaterThan(4);
    expect((await Promise.all(files.map(editor.problems))).flat()).toEqual([]);
  });

  test.each([
    [
      'a variable for a number, a flag and a choice',
      spec('SecurityRule', 'priority: ${P}', 'access: ${A:=Allow}'),
    ],
    [
      'a number for text, and a choice in another case',
      spec('SecurityRule', 'destinationPortRange: 443', 'access: allow'),
    ],
    [
      'both forms of a reference',
      spec('Subnet', 'routeTable: { ref: RouteTable/a }', 'natGateway: { id: { ref: NatGateway/a } }'),
    ],
    [
      'a live value for a list',
      spec('Subnet', 'addressPrefixes: { ref: Subnet/b, field: properties.addressPrefixes }'),
    ],
    [
      'an inline child',
      spec('VirtualNetwork', 'subnets: [{ name: a, properties: { addressPrefix: 10.0.0.0/24 } }]'),
    ],
    [
      'a secret',
      spec('PostgreSQLFlexibleServer', 'administratorLoginPassword: { secret: a, generate: true }'),
    ],
    ['null and yes', spec('RouteTable', 'routes: null', 'disableBgpRoutePropagation: yes')],
    ['a document of another tool', 'apiVersion: v1\nkind: Subnet\nspec: { anything: 1 }\n'],
  ])('%s passes', async (_what, text) => {
    expect(await editor.problems(text)).toEqual([]);
  });

  test.each([
    ['field', spec('Subnet', 'adressPrefix: 10.0.0.0/24'), /^7: .*adressPrefix/],
    ['kind', head('Subnett'), /^2: .*Subnet/],
    ['number', spec('SecurityRule', 'priority: high'), /^7: /],
    ['lifecycle', `${head('Subnet')}lifecycle:\n  deletion: keep\n`, /^6: .*orphan/],
    ['setting', 'defaults:\n  locaton: westeurope\n', /^2: .*locaton/],
    ['secret', spec('PostgreSQLFlexibleServer', 'administratorLoginPassword: hunter2'), /^7: .*secret/],
  ])('a wrong %s is flagged at its line', async (_what, text, problem) => {
    expect(await editor.problems(text)).toEqual([expect.stringMatching(problem)]);
  });

  test.each([
    ['kinds', 'apiVersion: trueup/v1\nkind: ‸\n', 'ManagedCluster'],
    ["a kind's fields", spec('Subnet', 'addr‸'), 'addressPrefix'],
    ['values', spec('SecurityRule', 'access: ‸'), 'Deny'],
    ['references', spec('Subnet', 'routeTable:', '  ‸'), 'ref'],
    ['settings', 'policy:\n  ‸\n', 'maxDeletes'],
  ])('%s are completed', async (_what, text, label) => {
    expect(await editor.completions(text)).toContain(label);
  });

  test("neither read-only fields nor another kind's are offered", async () => {
    const labels = await editor.completions(spec('Subnet', '‸'));
    expect(labels).toContain('delegations');
    expect(labels.filter((label) => ['provisioningState', 'addressSpace'].includes(label))).toEqual([]);
  });

  test.each([
    ["Azure's fields", spec('Subnet', 'address‸Prefix: 10.0.0.0/24'), 'address prefix for the subnet'],
    ['what is immutable', spec('AgentPool', 'max‸Pods: 30'), 'cannot change after creation'],
    ["trueup's fields", `${head('Subnet')}lifecycle:\n  obs‸erve: true\n`, 'never writes'],
  ])('hovering explains %s', async (_what, text, words) => {
    expect(await editor.hover(text)).toContain(words);
  });
});

test('each schema is valid JSON Schema', () => {
  const ajv = new Ajv({ strict: false });
  expect(
    [undefined, ...schemaNames(catalog)].filter((name) => !ajv.validateSchema(jsonSchema(catalog, name))),
  ).toEqual([]);
});

test("a kind's schema takes that kind alone, and trueup.yaml has its own", async () => {
  const validator = async (name) =>
    new Ajv({ strict: false }).compile(JSON.parse((await runCli(['schema', name])).stdout));
  const [subnet, settings] = await Promise.all([validator('subnet'), validator('trueup.yaml')]);
  const manifest = { apiVersion: 'trueup/v1', kind: 'Subnet', spec: { properties: { addressPrefix: 'x' } } };

  expect(
    [manifest, { ...manifest, kind: 'Route' }, { ...manifest, spec: { sku: {} } }].map((each) =>
      subnet(each),
    ),
  ).toEqual([true, false, false]);
  expect([settings({ variables: { ENV: 1 } }), settings(manifest)]).toEqual([true, false]);
});

test('a misspelt kind gets a suggestion', async () => {
  expect(await runCli(['schema', 'Subnett'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Did you mean Subnet?'),
  });
});
