import { join } from 'node:path';
import { Gitlab } from '@gitbeaker/rest';
import { describe, expect, test } from 'vitest';
import { git, gitAs, scratchDirectory, token } from '../sandbox/github/support.ts';
import { connected, project, refusalOf, withMergeRequest } from './gitlab-support.ts';

describe('access', () => {
  test('a token is taken in PRIVATE-TOKEN or as Bearer, and a project by its number or its encoded path', async () => {
    const { gitlab, api, host } = await connected({ root: '/gitlab' });
    const bearer = new Gitlab({ host, oauthToken: token });

    const byPath = await api.Projects.show(project);

    expect(gitlab.repoUrl).toMatch(/:\d+\/gitlab\/sandbox\/platform\/infra$/);
    expect(byPath).toMatchObject({ visibility: 'private', web_url: gitlab.repoUrl });
    expect(byPath.permissions.project_access.access_level).toBe(40);
    expect(await bearer.Projects.show(byPath.id)).toEqual(byPath);
    expect(await bearer.Users.showCurrentUser()).toMatchObject({ username: 'trueup-bot', bot: true });
  });

  test('a wrong token, a hidden project and an unknown route each have their own error', async () => {
    const { gitlab, api, host, send } = await connected();
    const asGitHubTakesIt = await fetch(`${gitlab.apiUrl}/user`, {
      headers: { authorization: `token ${token}` },
    });

    expect(asGitHubTakesIt.status).toBe(401);
    expect(await refusalOf(new Gitlab({ host, token: 'wrong' }).Projects.show(project))).toBe(
      '401 401 Unauthorized',
    );
    expect(await refusalOf(new Gitlab({ host }).Projects.show(project))).toBe('404 404 Project Not Found');
    expect(await refusalOf(api.Projects.show('sandbox/other'))).toBe('404 404 Project Not Found');
    expect(await (await send(`/v4/projects/${project}`)).json()).toEqual({ error: '404 Not Found' });
    gitlab.setPermission('trueup-bot', 'none');
    expect(await refusalOf(api.Projects.show(project))).toBe('404 404 Project Not Found');
  });

  test('a token tells its scopes, and does only what they allow', async () => {
    const { gitlab, api, iid } = await withMergeRequest();

    gitlab.limitToken(['read_api']);

    expect(await api.PersonalAccessTokens.show()).toMatchObject({ scopes: ['read_api'], active: true });
    expect(await api.MergeRequestNotes.all(project, iid)).toEqual([]);
    expect(await refusalOf(api.MergeRequestNotes.create(project, iid, 'Hi'))).toBe('403 insufficient_scope');
  });

  test('a member of the parent group is found only among all members', async () => {
    const { api, as } = await connected();
    const { id } = await as('maintainer').Users.showCurrentUser();
    const member = (user, includeInherited) => api.ProjectMembers.show(project, user, { includeInherited });

    expect(await member(id, true)).toMatchObject({ username: 'maintainer', access_level: 40 });
    expect(await refusalOf(member(id, false))).toBe('404 404 Not found');
    expect(await member((await as('outsider').Users.showCurrentUser()).id, false)).toMatchObject({
      access_level: 20,
    });
    expect(await refusalOf(member(1, true))).toBe('404 404 Not found');
  });

  test('a rate limit is told in plain text, with the seconds to wait', async () => {
    const { gitlab, send } = await connected();
    gitlab.setRateLimited(30);

    const response = await send('/v4/user');

    expect([response.status, await response.text()]).toEqual([429, 'Retry later\n']);
    expect(Number(response.headers.get('retry-after'))).toBeGreaterThan(25);
  });
});

