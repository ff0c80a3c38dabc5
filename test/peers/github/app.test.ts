import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectForge } from '../../../src/forge/index.ts';
import { app, checkedGitHub, newKeyPair } from './checked.ts';
import { commitOf } from '../../forge/proposals-contract.ts';
import { token } from '../../sandbox/github/support.ts';

const manifest = JSON.parse(
  readFileSync(new URL('../../../examples/github-app.json', import.meta.url), 'utf8'),
);
const status = { context: 'trueup/plan', state: 'failure', description: '1 error' };
const error = { severity: 'error', code: 'unknown-field', message: 'No such field', file: 'a.yaml', line: 7 };
const withDetails = (annotations, summary = 'Summary') => ({ ...status, details: { summary, annotations } });

async function installed({ permissions = manifest.default_permissions, credential = { app } } = {}) {
  const github = await checkedGitHub({ app: { ...app, permissions } });
  const host = connectForge({ type: 'github', repoUrl: github.repoUrl, branch: 'main', ...credential });
  return { github, sha: await github.commit({ a: 'a' }), ...host };
}

test('details become a completed check run that marks the lines', async () => {
  const { github, forge, sha } = await installed();

  await forge.setStatus(sha, { ...withDetails([error]), link: 'https://example.invalid/report' });

  expect(github.checkRuns(sha)).toMatchObject([
    {
      name: 'trueup/plan (details)',
      status: 'completed',
      conclusion: 'failure',
      details_url: 'https://example.invalid/report',
      output: {
        title: '1 error',
        summary: 'Summary',
        annotations: [
          { path: 'a.yaml', start_line: 7, annotation_level: 'failure', message: 'No such field' },
        ],
      },
    },
  ]);
});

test('a flood of details is fitted to the limits, errors first', async () => {
  const { github, forge, sha } = await installed();
  const warnings = Array.from({ length: 600 }, (_, line) => ({ ...error, severity: 'warning', line }));
  const errors = [
    { ...error, file: '' },
    { ...error, message: 'ö'.repeat(50_000) },
  ];

  const delivery = await forge.setStatus(sha, withDetails([...warnings, ...errors], '🎉'.repeat(30_000)));

  expect(delivery).toEqual({ outcome: 'delivered' });
  const [{ output }] = github.checkRuns(sha);
  expect(output.summary).toMatch(/^(🎉)+…$/u);
  expect(output.annotations.map((each) => each.annotation_level)).toEqual([
    'failure',
    ...Array(499).fill('warning'),
  ]);
});

test.each([
  ['while pending', {}, { ...withDetails([error]), state: 'pending' }],
  ['without details', {}, status],
  ['with a token', { credential: { token } }, withDetails([error])],
  ['without the permission', { permissions: { statuses: 'write' } }, withDetails([error])],
])('%s there is a status and no check run', async (_, options, given) => {
  const { github, forge, sha } = await installed(options);

  expect(await forge.setStatus(sha, given)).toEqual({ outcome: 'delivered' });

  expect([github.statuses(sha).length, github.checkRuns(sha).length]).toEqual([1, 0]);
});

test('one token serves the API and Git until it expires', async () => {
  const { github, forge, git, sha } = await installed();
  const [first] = await Promise.all([git.token(), forge.setStatus(sha, status)]);
  expect(await git.token()).toBe(first);
  expect(github.requests.filter(({ path }) => path.endsWith('/access_tokens'))).toHaveLength(1);

  vi.setSystemTime(Date.now() + 61 * 60_000);
  onTestFinished(() => void vi.useRealTimers());

  expect(await forge.setStatus(sha, status)).toEqual({ outcome: 'delivered' });
  expect(await git.token()).not.toBe(first);
});

test('Git gets a token while the API is rate limited', async () => {
  const { github, forge, git, sha } = await installed();
  github.setRateLimited(600);

  expect((await forge.setStatus(sha, status)).outcome).toBe('deferred');

  expect(await git.token()).toMatch(/^ghs_/);
});

test('an App that is installed again is found again', async () => {
  const { github, forge, sha } = await installed();
  await forge.setStatus(sha, status);

  github.reinstallApp();

  expect((await forge.setStatus(sha, status)).outcome).toBe('deferred');
  expect((await forge.setStatus(sha, status)).outcome).toBe('delivered');
});

test("a person who shares the App's name is not the App", async () => {
  const { github, forge } = await installed();
  const number = await github.openPull({ branch: 'topic', files: { b: 'b' } });
  await github.comment(number, 'trueup', 'Plan');
  await forge.writeComment(number, 'Plan');

  expect(await forge.comments(number)).toMatchObject([
    { author: { name: 'trueup' }, isOurs: false },
    { author: { name: 'trueup[bot]' }, isOurs: true },
  ]);
});

test.each(['\\n', '\\r\\n', '\r\n', ' '])('a key with %j for line breaks works', async (lineBreak) => {
  const privateKey = app.privateKey.replaceAll('\n', lineBreak);
  const { git } = await installed({ credential: { app: { id: '42', privateKey } } });

  expect(await git.token()).toMatch(/^ghs_/);
});

test("another App's key defers the status, with the way out", async () => {
  const { forge, git, sha } = await installed({ credential: { app: { ...app, ...newKeyPair() } } });

  const reason = expect.stringMatching(/^GitHub answered 401.*TRUEUP_GITHUB_APP_KEY/);
  expect(await forge.setStatus(sha, status)).toEqual({ outcome: 'deferred', reason, retryAfterSeconds: 300 });
  await expect(git.token()).rejects.toThrow('TRUEUP_GITHUB_APP_KEY');
});

test('only the token for a push may write to the repository', async () => {
  const permissions = { ...manifest.default_permissions, contents: 'write' };
  const { github, forge, proposals, sha } = await installed({ permissions });
  const issued = [];
  github.onExchange(
    ({ path, replyBody }) =>
      path.endsWith('/access_tokens') && issued.push(JSON.parse(replyBody).permissions),
  );

  await forge.setStatus(sha, status);
  const { push } = await proposals.prepare(commitOf(sha, { a: 'b' }));
  expect(issued).toEqual([manifest.default_permissions]);

  expect(await push('a', undefined)).toEqual({ outcome: 'delivered' });
  expect(issued.slice(1)).toEqual([{ contents: 'write' }]);
});

test('an App that may not push is told so, goes on reporting, and pushes once it may', async () => {
  const permissions = { ...manifest.default_permissions };
  const { forge, proposals, sha } = await installed({ permissions });
  const { push } = await proposals.prepare(commitOf(sha, { a: 'b' }));

  const reason = expect.stringContaining('set Contents to Read and write');
  expect(await push('a', undefined)).toEqual({ outcome: 'deferred', reason, retryAfterSeconds: 300 });
  expect(await forge.setStatus(sha, status)).toEqual({ outcome: 'delivered' });

  permissions.contents = 'write';
  expect(await push('a', undefined)).toEqual({ outcome: 'delivered' });
});
