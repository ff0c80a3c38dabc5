import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { folderSchema, singleSchema } from '../../src/manifest/json-schema/index.ts';
import { catalog } from '../support/catalog.ts';
import { packagePath } from '../support/cli.ts';
import { startLanguageServer } from './language-server.ts';

const document = (kind, ...lines) => ['apiVersion: trueup/v1', `kind: ${kind}`, ...lines, ''].join('\n');
const server = (...lines) => document('PostgreSQLFlexibleServer', ...lines);
const moduleOf = (...lines) =>
  document('Module', 'spec:', '  resources:', ...lines.map((line) => `    ${line}`));
const inputs = (text) => document('Module', 'spec:', `  inputs: ${text}`);
const patch = (target, ...lines) => document('Patch', `target: ${target}`, ...lines);
const SERVER = 'PostgreSQLFlexibleServer/orders';
const COMMIT = '0123456789abcdef0123456789abcdef01234567';

const folder = mkdtempSync(join(tmpdir(), 'trueup-test-'));
const compile = (schema) => new Ajv({ strict: false }).compile(schema);
let editor, isValid;

beforeAll(async () => {
  const schema = folderSchema(catalog);
  mkdirSync(join(folder, '.vscode'));
  writeFileSync(join(folder, '.vscode/schema.json'), JSON.stringify(schema));
  editor = await startLanguageServer(folder, { './.vscode/schema.json': '**/*.yaml' });
  isValid = compile(schema);
}, 60_000);
afterAll(() => {
  editor?.close();
  rmSync(folder, { recursive: true });
});

test('every example is valid', () => {
  const files = readdirSync(packagePath('examples'), { recursive: true }).filter((file) =>
    file.endsWith('.yaml'),
  );
  const documentsIn = (file) =>
    parseAllDocuments(readFileSync(packagePath('examples', file), 'utf8'), { merge: true });
  expect(files.length).toBeGreaterThan(30);
  expect(files.filter((file) => documentsIn(file).some((each) => !isValid(each.toJS())))).toEqual([]);
});

describe('Ajv and the editor both', () => {
  test.each([
    ['a namespace, for Kustomize', server('metadata: { name: a, namespace: b }')],
    ['a Kustomize patch that deletes', server('$patch: delete')],
    ['one that deletes a Patch', document('Patch', '$patch: delete')],
    ['one that replaces a mapping', server('spec: { $patch: replace, sku: { $patch: replace } }')],
    ['one that edits inputs', inputs('{ $patch: merge, a: { $patch: delete } }')],
    ['a choice in another case', server('spec: { sku: { tier: BURSTABLE } }')],
    ['a version that is newer than the schema', server('spec: { properties: { version: 19 } }')],
    ['the same in quotes', server('spec: { properties: { version: "19" } }')],
    ['the next generation of a SKU', document('LoadBalancer', 'spec: { sku: { name: StandardV2 } }')],
    [
      'flags',
      document('StorageAccount', 'spec: { properties: { networkAcls: { bypass: "Logging, Metrics" } } }'),
    ],
    [
      'any choice at another version',
      document('PostgreSQLFlexibleServer@2031-01-01', 'spec: { sku: { tier: New } }'),
    ],
    ['a loop and a condition', server('forEach: [a, b]', 'when: false')],
    ['a loop over a map', server('forEach: { a: 1 }', 'when: ${{ each.value > 0 }}')],
    [
      'expressions for a loop, a body and a lifecycle',
      server('forEach: ${{ a }}', 'spec: ${{ a }}', 'lifecycle: ${{ a }}'),
    ],
    [
      'expressions for every type of field',
      server(
        'dependsOn: ${{ a }}',
        'spec:',
        '  tags: ${{ a }}',
        '  sku: { tier: "${{ a }}", "${{ a }}": 1 }',
        '  properties:',
        '    administratorLoginPassword: ${{ a }}',
        '    backup: ${{ a }}',
        '    storage: { storageSizeGB: "${{ a }}" }',
      ),
    ],
    ['an expression for a reference', document('Subnet', 'spec: { properties: { routeTable: "${{ a }}" } }')],
    [
      'inputs',
      inputs('{ a: { type: list, default: [1], description: A }, b: { type: number, allowed: [1] } }'),
    ],
    [
      'all that a module may hold',
      moduleOf(
        '- { kind: Subnet, when: "${{ a }}", spec: { properties: { addressPrefix: "${{ a }}" } } }',
        '- { apiVersion: trueup/v1, kind: ModuleInstance, spec: { module: a } }',
        '- { kind: Patch, target: Subnet/a }',
        '- { apiVersion: network.azure.com/v1api20201101, kind: RouteTable, spec: { owner: { name: a } } }',
      ),
    ],
    [
      'an instance',
      document(
        'ModuleInstance',
        'metadata: { namespace: a, labels: { a: b } }',
        'spec: { module: a, inputs: { b: [1] } }',
      ),
    ],
    [
      'null anywhere in a patch',
      patch(
        SERVER,
        'lifecycle: { deletion: null }',
        'spec: { sku: { tier: null }, tags: { a: null }, properties: { backup: null, administratorLoginPassword: null } }',
      ),
    ],
    ['a patch whose kind is an expression', patch('${{ a }}', 'spec: { anything: 1 }')],
    [
      "a child's patch, by ARM type",
      patch('Microsoft.Network/virtualNetworks/subnets/a/b', 'spec: { properties: { addressPrefix: a } }'),
    ],
    [
      'the settings of an environment',
      `extends: ../base/trueup.yaml\nkustomize: true\nvariables: { a: { b: [1] } }\ninclude: [a, { path: b }, { path: c, commit: ${COMMIT} }]`,
    ],
    ["a linter's settings", 'extends: default\nrules: { a: 1 }'],
    ['a file of another tool with a key near one of ours', 'version: 3\nincludes: { a: b }'],
    ['a list', '- a'],
  ])('accept %s', async (_what, text) => {
    expect([isValid(parse(text)), await editor.problems(text)]).toEqual([true, []]);
  });

  test.each([
    ['a slip in a choice', server('spec: { sku: { tier: Burstible } }'), /^3: .*Burstable/],
    ['an unknown choice', server('spec: { sku: { tier: Nonsense } }'), /^3: .*Burstable/],
    ['a number for a choice', server('spec: { sku: { tier: 5 } }'), /^3: .*Burstable/],
    ['a wrong lifecycle', server('lifecycle: { deletion: destroy }'), /^3: .*orphan/],
    ['a wrong policy', 'policy: { drift: fix }', /^1: .*correct/],
    ['an unknown key', server('foreach: [a]'), /^3: .*foreach/],
    ['a slip for apiVersion', server().replace('apiVersion', 'apiversion'), /^1: .*apiversion/],
    ['settings that are one misspelt key', 'polcy: { maxDeletes: 1 }', /^1: .*polcy/],
    ['an unknown key beside extends', 'extends: ../trueup.yaml\nnonsense: 1', /^2: .*nonsense/],
    ['a short commit', 'include: [{ path: a, commit: abc123f }]', /^1: .*40 digits/],
    ['a pin without a path', `include: [{ commit: ${COMMIT} }]`, /^1: .*path/],
    ['text for a loop', server('forEach: teams'), /^3: .*a list or a mapping/],
    ['text for a condition', server('when: maybe'), /^3: /],
    ['text for a mapping', server('spec: { sku: large }'), /^3: .*a mapping/],
    ['an expression for a kind', document('${{ a }}'), /^2: .*short kind/],
    ['an input without a type', inputs('{ a: { default: 1 } }'), /^4: .*type/],
    ['an input of an unknown type', inputs('{ a: { type: text } }'), /^4: .*string/],
    ['a wrong field in a module', moduleOf('- { kind: Subnet, spec: { propertys: {} } }'), /^5: .*propertys/],
    ['a module in a module', moduleOf('- kind: Module'), /^5: .*ModuleInstance/],
    ['an expression for an apiVersion', moduleOf('- apiVersion: ${{ a }}'), /^5: .*apiVersion/],
    ['a wrong field of an instance', document('ModuleInstance', 'spec: { modul: a }'), /^3: .*modul/],
    ['a patch without a target', document('Patch'), /^1: .*target/],
    ['a target on a resource', server('target: a'), /^3: .*target/],
    ['a wrong choice in a patch', patch(SERVER, 'spec: { sku: { tier: Burstible } }'), /^4: .*Burstable/],
    [
      'a wrong field, by ARM type',
      patch('microsoft.network/routetables/a', 'spec: { skew: 1 }'),
      /^4: .*skew/,
    ],
  ])('refuse %s', async (_what, text, problem) => {
    expect([isValid(parse(text)), await editor.problems(text)]).toEqual([
      false,
      [expect.stringMatching(problem)],
    ]);
  });
});