describe('Git', () => {
  test("the real git clones from a URL without .git, fetches a fork's head and any commit, and pushes", async () => {
    const { gitlab, api, main } = await connected({ root: '/gitlab', autoPull: true });
    const fork = await gitlab.openPull({ branch: 'main', fork: true, files: { b: 'fork' } });
    await gitlab.commit({ a: 'later' });
    const directory = await scratchDirectory();
    const run = (...args) => gitAs('maintainer', join(directory, 'infra'), ...args);

    await git(directory, 'clone', '--filter=blob:none', '--depth=1', gitlab.repoUrl);
    await run('fetch', '--depth=1', 'origin', main, `refs/merge-requests/${fork}/head:fork`);
    await run('commit', '--allow-empty', '-m', 'An idea');
    await run('push', 'origin', 'HEAD:idea');

    expect(gitlab.requests[0]).toMatchObject({ status: 301 });
    expect([await run('show', `${main}:a`), await run('show', 'fork:b')]).toEqual(['first', 'fork']);
    expect(await api.MergeRequests.show(project, 2)).toMatchObject({ source_branch: 'idea' });
    await expect(run('push', 'origin', 'HEAD:refs/merge-requests/1/head', '--force')).rejects.toThrow(
      'hidden',
    );
  });

  test('only the first request is redirected to .git, and the token counts only as a password', async () => {
    const { gitlab } = await connected();
    const refs = `${gitlab.repoUrl}.git/info/refs?service=git-upload-pack`;
    const headers = { authorization: `Basic ${btoa(`oauth2:${token}`)}`, 'git-protocol': 'version=2' };

    expect(await (await fetch(refs, { headers })).text()).toMatch(/version 2[^]*fetch=.*filter/);
    expect((await fetch(`${gitlab.repoUrl}/git-upload-pack`, { method: 'POST', headers })).status).toBe(404);
    expect((await fetch(refs, { headers: { authorization: `Bearer ${token}` } })).status).toBe(401);
    gitlab.limitToken(['read_user']);
    expect((await fetch(refs, { headers })).status).toBe(403);
  });

  test('a branch says whether it is protected, and a slash in its name must be encoded', async () => {
    const { gitlab, api, send, main } = await connected();
    await gitlab.commit({ b: '' }, { branch: 'release/1' });

    expect(await api.Branches.show(project, 'main')).toMatchObject({ protected: true, commit: { id: main } });
    expect(await api.Branches.show(project, 'release/1')).toMatchObject({ protected: false });
    expect((await send('/v4/projects/42/repository/branches/release/1')).status).toBe(404);
    expect(await refusalOf(api.Branches.show(project, 'gone'))).toBe('404 404 Branch Not Found');
  });

  test('an unknown commit is a bad request to merge_base, not a 404', async () => {
    const { gitlab, api, main, head } = await withMergeRequest();
    const tip = await gitlab.commit({ a: 'later' });
    const unknown = 'f'.repeat(40);

    expect(await api.Repositories.mergeBase(project, [head, tip])).toMatchObject({ id: main });
    expect(await refusalOf(api.Repositories.mergeBase(project, [unknown, tip]))).toBe(
      `400 Could not find ref: ${unknown}`,
    );
    expect(await refusalOf(api.Commits.show(project, unknown))).toBe('404 404 Commit Not Found');
  });
});

describe('merge requests', () => {
  test('they go by iid, are listed in every state unless asked, and tell their pipeline only singly', async () => {
    const { gitlab, api, iid, head, main } = await withMergeRequest();
    const fork = await gitlab.openPull({ branch: 'main', fork: true, files: { c: '' } });
    await gitlab.closePull(fork);
    const pipeline = await gitlab.runPipeline({ pull: iid });

    const [closed, open] = await api.MergeRequests.all({ projectId: project });

    expect(closed).toMatchObject({ iid: fork, state: 'closed' });
    expect(closed.source_project_id).not.toBe(closed.target_project_id);
    expect(open).not.toHaveProperty('head_pipeline');
    expect(
      await api.MergeRequests.all({ projectId: project, state: 'opened', targetBranch: 'main' }),
    ).toEqual([open]);
    expect(await refusalOf(api.MergeRequests.all({ projectId: project, state: 'open' }))).toBe(
      '400 state does not have a valid value',
    );
    expect(await api.MergeRequests.show(project, iid)).toMatchObject({
      sha: head,
      head_pipeline: { id: pipeline },
      diff_refs: { base_sha: main },
    });
    expect(await refusalOf(api.MergeRequests.show(project, open.id))).toMatch(/^404/);
  });

  test.each([
    [false, 'merge_commit_sha', 'squash_commit_sha'],
    [true, 'squash_commit_sha', 'merge_commit_sha'],
  ])('with squash %s, what landed is in %s', async (squash, field, other) => {
    const { api, as, iid } = await withMergeRequest();
    expect(await refusalOf(as('outsider').MergeRequests.merge(project, iid))).toMatch(/^401/);

    const merged = await api.MergeRequests.merge(project, iid, { squash });

    const { commit } = await api.Branches.show(project, 'main');
    expect(merged).toMatchObject({ state: 'merged', [field]: commit.id, [other]: null });
  });
});

