import { expect, onTestFinished, test, vi } from 'vitest';
import { createGitHubForge } from '../../src/forge/github.ts';
import { locateRepository } from '../../src/forge/repository.ts';
import { privateGitHub, serve, token } from '../sandbox/github/support.ts';

const status = { context: 'trueup/apply', state: 'success', description: 'All in sync' };

async function withCommit(options = {}) {
  const github = await privateGitHub();
  const forge = createGitHubForge({ ...locateRepository(github.repoUrl), token, ...options });
  return { github, forge, sha: await github.commit({ a: 'a' }) };
}

async function postTo(handler, options = {}) {
  const forge = createGitHubForge({ apiUrl: await serve(handler), owner: 'a', repo: 'b', token, ...options });
  return forge.setStatus('a'.repeat(40), status);
}

const answering = (code, headers, message) => (_, response) =>
  response
    .writeHead(code, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify({ message }));

test('a status reaches its commit', async () => {
  const { github, forge, sha } = await withCommit();

  const delivery = await forge.setStatus(sha, { ...status, link: 'https://example.invalid/report' });

  expect(delivery).toEqual({ outcome: 'delivered' });
  expect(github.statuses(sha)).toMatchObject([{ ...status, target_url: 'https://example.invalid/report' }]);
});

test('text that GitHub would refuse is made to fit', async () => {
  const { github, forge, sha } = await withCommit();

  const description = `🔥 größe\n  failed: ${'x'.repeat(500)}`;
  await forge.setStatus(sha, { ...status, context: `${'n'.repeat(300)}/apply`, description });

  expect(github.statuses(sha)).toMatchObject([
    { context: `${'n'.repeat(249)}/apply`, description: `größe failed: ${'x'.repeat(125)}…` },
  ]);
});

test('a 422 is refused, after one request', async () => {
  const { github, forge } = await withCommit();

  const delivery = await forge.setStatus('a'.repeat(40), status);

  expect(delivery).toEqual({ outcome: 'refused', reason: expect.stringContaining('No commit found') });
  expect(github.requests).toHaveLength(1);
});

test.each(['wrong', undefined])('the token %j defers the status, with the way out', async (given) => {
  const { forge, sha } = await withCommit({ token: given });

  expect(await forge.setStatus(sha, status)).toEqual({
    outcome: 'deferred',
    reason: expect.stringContaining('TRUEUP_FORGE_TOKEN'),
    retryAfterSeconds: 300,
  });
});

test.each([
  [429, { 'retry-after': '17' }, 'Slow down', 17],
  [403, { 'retry-after': '30' }, 'Slow down', 30],
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1000900' }, 'API rate limit exceeded', 900],
  [403, { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': '1000900' }, 'A secondary rate limit', 60],
  [503, { 'retry-after': '5' }, 'Unavailable', 5],
  [502, {}, 'Bad gateway', undefined],
])('a %i with %j is deferred by the advised wait', async (code, headers, message, retryAfterSeconds) => {
  vi.setSystemTime(1_000_000_000);
  onTestFinished(() => void vi.useRealTimers());

  expect(await postTo(answering(code, headers, message))).toEqual({
    outcome: 'deferred',
    reason: `GitHub answered ${code}: ${message}`,
    retryAfterSeconds,
  });
});

test.each([
  ['hangs up', (request) => request.destroy()],
  ['never answers', () => {}],
])('a server that %s defers the status', async (_, handler) => {
  expect(await postTo(handler, { timeoutMs: 300 })).toEqual({
    outcome: 'deferred',
    reason: expect.stringContaining('GitHub did not answer'),
  });
});

test('the token is in no reason, even if the server repeats it', async () => {
  const { reason } = await postTo(answering(500, {}, `Cannot parse ${token}`));

  expect(reason).toBe('GitHub answered 500: Cannot parse ***');
});
