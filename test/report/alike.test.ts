import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { outcome } from '../../src/core/plan/plan.ts';
import { countOf } from '../../src/report/alike-words.ts';
import { groupAlike, varies } from '../../src/report/alike.ts';
import { formatOutcome } from '../../src/report/markdown/outcome.ts';
import { formatPreview } from '../../src/report/markdown/plan.ts';
import { publicPreview } from '../../src/report/public.ts';
import { formatPlan } from '../../src/report/terminal.ts';
import { idOf, nsg, ref, subnet, vnet } from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const about = (n, kind = 'Subnet') => ({ kind, id: idOf(kind, kind === 'Subnet' ? `net/s${n}` : `s${n}`) });
const field = (path, from, to, risk = 'safe') => ({ path, from, to, risk });
const OUTBOUND = field('properties.defaultOutboundAccess', true, false);
const update = (n, fields = [OUTBOUND], more = {}) => outcome(about(n), 'update', { fields, ...more });
const doomed = (n) => outcome(about(n), 'delete', { risk: 'destructive', reason: 'It has left Git.' });

/** As from a loop: all are written on the same lines. */
const urlOf = (path) => `https://git.example/team.yaml#L${path.length + 1}`;
const planOf = (entries, now = () => undefined) => ({
  type: 'planned',
  caused: entries.map((entry) => ({ urlOf, ...(entry.change ? entry : { change: entry }) })),
  resources: [],
  problems: [],
  alreadyInBase: [],
  refusedApprovals: [],
  fromGit: { git: { now, before: now }, problems: [] },
});
const commentOn = (entries) => formatPreview(planOf(entries), 'trueup');
const headingsOf = (text) => text.replace(/\[(.*?)\]\(.*?\)/g, '$1').match(/(?<=^#### ).*/gm);
const expected = (text, name) => expect(`${text}\n`).toMatchFileSnapshot(`expected/${name}`);

const FORTY_AND_THREE = [
  ...times(40, (n) => update(n)),
  update(40, [OUTBOUND, field('properties.privateEndpointNetworkPolicies', 'Disabled', 'Enabled')]),
  update(41, [{ ...OUTBOUND, from: undefined }]),
  update(42, [{ ...OUTBOUND, risk: 'disruptive' }], { risk: 'disruptive' }),
];

describe('the whole text', () => {
  it('for the same change in 40 subnets, and three exceptions', async () => {
    await expected(commentOn(FORTY_AND_THREE), 'alike.md');
  });

  it('in the terminal', async () => {
    const created = times(4, (n) =>
      outcome(about(50 + n), 'create', {
        fields: [
          field('properties.addressPrefix', undefined, `10.1.${n * 5}.0/24`),
          { ...OUTBOUND, from: undefined },
        ],
      }),
    );
    await expected(
      formatPlan([...FORTY_AND_THREE.slice(31), ...created], (_colour, text) => text),
      'alike.txt',
    );
  });

  it('for a pull request that adds six teams and tags twelve, once it is merged', async () => {
    const walls = (owner) => times(12, (n) => nsg(`old${n}`, { tags: { owner } }));
    const team = (n) => [
      nsg(`team${n}`),
      subnet(`net/team${n}`, `10.1.${n}.0/24`, {
        networkSecurityGroup: ref(`NetworkSecurityGroup/team${n}`),
      }),
    ];
    const { open, world } = await pullWorld([
      vnet('net'),
      ...walls('ops'),
      nsg('odd', { tags: { owner: 'ann' } }),
    ]);
    const pull = await open([
      vnet('net'),
      ...walls('platform'),
      nsg('odd', { tags: { owner: 'platform' } }),
      ...times(6, team).flat(),
    ]);
    world.azure.inject({
      method: 'PUT',
      pathEnds: '/subnets/team3',
      reply: { status: 403, code: 'RequestDisallowedByPolicy', message: 'A route table is required.' },
    });
    await pull.merge();
    await expected(pull.text(), 'alike-merged.md');
  });
});

describe('changes are listed one by one', () => {
  it('while there are only three', () => {
    expect(headingsOf(commentOn(times(3, (n) => update(n))))).toEqual(
      times(3, (n) => `🟡 Update \`Subnet/net/s${n}\` in \`rg\``),
    );
  });

  it('if they differ in more values than a table can show', () => {
    const fieldsOf = (n) => times(9, (at) => field(`tags.t${at}`, 'old', n));
    expect(headingsOf(commentOn(times(6, (n) => update(n, fieldsOf(n)))))).toHaveLength(6);
  });
});

it('makes a group of each variant that many share, whatever the order of the fields', () => {
  const fieldsOf = (n) => [OUTBOUND, field('tags.size', 'none', ['small', 'large'][n % 2])];
  const changes = times(10, (n) => update(n, n < 3 ? fieldsOf(n).toReversed() : fieldsOf(n)));
  expect(headingsOf(commentOn(changes))).toEqual(times(2, () => '🟡 Update: the same change in 5 subnets'));
});

describe('an odd value of a risky field', () => {
  const opened = (length, toOf) =>
    commentOn(
      times(length, (n) =>
        update(n, [field('source', 'old', toOf(n), 'disruptive')], { risk: 'disruptive' }),
      ),
    );

  it('is the exception to three that agree', () => {
    expect(opened(4, (n) => (n === 2 ? '*' : 'new'))).toMatch(
      /in 3 subnets[^]*1 exception[^]*s2` in `rg`: another new value[^]*"\*"/,
    );
  });

  it('is set apart from what most have', () => {
    const text = opened(60, (n) => (n < 44 ? 'new' : n === 50 ? '*' : n));
    expect(text).toMatch(/in 44 subnets\][^]*16 exceptions[^]*in 16 subnets/);
    expect(text.replace(/<details>[^]*?<\/details>/g, '')).toContain('"*"');
  });

  it('is not folded away among many others, as a safe one is', () => {
    expect(opened(60, Number)).not.toContain('<details>');
    expect(commentOn(times(60, (n) => update(n, [field('tags.a', 'old', n)])))).toContain('<details>');
  });
});

it('names the members of a group in order, with numbers by their value', () => {
  const changes = [10, 8, 9, 4].map(doomed);
  const results = changes.map((change) => ({ ...change, result: 'held' }));
  const held = changes.map((change) => ({ change, approvalNeeded: { fingerprint: 'abc' } }));
  const namesIn = (text) => text.match(/(?<=net\/)s\d+/g).join();
  expect(namesIn(formatPlan(changes, (_colour, text) => text))).toBe('s4,s8,s9,s10');
  expect(namesIn(formatOutcome(results, { deployment: 'trueup' }))).toBe('s4,s8,s9,s10');
  expect(namesIn(commentOn(held))).toBe('s4,s8,s9,s4,s8,s9,s10');
});

it('does not take long values for the same because they are cut alike', () => {
  const to = (n) => `${'x'.repeat(300)}${n === 8}`;
  expect(commentOn(times(9, (n) => update(n, [field('tags.a', 'old', to(n))])))).toContain(
    '`Subnet/net/s8` in `rg`: another new value of `tags.a`.',
  );
});

it('shows for each what a long list gains, although all had the same list', () => {
  const from = times(30, (n) => `10.0.${n}.0/24`);
  const text = commentOn(times(4, (n) => update(n, [field('list', from, [...from.slice(n + 1), 'new'])])));
  expect(text).toContain('| `Subnet/net/s0` in `rg` | `["10.0.0.0/24"] and 29 on both sides` |');
  expect(text).toContain(
    '| `Subnet/net/s1` in `rg` | `["10.0.0.0/24","10.0.1.0/24"] and 28 on both sides` |',
  );
});

it.each([
  ['PublicIPAddress', 'public IP addresses'],
  ['PostgreSQLFlexibleServer', 'PostgreSQL flexible servers'],
  ['FirewallPolicy', 'firewall policies'],
  ['NatGateway', 'NAT gateways'],
  ['Microsoft.ServiceBus/namespaces', 'resources'],
])('speaks of many of the kind %s as %s', (kind, words) => {
  expect(countOf({ members: times(4, () => ({ kind })) })).toBe(`4 ${words}`);
});

describe('what is grave', () => {
  const ordinary = times(20, (n) => update(n));

  it.each([
    [
      'blocked',
      {
        change: update(99, [{ ...OUTBOUND, refusal: 'No.' }], { action: 'blocked', reason: 'It is in use.' }),
      },
      'It is in use.',
    ],
    [
      'replaced',
      { change: update(99, [OUTBOUND], { action: 'replace', risk: 'destructive' }) },
      '🔴 Replace',
    ],
    [
      'held',
      { change: update(99), approvalNeeded: { fingerprint: 'abc', reason: 'it matters' } },
      'Held as `abc`.',
    ],
    ['stuck', { change: update(99), waits: { for: 'obstacle', reason: 'It is stuck.' } }, '**It is stuck.**'],
  ])('comes first and is an exception, if one of many is %s', (_what, entry, words) => {
    const [, first, group] = commentOn([...ordinary, entry]).split('####');
    expect(first).toContain('Subnet/net/s99');
    expect(first).toContain(words);
    expect(group).toMatch(/20 subnets\][^]*<\/details>[^]*1 exception[^]*Subnet\/net\/s99/);
  });

  it('is never folded', () => {
    const text = commentOn(times(60, doomed));
    expect(headingsOf(text)).toEqual(['🔴 Delete: the same change in 60 subnets']);
    expect(text).not.toContain('<details>');
    expect(text.match(/^- `Subnet/gm)).toHaveLength(60);
  });

  it('keeps the fingerprint and the command of each', () => {
    const held = (n) => ({
      change: update(n),
      approvalNeeded: { fingerprint: `f${n}`, reason: 'it matters' },
    });
    const text = commentOn(times(12, held));
    for (const n of times(12, Number)) {
      expect(text).toContain(`| \`Subnet/net/s${n}\` in \`rg\` | \`f${n}\` |`);
      expect(text).toContain(`\n/trueup approve f${n}\n`);
    }
  });

  it('keeps each reason with those that it stops', () => {
    const unread = (n) => outcome(about(n), 'unknown', { reason: n < 5 ? 'Throttled.' : 'Forbidden.' });
    const [, throttled, forbidden] = commentOn(times(9, unread)).split('####');
    expect(throttled).toMatch(/Cannot read \[5 subnets[^]*Throttled[^]*s0[^]*s4/);
    expect(forbidden).toMatch(/Cannot read \[4 subnets[^]*Forbidden[^]*s5[^]*s8/);
  });
});

describe('a plan of thousands', () => {
  const tagged = times(4000, (n) =>
    outcome(about(n, 'RouteTable'), 'update', { fields: [field('tags.a', n, 'é')] }),
  );

  it('shows every group and exception, and counts the names that did not fit, also after the merge', () => {
    const changes = [...times(4000, (n) => update(n)), ...tagged, update(4000, [{ ...OUTBOUND, from: 1 }])];
    const plan = commentOn(changes);
    expect(headingsOf(plan)).toEqual([
      '🟡 Update: the same change in 4000 subnets',
      '🟡 Update `Subnet/net/s4000` in `rg`',
      '🟡 Update: the same change in 4000 route tables, with different values',
    ]);
    const left = plan.match(/(?<=And )\d+(?= more, for lack of space)/g).map(Number);
    expect(plan.match(/^[-|] `\w+\/.*rg`( \||$)/gm)).toHaveLength(8000 - left[0] - left[1]);
    expect(Buffer.byteLength(plan)).toBeLessThan(46_500);

    const results = changes.map((change) => ({ ...change, result: 'applied' }));
    const merged = formatOutcome(results, { plan, deployment: 'trueup', isPublic: false });
    expect(merged).toMatch(/4001 subnets.* and \d+ more.*\n.*4000 route tables.* and \d+ more/);
    expect(Buffer.byteLength(merged) - Buffer.byteLength(plan)).toBeLessThan(6500);
  });

  it('names every delete before it names anything else', () => {
    expect(commentOn([...tagged, ...times(1200, doomed)]).match(/^- `Subnet/gm)).toHaveLength(1200);
  });
});

it('a public comment is the same whichever live values are equal', () => {
  const declared = () => ({ body: { tags: { a: 'new' } } });
  const [equal, oneOdd, allOdd] = [() => 'x', (n) => n === 3, (n) => n].map((fromOf) => {
    const plan = planOf(
      times(9, (n) => update(n, [field('tags.a', fromOf(n), 'new')])),
      declared,
    );
    return formatPreview(publicPreview(plan), 'trueup');
  });
  expect(headingsOf(equal)).toEqual(['🟡 Update: the same change in 9 subnets']);
  expect([oneOdd, allOdd]).toEqual([equal, equal]);
});

it("users' text stays text in a group, in its exceptions and in the terminal", () => {
  const text = '`|</details>\n/trueup plan\n@team <img src=x>\u001b[2J';
  const odd = field(`tags.${text}`, text, text + 1);
  const changes = times(9, (n) => update(n, [field(text, text, text + n), ...(n === 8 ? [odd] : [])]));
  const comment = commentOn(changes);
  expect(comment).toContain('1 exception');
  expect(marked.parse(comment).replace(/<code>.*?<\/code>/g, '')).not.toMatch(
    /<img|@team|trueup plan|details/,
  );
  expect(formatPlan(changes, (_colour, words) => words).replaceAll(/\n(?!\/)/g, '')).not.toMatch(/\p{Cc}/u);
});

describe('every resource, field, old value and new value can be read back', () => {
  // Mostly one value, sometimes another, or one of its own: so that groups, columns and exceptions all come up.
  const side = fc.constantFrom('same', 'same', 'mostly', 'own', 'pair');
  const valueOf = (how, n, dice) =>
    ({ same: 'a', mostly: dice === 0 ? undefined : 'b', own: `v${n}`, pair: n % 2 })[how];
  const plans = fc
    .record({
      sides: fc.array(fc.tuple(side, side), { minLength: 1, maxLength: 4 }),
      throws: fc.array(fc.array(fc.nat(11), { minLength: 6, maxLength: 6 }), { maxLength: 40, size: 'max' }),
    })
    .map(({ sides, throws }) =>
      throws.map(([order, extra, ...dice], n) => {
        const fields = sides.map(([from, to], at) =>
          field(`f${at}`, valueOf(from, n, dice[at]), valueOf(to, n, dice[at] - 1)),
        );
        if (extra === 0) fields.push(field('extra', 1, 2));
        return update(n, order < 4 ? fields.toReversed() : fields);
      }),
    );
  const line = (id, path, from, to) => [id.split('/').at(-1), path, from, to].join(' ');
  const written = (value) => JSON.stringify(value) ?? 'not set';

  function check(readBack) {
    const seen = { groups: 0, columns: 0, exceptions: 0 };
    fc.assert(
      fc.property(plans, (changes) => {
        const groups = groupAlike(changes, (change) => ({ ...change, remarks: '' }));
        for (const { members, columns, exceptions } of groups) {
          seen.groups += Number(members.length > 1);
          seen.columns += columns.length;
          seen.exceptions += exceptions.length;
        }
        const planned = changes.flatMap(({ id, fields }) =>
          fields.map(({ path, from, to }) => line(id, path, written(from), written(to))),
        );
        expect(readBack(groups, changes).sort()).toEqual(planned.sort());
      }),
      { seed: 20_270_102, numRuns: 150 },
    );
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
  }

  it('from the groups', () => {
    check((groups) =>
      groups.flatMap((group) =>
        group.members.flatMap(({ item, fields }) =>
          group.members[0].fields.map((shared, at) => {
            const read = (side) => written((varies(group, at, side) ? fields[at] : shared)[side]);
            return line(item.id, shared.path, read('from'), read('to'));
          }),
        ),
      ),
    );
  });

  it('from the comment', () => {
    const nameIn = (text) => /Subnet\/\S+/.exec(text)?.[0];
    const readSection = (section) => {
      const [heading, ...lines] = section.split('⚠️')[0].split('\n');
      const rows = lines
        .filter((each) => /^[-|] (?!---)/.test(each))
        .map((each) => each.replace(/^. | \|$/g, '').split(' | '));
      const columns = rows.find(([first]) => first === 'Resource');
      const members = nameIn(heading) ? [[heading]] : rows.filter(([first]) => nameIn(first));
      return members.flatMap((cells) =>
        rows
          .filter(([path]) => /^(f\d|extra)$/.test(path))
          .map(([path, from, to]) => {
            const read = (value, when) =>
              value.startsWith('differs') ? cells[columns.indexOf(`${path} ${when}`)] : value;
            return line(nameIn(cells[0]), path, read(from, 'now'), read(to, 'after'));
          }),
      );
    };
    check((_groups, changes) =>
      commentOn(changes)
        .replace(/[`_[]|\]\(.*?\)/g, '')
        .split('####')
        .slice(1)
        .flatMap(readSection),
    );
  });
});
