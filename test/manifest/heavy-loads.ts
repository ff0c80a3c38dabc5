// Loads the case that the first argument names, as many times at once as the second says, and prints the outcome.
import { RUNAWAYS } from '../../scripts/bench/expansions.ts';
import { manifestsOf } from '../../scripts/bench/resources.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';

const MILLION = 1_000_000;
const SETTINGS = 'defaults:\n  resourceGroup: shop\n  location: westeurope\n';
const range = (length, make) => Array.from({ length }, (_, at) => make(at));
const files = (count, make) => Object.fromEntries(range(count, (at) => [`${at}.yaml`, () => make(at)]));
const manifest = (kind, name, rest = '') =>
  `apiVersion: trueup/v1\nkind: ${kind}\nmetadata: { name: ${name} }\n${rest}`;
const table = (at, rest) => manifest('RouteTable', `table-${at}`, rest);
const network = (name, rest = '') =>
  manifest(
    'VirtualNetwork',
    name,
    `${rest}\nspec: { properties: { subnets: [${range(10_000, (at) => `{ name: s${at} }`)}] } }`,
  );
const data = (last) =>
  `[${'{"id":12345,"name":"a record","values":[1,2,3,4,5,6,7,8,9]},'.repeat(200_000)}${last}]`;
const ALIASES = `a0: &a0 [${Array(9).fill('x')}]\n${range(3, (at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]\n`).join('')}`;
const DEFINITION = `---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  names:\n    kind: VirtualNetwork\n  versions:\n`;

const built = (kustomization, more) => ({
  'trueup.yaml': () => `${SETTINGS}kustomize: true`,
  'kustomization.yaml': () => JSON.stringify(kustomization),
  ...more,
});
/** Each level uses the next twice, under two prefixes. */
const diamond = (last) =>
  built(
    { resources: ['0'] },
    Object.fromEntries([
      ...range(30, (at) => [
        [`${at}/kustomization.yaml`, () => `resources: [../${at}a, ../${at}b]`],
        ...['a', 'b'].map((side) => [
          `${at}${side}/kustomization.yaml`,
          () => `resources: [../${at + 1}]\nnamePrefix: ${side}`,
        ]),
      ]).flat(),
      ['30/kustomization.yaml', () => `resources: [${last}]`],
      ['30/a.yaml', () => table('a')],
    ]),
  );
const operating = (operations) =>
  built({ resources: ['a.yaml'], patches: [{ target: {}, patch: JSON.stringify(operations) }] });
const tables = (kustomization) =>
  built(
    { resources: ['all.yaml'], ...kustomization },
    { 'all.yaml': () => range(10_000, (at) => table(at, 'spec: { tags: { a: b } }\n')).join('---\n') },
  );

const CASES = {
  'data files': () => files(5, () => data('{}')),
  'data that mentions our words': () => files(1, () => data('"a Subnet is a kind of trueup/v1"')),
  'definitions of our kinds': () => files(1, () => (DEFINITION + '    - a: b\n'.repeat(9000)).repeat(100)),
  'files of aliases': () => files(1500, () => ALIASES),
  'Kubernetes objects': () =>
    files(5000, () => `apiVersion: v1\nkind: Secret\ndata:\n${'  - a: b\n'.repeat(500)}`),
  'long lines': () => files(2, () => `kind${' '.repeat(MILLION)}\n${'a: # b'.repeat(MILLION)}`),

  'data with one of our kinds in it': () => files(1, () => data('{"kind":"Subnet"}')),
  'manifests with aliases': () => files(1500, (at) => table(at, ALIASES)),
  'more values than may be written': () => files(100, (at) => table(at, `a: [${Array(50_000).fill('{}')}]`)),
  'a huge scalar': () => files(1, (at) => table(at, `a: "${'x'.repeat(16 * MILLION)}"`)),
  'a scalar of empty lines': () => files(1, (at) => table(at, `a: |\n x${'\n'.repeat(5 * MILLION)} y`)),
  'aliases of a long scalar': () =>
    files(1, (at) => table(at, `a: &a ${'x'.repeat(MILLION)}\nb: [${Array(9000).fill('*a')}]`)),
  'stray brackets': () => files(1, (at) => table(at, ']'.repeat(MILLION))),
  'a long variable in every manifest': () => ({
    ...files(1, () => range(2000, (at) => table(at, 'spec: { tags: { a: "a${A}" } }')).join('\n---\n')),
    'trueup.yaml': () => `${SETTINGS}variables: { A: ${'x'.repeat(60_000)} }`,
  }),
  'default tags on every resource': () => ({
    ...files(3000, table),
    'trueup.yaml': () => `${SETTINGS}  tags: { ${range(5000, (at) => `a${at}: b`)} }`,
  }),
  'ignored paths for every child': () =>
    files(1, () => network('a', `lifecycle: { ignore: [${range(10_000, (at) => `tags.a${at}`)}] }`)),
  'a long name above many children': () => files(1, () => network('a'.repeat(MILLION / 2))),

  'a diamond of bases': () => diamond('a.yaml'),
  'a diamond of empty bases': () => diamond(''),
  'a patch that copies a document into itself': () =>
    operating(range(60, (at) => ({ op: 'copy', from: '/metadata', path: `/metadata/${at}` }))),
  'a patch that nests without end': () =>
    operating(
      range(5000, () => [
        { op: 'add', path: '/b', value: {} },
        { op: 'move', from: '/metadata', path: '/b/a' },
        { op: 'move', from: '/b', path: '/metadata' },
      ]).flat(),
    ),
  'many labels on every resource': () =>
    tables({ commonLabels: Object.fromEntries(range(5000, (at) => [`a${at}`, 'b'])) }),
  'a long prefix on every resource': () => tables({ namePrefix: 'a'.repeat(MILLION) }),

  '10,000 resources with 1,000 patches': () =>
    tables({ patches: range(1000, (at) => ({ patch: table(at * 10, 'spec: { tags: { a: c } }') })) }),
  '100,000 resources': () => {
    const [group] = Object.values(manifestsOf(1));
    return files(9100, (at) => group.replaceAll('group-0', `group-${at}`));
  },
  '11,000 resources in one file': () => ({
    'all.yaml': () => Object.values(manifestsOf(1000)).join('---\n'),
  }),
};

for (const [name, make] of Object.entries(RUNAWAYS))
  CASES[name] = () => Object.fromEntries(Object.entries(make()).map(([path, text]) => [path, () => text]));

const contents = { 'trueup.yaml': () => SETTINGS, 'a.yaml': () => table('a'), ...CASES[process.argv[2]]() };
const tree = {
  entries: Object.keys(contents).map((path) => ({ path, type: 'file' })),
  read: async (entries) => entries.map(({ path }) => Buffer.from(contents[path]())),
};
const [{ resources, diagnostics }] = await Promise.all(
  range(Number(process.argv[3]), () => loadDesiredState(tree, { path: '.' })),
);
const errors = diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);
console.log(JSON.stringify({ resources: resources.length, errors }));
