import { readdirSync, readFileSync } from 'node:fs';
import { diffIndices } from 'node-diff3';
import { expect, test } from 'vitest';
import { catalog } from '../../src/catalog/index.ts';
import { rewriteBody } from '../../src/core/schema/walk.ts';
import { editorFor } from '../../src/manifest/edit/index.ts';
import { createDice } from '../support/dice.ts';
import { afterDrift, commitOf, driftOf, resourcesOf } from './edit-support.ts';
import { manifest } from './support.ts';

const RUNS = 200;
const TEXTS = [
  '1.30',
  'off',
  'null',
  '*',
  'a: b',
  '#x',
  'a #b',
  'one\ntwo\n',
  'one\n\n two',
  '${X}',
  '${{ a }}',
];
TEXTS.push(
  '',
  ' ',
  "it's",
  '"',
  '\\',
  '[a], {b}',
  '- a',
  'ü😀',
  '\t',
  '---',
  '&a',
  'word',
  'two words',
  'a\n',
);

/** Writes a value in a style that changes from place to place. Every comment is different. */
function writer({ pick, chance }) {
  const [step, listStep] = [pick([2, 3, 4]), pick([0, 2, 4])].map((width) => ' '.repeat(width));
  let count = 0;
  const note = () => (chance(0.25) ? ` # note ${count++}.` : '');
  const above = (margin) => (chance(0.15) ? `${margin}# note ${count++}.\n` : '');
  const scalar = (value) => pick([value, value, `'${value}'`, `"${value}"`, `&a${count++} ${value}`]);
  const itemsOf = (value) =>
    Object.entries(value).map(([key, inner]) => [Array.isArray(value) ? '' : `${key}: `, inner]);

  function flow(value, margin, isSpread = chance(0.4)) {
    if (typeof value !== 'object') return scalar(value);
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    const inner = margin + step;
    const items = itemsOf(value).map(([key, each]) => key + flow(each, inner, isSpread && chance(0.6)));
    if (!isSpread) return open + pick(['', ' ']) + items.join(', ') + pick(['', ' ', ', ']) + close;
    const comma = (at) => (at < items.length - 1 || chance(0.5) ? ',' : '');
    const lines = items.map((item, at) => `${above(inner)}${inner}${item}${comma(at)}${note()}\n`);
    return `${open}${note()}\n${lines.join('')}${margin} ${close}`;
  }

  function block(value, margin) {
    const lines = itemsOf(value).map(([key, inner], at) => {
      const head = (at > 0 ? above(margin) : '') + margin + (key || '- ');
      if (typeof inner === 'string' && inner.startsWith('text') && chance(0.3))
        return `${head}${pick(['|', '|-', '>-'])}${note()}\n${margin}${step}${inner}\n`;
      if (typeof inner !== 'object' || chance(0.25)) return `${head}${flow(inner, margin)}${note()}\n`;
      if (!key) return head + block(inner, `${margin}  `).trimStart();
      return `${head.trimEnd()}${note()}\n${block(inner, margin + (Array.isArray(inner) ? listStep : step))}`;
    });
    return lines.join('');
  }
  return (value) => block(value, '');
}

/** Every value is different, so that a line tells which values it holds. */
const declared = () => ({
  tags: { ka: 'text-a', kb: 'text-b', kc: 'text-c' },
  properties: {
    flowTimeoutInMinutes: 17,
    addressSpace: { addressPrefixes: ['10.0.0.0/16', '10.1.0.0/16', '10.2.0.0/16'] },
    dhcpOptions: { dnsServers: ['1.1.1.1', '2.2.2.2', '3.3.3.3'] },
    subnets: [{ name: 'first', properties: { addressPrefix: '10.0.1.0/24' } }],
  },
});

function drift({ pick, chance, between }, { tags }, properties) {
  for (const key of Object.keys(tags)) {
    if (chance(0.25)) delete tags[key];
    else if (chance(0.4)) tags[key] = pick(TEXTS);
  }
  if (chance(0.3)) properties.flowTimeoutInMinutes = pick([25, undefined]);
  const shuffle = (list, fixed, fresh) => {
    for (let times = between(0, 3); times > 0; times--)
      list.splice(between(fixed, list.length), between(0, 2), ...(chance(0.5) ? [fresh(times)] : []));
  };
  shuffle(properties.addressSpace.addressPrefixes, 1, (number) => `10.10${number}.0.0/16`);
  shuffle(properties.dhcpOptions.dnsServers, 0, (number) => `9.9.9.${number}`);
}

