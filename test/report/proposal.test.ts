import { marked } from 'marked';
import { expect, it } from 'vitest';
import { readOverviewPage } from '../../src/reconcile/status/page.ts';
import { renderPage } from '../../src/report/html/index.ts';
import { formatProposal } from '../../src/report/markdown/proposal.ts';
import { formatStatus } from '../../src/report/status/terminal.ts';
import { idOf } from '../support/manifests.ts';
import { proposingWorld } from '../support/proposals.ts';

const WALL = { id: idOf('NetworkSecurityGroup', 'wall'), kind: 'NetworkSecurityGroup' };
const since = '2027-01-01T02:20:00.000Z';
const item = (path, from, more) => ({ path, sort: 'change', values: { from, to: 'red' }, since, ...more });
const format = (items, resource = WALL, size = 3600) =>
  formatProposal(resource, { items, isPublic: false, isTheirs: false }, size);

it('the whole description, for an edit, an addition and a value from a variable', async () => {
  const at = { file: 'trueup.yaml', line: 4, url: 'https://git.example/infra/blob/1234567/trueup.yaml#L4' };
  const { title, body } = format([
    item('tags.team', 'blue', { author: { name: 'ann@example.com', at: '2027-01-01T02:14:00.000Z' } }),
    item('tags.tier', 'gold', { byHand: { reason: 'It comes from a variable.', at } }),
    { path: 'properties.securityRules[ssh]', sort: 'addition', values: { from: { priority: 100 } }, since },
  ]);
  await expect(`# ${title}\n\n${body}\n`).toMatchFileSnapshot('expected/proposal.md');
});

it.each([
  '@all',
  'fixes #12',
  'Closes !3',
  'fixes GH-12',
  'fixes https://git.example/infra/issues/12',
  '[skip ci]',
  '[ci skip]',
  '***NO_CI***',
  'skip-checks: true',
  'a\n/close',
  'a\n/trueup approve 0123',
  '` | <img src=x> [a](https://evil.example)',
])('%j from Azure stays text, also if a merge copies it into a commit', (text) => {
  const named = { ...WALL, id: idOf('NetworkSecurityGroup', text.replaceAll('/', '')) };
  const { title, body } = format([item(`tags[${text}]`, text, { author: { name: text, at: since } })], named);
  expect(`${title}\n${body}`).not.toMatch(
    /@all|[#!]\d|GH-\d|\/issues\/\d|\[skip ci|\[ci skip|\*NO_CI|skip-checks:|^\s*\//m,
  );
  const html = marked.parse(body);
  expect([html.match(/<td>/g).length, /<(a|img) /.test(html)]).toEqual([4, false]);
});

it('fits the smallest host, and says how much it leaves out', () => {
  const items = Array.from({ length: 50 }, (_, n) =>
    item(`tags.t${n}`, 'é'.repeat(250), { byHand: { reason: 'It comes from a variable.' } }),
  );
  const { body } = format(items);
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(3600);
  expect(body).toMatch(/no room here for \d+ more lines.*To say no, close it/s);
});

it('the terminal and the page link to the pull request, and say how to answer', async () => {
  const { found, tag, world } = await proposingWorld();
  const status = await found(() => tag({ team: 'blue' }));
  const url = 'https://git.example/infra/pull/1';
  const text = formatStatus(status, (_, words) => words);
  expect(text).toMatch(new RegExp(`Pull request 1 offers it to Git.\\s+${url}\n.*To say no, close it`, 's'));
  expect(renderPage(await readOverviewPage(world.context)).body).toContain(
    `<a href="${url}">Pull request 1 offers it to Git.</a>`,
  );
});