describe('notes', () => {
  test('they come newest first, 100 a page at most, with system notes among them', async () => {
    const { gitlab, api, send, iid } = await withMergeRequest();
    for (let count = 0; count < 101; count++) await gitlab.comment(iid, 'outsider', `Remark ${count}`);
    await gitlab.pushToPull(iid, { b: 'more' });

    const notes = await api.MergeRequestNotes.all(project, iid);
    const page = (number) => send(`/v4/projects/42/merge_requests/${iid}/notes?per_page=500&page=${number}`);

    expect(notes).toHaveLength(102);
    expect(notes.slice(0, 2)).toMatchObject([{ system: true }, { system: false, body: 'Remark 100' }]);
    expect([await page(1), await page(2)].map(({ headers }) => headers.get('x-next-page'))).toEqual([
      '2',
      '',
    ]);
    expect(gitlab.comments(iid)).toHaveLength(101);
    expect(await refusalOf(api.MergeRequestNotes.remove(project, iid, notes[0].id))).toMatch(/^403/);
  });

  test('a note is trimmed, edited and deleted, and has a limit', async () => {
    const { gitlab, api, as, iid } = await withMergeRequest();
    const notes = api.MergeRequestNotes;

    const { id, body } = await notes.create(project, iid, 'One\r\ntwo\n');
    await notes.edit(project, iid, id, { body: 'Three' });

    expect(body).toBe('One\ntwo');
    expect(await notes.show(project, iid, id)).toMatchObject({ body: 'Three' });
    expect(await refusalOf(as('outsider').MergeRequestNotes.remove(project, iid, id))).toMatch(/^403/);
    expect(await refusalOf(notes.create(project, iid, 'x'.repeat(1_000_001)))).toMatch(/^400.*too long/);
    await notes.remove(project, iid, id);
    expect(gitlab.comments(iid)).toEqual([]);
    expect(await refusalOf(notes.edit(project, iid, id, { body: 'Four' }))).toMatch(/^404/);
  });

  test.each([
    ['Text\n/close\nMore', true],
    ['/CLOSE now\nText', true],
    ['<!-- marker -->\n/close', true],
    ['# Heading\n/close', true],
    ['<details>\n\n/close\n\n</details>', true],
    ['```\n```\n/close', true],
    ['```\n/close\n```', false],
    ['````\n```\n/close\n````', false],
    ['`a\n/close\nb`', false],
    ['<details>\n/close\n</details>', false],
    ['- item\n/close', false],
    ['Text /close', false],
    ['/closed', false],
    ['/trueup plan', false],
  ])('%j holds a quick action that runs and is taken out: %s', async (text, runs) => {
    const { gitlab, api, iid } = await withMergeRequest();

    const { body } = await api.MergeRequestNotes.create(project, iid, text);

    expect([gitlab.pull(iid).closedAt !== undefined, body !== text]).toEqual([runs, runs]);
  });

  test('an edit runs quick actions too, and /merge needs the head', async () => {
    const { gitlab, api, iid, head } = await withMergeRequest();
    const notes = api.MergeRequestNotes;
    const { id } = await notes.create(project, iid, 'Text\n/merge');
    expect(gitlab.pull(iid).closedAt).toBeUndefined();

    await notes.edit(project, iid, id, { body: '/close' });
    expect([gitlab.pull(iid).closedAt, gitlab.comments(iid)]).toEqual([expect.any(Number), []]);

    await notes.create(project, iid, '/reopen\n/merge', { mergeRequestDiffHeadSha: head });
    expect(gitlab.pull(iid).mergeCommit).toBeDefined();
    expect(gitlab.quickActions).toEqual(['merge', 'close', 'reopen', 'merge']);
  });

  test('only lastEditedBy tells an edit from an emoji', async () => {
    const { gitlab, api, send, iid } = await withMergeRequest();
    const id = await gitlab.comment(iid, 'outsider', 'Text');
    async function ask(type = 'NoteID!') {
      const query = `query($id: ${type}) { note(id: $id) { lastEditedAt lastEditedBy { id } } }`;
      return (await send('/graphql', { query, variables: { id: `gid://gitlab/Note/${id}` } })).json();
    }
    const untouched = (await ask()).data.note;

    gitlab.react(id);
    const liked = (await ask()).data.note;
    const edited = await api.MergeRequestNotes.edit(project, iid, id, { body: 'Put in their mouth' });

    expect(untouched).toEqual({ lastEditedAt: expect.any(String), lastEditedBy: null });
    expect(liked.lastEditedBy).toBeNull();
    expect(liked.lastEditedAt).not.toBe(untouched.lastEditedAt);
    expect(edited.author.username).toBe('outsider');
    const bot = await api.Users.showCurrentUser();
    expect((await ask()).data.note.lastEditedBy).toEqual({ id: `gid://gitlab/User/${bot.id}` });
    expect((await ask('ID!')).errors[0].message).toContain('Type mismatch');
    await gitlab.deleteComment(id);
    expect(await ask()).toEqual({ data: { note: null } });
  });
});

test('a merge request is made once, runs the quick actions of its description, and needs a Developer', async () => {
  const { gitlab, api, as } = await connected();
  await gitlab.commit({ b: 'new' }, { branch: 'topic' });
  const create = (client) =>
    client.MergeRequests.create(project, 'topic', 'main', 'One', { description: 'Why' });

  expect(await refusalOf(create(as('outsider')))).toBe('403 403 Forbidden');
  expect(await create(api)).toMatchObject({ iid: 1, title: 'One', description: 'Why', state: 'opened' });
  expect(await refusalOf(create(api))).toMatch(/^409 .*already exists/);

  const edit = (changes) => api.MergeRequests.edit(project, 1, changes);
  expect(await edit({ title: 'Two', description: 'No\n/close' })).toMatchObject({
    title: 'Two',
    description: 'No',
    state: 'closed',
  });
  expect(await edit({ stateEvent: 'reopen' })).toMatchObject({ title: 'Two', state: 'opened' });
});