const leavesOf = (value) =>
  typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
const commentsIn = (text) => text.match(/# note \d+\./g)?.sort() ?? [];

test('however a manifest is written, the edit says what Azure says, in the lines of the changed values alone', async () => {
  for (let seed = 0; seed < RUNS; seed++) {
    const dice = createDice(seed);
    const document = manifest('VirtualNetwork', 'it', declared());
    delete document.metadata.parent;
    const isJson = dice.chance(0.2);
    const file = isJson ? 'a.json' : 'a.yaml';
    const lineEnd = dice.pick(['\n', '\r\n']);
    const text = isJson ? JSON.stringify(document, null, dice.pick([0, 2, 4, '\t'])) : writer(dice)(document);
    const before = (dice.chance(0.3) ? text.trimEnd() : text).replaceAll('\n', lineEnd);
    const children = dice.chance(0.3)
      ? [['subnets/second', { properties: { addressPrefix: '10.0.2.0/24' } }]]
      : [];

    let live;
    const change = (body, properties) => drift(dice, (live = body), properties);
    const { texts, left, resources } = await afterDrift({ [file]: before }, 'it', change, { children });
    const after = texts[file] ?? before;
    const story = `seed ${seed}\n${before}\n\nbecame\n\n${after}`;

    expect(left, story).toEqual([]);
    expect(resources, story).toHaveLength(2 + children.length);
    expect(commentsIn(after), story).toEqual(commentsIn(before));
    if (isJson) JSON.parse(after);
    if (before.includes('\r')) expect(after, story).not.toMatch(/[^\r]\n/);

    // A line may change only if it holds a value that did, or a key or bracket around one. A comma is no change.
    const linesOf = (side) => side.split(lineEnd).map((line) => line.replace(/,(?= #|$)/, ''));
    const staying = ['first', '10.0.1.0/24', 'trueup/v1', ...leavesOf(live)];
    const gone = leavesOf(declared()).filter((value) => !staying.includes(value));
    const holds = (line, values) => values.some((value) => value.length > 2 && line.includes(value));
    for (const line of diffIndices(linesOf(before), linesOf(after)).flatMap((hunk) => hunk.buffer1Content))
      if (!holds(line, gone) && !/[[\]{}]/.test(line))
        expect(holds(line, staying), `${line} of ${story}`).toBe(false);
  }
}, 120_000);

const EXAMPLES = Object.fromEntries(
  readdirSync('examples', { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.yaml'))
    .map((path) => [path, readFileSync(`examples/${path}`, 'utf8')]),
);

test.each(['shop', 'platform', 'everything', 'environments/prod'])(
  'a number, a flag or a text that drifts in examples/%s is edited on its line, or else described',
  async (path) => {
    const edit = await editorFor(commitOf(EXAMPLES), { path });
    let edits = 0;
    for (const resource of await resourcesOf(EXAMPLES, { path })) {
      const live = rewriteBody(catalog.typeOf(resource).shape, resource.body, (value, shape, at) => {
        if (typeof value === 'number') return value - 1;
        if (typeof value === 'boolean') return !value;
        return typeof value === 'string' && at[0] === 'tags' ? `${value}-2` : value;
      });
      const [was, is] = [resource.body, live].map(leavesOf);
      const drifted = is.filter((value, at) => value !== was[at]);
      const fields = driftOf(resource, live).filter(({ value }) => typeof value !== 'object');
      const { files, left } = await edit({ id: resource.id, fields, children: [], live });
      const changed = [...files].flatMap(([file, bytes]) => {
        const [before, after] = [EXAMPLES[file], String(bytes)].map((text) => text.split('\n'));
        expect(after).toHaveLength(before.length);
        return after.filter((line, at) => line !== before[at]);
      });
      const made = fields.length - left.length;
      expect(changed.length).toBeLessThanOrEqual(drifted.length);
      expect(changed.length > 0).toBe(made > 0);
      for (const { reason } of left)
        expect(reason).toMatch(/variable|defaults|outside|module|another resource|an error/);
      edits += made;
    }
    expect(edits).toBeGreaterThan(0);
  },
  120_000,
);
