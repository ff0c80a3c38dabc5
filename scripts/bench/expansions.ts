import { stringify } from 'yaml';

type Files = Record<string, string>;

const range = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));
const x = (source: string) => `\${{ ${source} }}`;

const asYaml = (document: object) => stringify(document, { aliasDuplicateObjects: false });

const repository = (documents: readonly object[], variables: object = {}): Files => ({
  'trueup.yaml': asYaml({ defaults: { resourceGroup: 'shop', location: 'westeurope' }, variables }),
  'all.yaml': documents.map((each) => asYaml({ apiVersion: 'trueup/v1', ...each })).join('---\n'),
});

const table = (name: string, tags: object = {}) => ({
  kind: 'RouteTable',
  metadata: { name },
  spec: { tags },
});
const moduleOf = (name: string, resources: readonly object[], inputs = {}) => ({
  kind: 'Module',
  metadata: { name },
  spec: { inputs, resources },
});
const instance = (module: string, inputs: object | string = {}) => ({
  kind: 'ModuleInstance',
  spec: { module, inputs },
});

const teamOf = (name: string, prefix: string) => [
  table(name, { team: name }),
  {
    kind: 'Route',
    metadata: { name: 'inside', parent: name },
    spec: { properties: { addressPrefix: prefix, nextHopType: 'VnetLocal' } },
  },
];

/** The same resources twice: from a module in a loop, and written out. */
export function loopAndLonghand(resources: number): Record<'loop' | 'longhand', Files> {
  const teams = range(resources / 2, (slot) => ({ name: `team-${slot}`, slot }));
  const module = moduleOf('team', teamOf(x('inputs.name'), x('cidrSubnet("10.0.0.0/8", 16, inputs.slot)')), {
    name: { type: 'string' },
    slot: { type: 'number' },
  });
  return {
    loop: repository([module, { ...instance('team', x('each.value')), forEach: x('vars.teams') }], { teams }),
    longhand: repository(
      teams.flatMap(({ name, slot }) => teamOf(name, `10.${slot >> 8}.${slot & 255}.0/24`)),
    ),
  };
}

const tagged = (source: string, variables?: object) => repository([table('t', { a: x(source) })], variables);
const doubled = (times: number, first: string, double: (name: string) => string, last: string) =>
  range(times, (at) => `cel.bind(a${at + 1}, ${at === 0 ? first : double(`a${at}`)}, `).join('') +
  last.replaceAll('@', `a${times}`) +
  ')'.repeat(times);
const listsOfLists = (name: string) =>
  Object.fromEntries(
    range(40, (at) => [`${name}${at}`, at === 39 ? [1] : range(2, () => x(`vars.${name}${at + 1}`))]),
  );
const fanningOut = (leaf: readonly object[]) =>
  repository([
    ...range(20, (at) =>
      moduleOf(
        `m${at}`,
        range(10, () => instance(`m${at + 1}`)),
      ),
    ),
    moduleOf('m20', leaf),
    instance('m0'),
  ]);
const MANY = 'range(100000)';

/** Small repositories that would expand without end. */
export const RUNAWAYS: Readonly<Record<string, () => Files>> = {
  'modules that fan out': () => fanningOut([table('t')]),
  'modules that fan out to nothing': () => fanningOut([]),
  'a loop in a loop': () =>
    repository([
      moduleOf('m', [{ ...table('t'), forEach: x(MANY) }]),
      { ...instance('m'), forEach: x(MANY) },
    ]),
  'a loop in a loop that is switched off': () =>
    repository(
      [
        moduleOf('m', [{ ...table('t'), forEach: x('vars.all'), when: false }]),
        { ...instance('m'), forEach: x('vars.all') },
      ],
      { all: x(MANY) },
    ),
  'a loop of too many resources': () => repository([{ ...table(`t${x('each.value')}`), forEach: x(MANY) }]),
  'a loop of patches': () =>
    repository([
      table('t'),
      { kind: 'Patch', forEach: x(MANY), target: 'RouteTable/t', spec: { tags: { [x('each.value')]: 'a' } } },
    ]),
  'a loop that fails for every item': () =>
    repository([
      { ...table('t', Object.fromEntries(range(50, (at) => [at, x('1 / 0')]))), forEach: x(MANY) },
    ]),
  'comprehensions in one another': () => tagged(`cel.bind(l, ${MANY}, l.map(a, l.map(b, {}))).size()`),
  'failures that an expression passes over': () =>
    tagged(`cel.bind(l, ${MANY}, l.exists(a, l.exists(b, b / 0 == 1)))`),
  'a text that doubles': () => tagged(doubled(40, '"ab"', (a) => `${a} + ${a}`, '@.size()')),
  'a list that doubles': () => tagged(doubled(40, '[1]', (a) => `${a} + ${a}`, '@.size()')),
  'a long text split up': () =>
    tagged(doubled(22, '"ab"', (a) => `${a} + ${a}`, `${MANY}.map(n, @.split("")).size()`)),
  'a long separator': () => tagged(doubled(12, '"ab"', (a) => `${a} + ${a}`, `${MANY}.map(n, "").join(@)`)),
  'lists of lists as a value': () => tagged('vars.a0', listsOfLists('a')),
  'lists of lists compared': () =>
    tagged('vars.a0 == vars.b0', { ...listsOfLists('a'), ...listsOfLists('b') }),
  'a pattern that would backtrack': () =>
    tagged(`${MANY}.exists(n, "${'a'.repeat(200)}!".matches("^(a+)+$"))`),
  'addresses without end': () =>
    tagged(`cel.bind(l, ${MANY}, l.exists(a, l.exists(b, cidrHost("fd00::/8", b) == "")))`),
  'bytes without end': () => tagged(`cel.bind(l, ${MANY}, l.map(a, l.map(b, bytes("")))).size()`),
  'many patterns with large classes': () =>
    tagged(`${MANY}.exists(n, "".matches(r"${'\\pL'.repeat(300)}" + string(n)))`),
  'many inputs for many instances': () =>
    repository([
      moduleOf('m', [], Object.fromEntries(range(2000, (at) => [`a${at}`, { type: 'number', default: 1 }]))),
      { ...instance('m'), forEach: x(MANY) },
    ]),
  'a large module many times': () =>
    repository([
      {
        ...moduleOf(
          `m${x('each.key')}`,
          range(1000, () => table('t')),
        ),
        forEach: x(MANY),
      },
    ]),
  'many large patterns': () =>
    tagged(`${MANY}.exists(n, "".matches("${'a{1000}'.repeat(100)}" + string(n)))`),
};