describe('the editor', () => {
  test('knows trueup.yaml by its name, whatever it holds', async () => {
    const files = ['trueup.yaml', 'envs/prod/trueup.yaml', 'not-trueup.yaml'];
    const problems = await Promise.all(files.map((file) => editor.problemsIn(file, 'nonsense: 1')));
    const marked = [expect.stringContaining('nonsense')];
    expect(problems).toEqual([marked, marked, []]);
  });

  test.each([
    ['the kinds that are no resource', document('‸'), 'ModuleInstance'],
    ['a loop', server('for‸'), 'forEach'],
    ['a flag', server('when: ‸'), 'true'],
    ["an input's type", document('Module', 'spec:', '  inputs:', '    a:', '      type: ‸'), 'list'],
    ['a kind in a module', moduleOf('- kind: ‸'), 'Subnet'],
    [
      'a body in a module',
      moduleOf('- kind: Subnet', '  spec:', '    properties:', '      addr‸'),
      'addressPrefix',
    ],
    ["an instance's fields", document('ModuleInstance', 'spec:', '  ‸'), 'module'],
    ["a patch's fields", document('Patch', '‸'), 'target'],
    ["a patch's body", patch(SERVER, 'spec:', '  sku:', '    tier: ‸'), 'Burstable'],
    ['a pin', 'include:\n  - path: a\n    ‸\n', 'commit'],
    ['extends', 'include: [a]\n‸\n', 'extends'],
  ])('completes %s', async (_what, text, label) => {
    expect(await editor.completions(text)).toContain(label);
  });
});

test.each([
  ['Module', moduleOf('- { kind: Subnet, spec: {} }'), moduleOf('- { kind: Subnet, spec: { skew: 1 } }')],
  ['moduleinstance', document('ModuleInstance', 'forEach: [a]'), document('Patch')],
  ['Patch', patch(SERVER, 'spec: { sku: null }'), document('Patch')],
  ['PostgreSQLFlexibleServer', server('when: true'), server('spec: { sku: { tier: Nonsense } }')],
  ['trueup.yaml', 'extends: a.yaml', 'nonsense: 1'],
])('the schema of %s alone tells right from wrong', (name, right, wrong) => {
  const judge = compile(singleSchema(catalog, name));
  expect([judge(parse(right)), judge(parse(wrong))]).toEqual([true, false]);
});
