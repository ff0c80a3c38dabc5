import { expect, test } from 'vitest';
import { withoutFrame } from '../../src/core/diagnostic.ts';
import { nameOf } from '../../src/core/id.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { LIMITS } from '../../src/manifest/limits.ts';
import { formatDiagnostic } from '../../src/report/terminal.ts';
import { treeOf } from '../support/tree.ts';
import { manifest, only, resourcesOf, SETTINGS, yaml } from './support.ts';

const [OLD, OLDER] = ['a', 'b'].map((digit) => digit.repeat(40));
const table = (name, spec) => yaml(manifest('RouteTable', name, spec));
const pin = (path, commit = OLD) => `{ path: ${path}, commit: ${commit} }`;
const including = (...entries) => `${SETTINGS}include:\n${entries.map((each) => `  - ${each}\n`).join('')}`;
const namesOf = async (loading) => (await resourcesOf(loading)).map(({ id }) => nameOf(id)).sort();

const everywhere = (age) =>
  Object.fromEntries(
    ['prod', 'base', 'base/inner', 'basement'].map((folder) => [
      `${folder}/${age}.yaml`,
      table(`${folder.split('/').at(-1)}-${age}`),
    ]),
  );

function loadProd(
  settings,
  commits = { [OLD]: everywhere('old'), [OLDER]: everywhere('older') },
  fetched = [],
) {
  const fetchCommit = async (commit) => (
    fetched.push(commit),
    commits[commit] ? treeOf(commits[commit]) : 'No.'
  );
  const tree = treeOf({ ...everywhere('new'), 'prod/trueup.yaml': settings });
  return loadDesiredState(tree, { path: 'prod', fetchCommit });
}

test.each([
  [[pin('../base'), '../basement'], 'base-old basement-new inner-old prod-new'],
  [['{ path: ../base }'], 'base-new inner-new prod-new'],
  [[pin('../base'), '../base/inner'], 'base-old inner-new prod-new'],
  [['../base', pin('../base/inner')], 'base-new inner-old prod-new'],
  [[pin('../base'), pin('../base/inner', OLDER)], 'base-old inner-older prod-new'],
  [[pin('..')], 'base-old basement-old inner-old prod-new'],
  [[pin('../base'), pin('../base/', OLD.toUpperCase())], 'base-old inner-old prod-new'],
])('a pinned folder is as it was at its commit, and the innermost decides: %j', async (entries, names) => {
  expect((await namesOf(loadProd(including(...entries)))).join(' ')).toBe(names);
});

test.each(['1'.repeat(40), `${'0'.repeat(39)}7`, `1e${'2'.repeat(38)}`, `0b${'1'.repeat(38)}`])(
  'an id that YAML might take for a number stays text: %s',
  async (commit) => {
    const loading = loadProd(including(pin('../base', commit)), { [commit]: everywhere('old') });
    expect(await namesOf(loading)).toContain('base-old');
  },
);

test('extends and exclude see the folder at its pin', async () => {
  const own = `extends: ../base/trueup.yaml\ninclude: [${pin('../base')}]\nexclude: [inner]`;
  const old = { ...everywhere('old'), 'base/trueup.yaml': `${SETTINGS}policy: { maxDeletes: 3 }` };
  const loading = loadProd(own, { [OLD]: old });
  expect(await namesOf(loading)).toEqual(['base-old', 'prod-new']);
  const { policy, locate } = await loading;
  expect(policy.maxDeletes).toBe(3);
  expect(locate('trueup.yaml', [])).toMatchObject({ file: 'base/trueup.yaml', line: 2, commit: OLD });
});

test.each([
  [[pin('../base', 'main')], 'bad-pin', 'git rev-parse'],
  [[pin('../base', 'v1.2')], 'bad-pin', 'git rev-parse'],
  [[pin('../base', 'aaaaaaa')], 'bad-pin', '40 hex digits'],
  [[pin('../base', "''")], 'bad-pin', '40 hex digits'],
  [[pin('../base', 'null')], 'bad-pin', '40 hex digits'],
  [[pin('../base'), pin('../base/', OLDER)], 'bad-pin', 'prod/trueup.yaml:3'],
  [[pin('../base'), '../base'], 'bad-pin', 'prod/trueup.yaml:3'],
  [[pin('../prod')], 'bad-pin', 'The path itself'],
  [[`{ path: ../base, comit: ${OLD} }`], 'unknown-field', 'commit'],
  [[`{ commit: ${OLD} }`], 'missing-field', 'path'],
  [[pin('../../base')], 'outside-repository', 'outside'],
])('%j is one error at its line, and nothing is fetched', async (entries, code, words) => {
  const fetched = [];
  const error = await only(loadProd(including(...entries), {}, fetched), `error ${code}`);
  expect(error).toMatchObject({ line: 2 + entries.length, message: expect.stringContaining(words) });
  expect(fetched).toEqual([]);
});

test('each commit is fetched once, and none where there are too many', async () => {
  const fetched = [];
  await resourcesOf(loadProd(including(pin('../base'), pin('../basement')), undefined, fetched));
  const many = Array.from({ length: LIMITS.pins + 5 }, (_, n) => pin(`../${n}`, String(n).padStart(40, 'c')));
  await only(loadProd(including(...many), {}, fetched), 'error limit');
  expect(fetched).toEqual([OLD]);
});

test('a commit that is not to be had is one error at the pin, and the folder is not read in its place', async () => {
  const loading = loadProd(`${including(pin('../base'))}extends: ../base/trueup.yaml`, {});
  expect(await only(loading, 'error unreachable-pin')).toMatchObject({
    file: 'prod/trueup.yaml',
    line: 3,
    message: 'Commit aaaaaaa cannot be read. No.',
  });
  expect((await loading).resources).toEqual([]);
});

test('a folder that the commit lacks is an error, although the branch has it', async () => {
  const error = await only(loadProd(including(pin('../base')), { [OLD]: {} }), 'error missing-path');
  expect(error.message).toContain('base at aaaaaaa');
});

test('a mistake in a pinned file names its commit, in the terminal and as stored', async () => {
  const old = { 'base/a.yaml': table('a', { nonsense: 1 }) };
  const error = await only(loadProd(including(pin('../base')), { [OLD]: old }), 'error unknown-field');
  expect(withoutFrame(error).commit).toBe(OLD);
  expect(formatDiagnostic(error, (_, text) => text)).toMatch(/^base\/a.yaml:6:3 at aaaaaaa error /);
});

test('trees that give a little at a time are read in full', async () => {
  const stingy = (files) => ({
    ...treeOf(files),
    read: (entries) => treeOf(files).read(entries.slice(0, 1)),
  });
  const tree = stingy({ ...everywhere('new'), 'prod/trueup.yaml': including(pin('../base'), '../basement') });
  const loading = loadDesiredState(tree, {
    path: 'prod',
    fetchCommit: async () => stingy(everywhere('old')),
  });
  expect(await namesOf(loading)).toEqual(['base-old', 'basement-new', 'inner-old', 'prod-new']);
});
