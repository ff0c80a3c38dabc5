import { expect, test, vi } from 'vitest';
import { createStatuses } from '../../../src/sandbox/github/statuses.ts';
import { privateGitHub, token } from './support.ts';

async function withCommit() {
  const github = await privateGitHub();
  const sha = await github.commit({ a: 'a' });
  async function api(path, body, offered = token) {
    const response = await fetch(`${github.apiUrl}/repos/sandbox/infra/${path}`, {
      headers: { authorization: `Bearer ${offered}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, link: response.headers.get('link'), body: await response.json() };
  }
  return { github, sha, api, post: (body) => api(`statuses/${sha}`, body) };
}

test('statuses are kept oldest first, listed newest first in pages, and heard as they come', async () => {
  const { github, sha, api, post } = await withCommit();
  const listener = vi.fn();
  const stopListening = github.onStatus(listener);

  expect((await post({ state: 'pending' })).status).toBe(201);
  stopListening();
  await post({ state: 'success' });

  expect(github.statuses(sha)).toMatchObject([
    { state: 'pending', context: 'default' },
    { state: 'success' },
  ]);
  expect(listener.mock.calls).toMatchObject([[{ sha, state: 'pending' }]]);
  expect(await api('commits/main/statuses?per_page=1')).toMatchObject({
    body: [{ state: 'success' }],
    link: expect.stringContaining('page=2'),
  });
});

test('the combined state follows the latest status of each context, whatever its case', async () => {
  const { sha, api, post } = await withCommit();
  const combined = async () => (await api(`commits/${sha}/status`)).body;
  expect(await combined()).toMatchObject({ state: 'pending', total_count: 0 });

  await post({ context: 'lint', state: 'success' });
  await post({ context: 'apply', state: 'error' });
  expect(await combined()).toMatchObject({ state: 'failure', total_count: 2 });

  await post({ context: 'APPLY', state: 'success' });
  expect(await combined()).toMatchObject({ state: 'success', total_count: 2 });
});

test.each([
  ['state', 'green'],
  ['description', 'x'.repeat(141)],
  ['description', 'done 🎉'],
  ['context', 'x'.repeat(256)],
  ['target_url', 'ftp://example.invalid'],
])('a bad %s is refused with 422', async (field, value) => {
  const { github, sha, post } = await withCommit();

  expect(await post({ state: 'success', [field]: value })).toMatchObject({
    status: 422,
    body: { message: 'Validation Failed', errors: [{ resource: 'Status', field }] },
  });
  expect(github.statuses(sha)).toEqual([]);
});

test('an unknown commit and a wrong token are refused as GitHub refuses them', async () => {
  const { sha, api } = await withCommit();

  expect((await api(`statuses/${'a'.repeat(40)}`, { state: 'success' })).status).toBe(422);
  expect(await api(`statuses/${sha}`, { state: 'success' }, 'wrong')).toMatchObject({
    status: 401,
    body: { message: 'Bad credentials' },
  });
});

test('a commit takes 1,000 statuses in one context', async () => {
  const { routes } = createStatuses({ resolve: async (sha) => sha });
  const url = new URL('http://127.0.0.1');
  const create = routes.find(({ method }) => method === 'POST');
  const post = async (context) =>
    (await create.handle({ url, params: { sha: 'a' }, body: JSON.stringify({ state: 'pending', context }) }))
      .status;

  for (let count = 0; count < 1000; count++) expect(await post('busy')).toBe(201);

  expect([await post('busy'), await post('other')]).toEqual([422, 201]);
});
