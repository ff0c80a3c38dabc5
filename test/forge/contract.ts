import { buffer } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { connectForge, readWebhook } from '../../src/forge/index.ts';
import { createSource } from '../../src/git/index.ts';
import { MissingObjectError } from '../../src/reconcile/ports/source.ts';
import { ForgeError } from '../../src/reconcile/ports/forge.ts';
import { scratchDirectory, serve } from '../sandbox/github/support.ts';
import { proposalsContract } from './proposals-contract.ts';

const DELIVERED = { outcome: 'delivered' };
/** On Azure DevOps a name is an address. */
const person = (login) => ({ id: expect.any(String), name: expect.stringMatching(`^${login}(@|$)`) });

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/**
 * What every Forge must do. `start` gives `{ host, options }`: a Git host with the stand-in's acts, on which
 * `maintainer` may write and `outsider` may read, and the options of `connectForge`. Tests may share a host.
 */
export function forgeContract(start, { knowsWriters = true, longestDescription = 140 } = {}) {
  let count = 0;
  const unique = (name) => `${name}-${++count}`;
  const aFile = () => ({ [`${unique('file')}.yaml`]: 'kind: Subnet' });

  async function connected() {
    const { host, ...started } = await start();
    const options = { branch: 'main', ...started.options };
    const { git, ...connection } = connectForge(options);
    const source = createSource({ ...git, repo: host.repoUrl, cacheDirectory: await scratchDirectory() });
    const open = (pull) => host.openPull({ branch: unique('topic'), files: aFile(), ...pull });
    return { host, options, open, source, ...connection };
  }

  proposalsContract(start);

  test('a status reaches its commit, shortened to fit', async () => {
    const { host, forge } = await connected();
    const sha = await host.commit(aFile());
    const status = { context: 'trueup/apply', state: 'failure', link: 'https://example.invalid/report' };
    const details = { summary: 'One error', annotations: [] };

    const delivery = await forge.setStatus(sha, { ...status, description: 'x'.repeat(500), details }, true);

    expect(delivery).toEqual({ outcome: 'delivered' });
    expect(await host.statuses(sha)).toMatchObject([
      {
        context: 'trueup/apply',
        state: 'failure',
        description: `${'x'.repeat(longestDescription - 1)}…`,
        target_url: status.link,
      },
    ]);
  });

  test('a rule that requires the plan sees each state of it, and none of an earlier head', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    const earlier = (await forge.pull(number)).head;
    const post = (commit, state) =>
      forge.setStatus(
        commit,
        { context: 'trueup/plan', state, description: 'Two\nlines\u200b 🎉', pull: { number } },
        true,
      );
    const required = async () => host.requiredStatus(number, 'trueup/plan');

    for (const state of [
      'pending',
      'pending',
      'failure',
      'success',
      'pending',
      'success',
      'failure',
      'success',
    ]) {
      expect(await post(earlier, state)).toEqual(DELIVERED);
      expect(await required()).toBe(state);
    }

    const head = await host.pushToPull(number, aFile());
    expect(await required()).toBeUndefined();
    expect([await post(head, 'failure'), await post(earlier, 'success')]).toEqual([DELIVERED, DELIVERED]);
    expect(await required()).toBe('failure');
  });

  test('a pull request follows its branch', async () => {
    const { host, forge, open } = await connected();
    const number = await open();

    const head = await host.pushToPull(number, aFile());

    expect(await forge.pull(number)).toMatchObject({
      number,
      state: 'open',
      author: person('maintainer'),
      base: 'main',
      head,
      isFork: false,
    });
    expect(await forge.pull(number)).not.toHaveProperty('mergeCommit');
  });

  test('a fork is known as one, even when its branch is called main', async () => {
    const { host, forge, open } = await connected();
    const number = await open({ branch: 'main', fork: true });

    const head = await host.pushToPull(number, aFile());

    const expected = { number, author: person('outsider'), head, isFork: true };
    expect(await forge.pull(number)).toMatchObject(expected);
    expect(await forge.openPulls('main')).toContainEqual(expect.objectContaining(expected));
  });

  test.each(['merge', 'squash'])('a pull request that lands by %s names its commit', async (method) => {
    const { host, forge, open } = await connected();
    const number = await open();

    const mergeCommit = await host.merge(number, { method });

    expect(await forge.pull(number)).toMatchObject({ state: 'merged', mergeCommit, isFork: false });
  });

  test('a merged pull request names who merged it, who need not be its author', async () => {
    const { host, forge, open } = await connected();
    const [merged, closed] = [await open({ author: 'outsider', fork: true }), await open()];

    await host.merge(merged);
    await host.closePull(closed);

    expect(await forge.pull(merged)).toMatchObject({
      author: person('outsider'),
      mergedBy: person('maintainer'),
    });
    expect(await forge.pull(closed)).not.toHaveProperty('mergedBy');
  });

  test('only the open pull requests into a branch are listed', async () => {
    const { host, forge, open } = await connected();
    const base = unique('release');
    await host.commit(aFile(), { branch: base });
    const [kept, closed, moved] = [await open({ base }), await open({ base }), await open()];
    await open();

    await host.closePull(closed);
    await host.retarget(moved, base);

    expect(await forge.openPulls(base)).toEqual([await forge.pull(kept), await forge.pull(moved)]);
    expect(await forge.pull(closed)).toMatchObject({ state: 'closed' });
    expect(await forge.pull(closed)).not.toHaveProperty('mergeCommit');
  });

  test('the merge groups are what is in the merge queue, where the host has one', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    expect(await forge.mergeGroups('main')).toEqual([]);

    const commit = await host.enqueue?.(number);

    expect(await forge.mergeGroups('main')).toMatchObject(commit ? [{ commit }] : []);
  });

  test('a pull request that does not exist is absent, but one that cannot be seen is an error', async () => {
    const { forge, options } = await connected();
    const hidden = connectForge({ ...options, repoUrl: options.repoUrl.replace('infra', 'other') }).forge;

    expect(await forge.pull(9999)).toBeUndefined();
    await expect(hidden.pull(1)).rejects.toThrow(ForgeError);
  });

  test("our comment is told from another's with the same text, and is edited in place", async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    await host.comment(number, 'outsider', '<!-- trueup --> one');
    await forge.writeComment(number, '<!-- trueup --> one');
    const [, ours] = await forge.comments(number);

    const delivery = await forge.writeComment(number, '<!-- trueup --> two 🎉', ours.id);

    expect(delivery).toEqual({ outcome: 'delivered' });
    expect(await forge.comments(number)).toMatchObject([
      { author: person('outsider'), body: '<!-- trueup --> one', isOurs: false },
      { id: ours.id, body: '<!-- trueup --> two 🎉', isOurs: true, createdAt: ours.createdAt },
    ]);
  });

  test('a comment that was deleted is written anew', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    await forge.writeComment(number, 'one');
    const [{ id }] = await forge.comments(number);
    await host.deleteComment((await host.comments(number))[0].id);

    await forge.writeComment(number, 'two', id);

    expect(await host.comments(number)).toMatchObject([{ body: 'two' }]);
  });

  test('our comment can be deleted, also when it is gone already', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    await forge.writeComment(number, 'one');
    const [{ id }] = await forge.comments(number);

    expect(await forge.deleteComment(number, id)).toEqual({ outcome: 'delivered' });
    expect(await forge.deleteComment(number, id)).toEqual({ outcome: 'delivered' });
    expect(await host.comments(number)).toEqual([]);
  });

  test('an edited comment is known as such', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    const id = await host.comment(number, 'maintainer', 'Looks good');
    const isEdited = async () => forge.isEdited((await forge.comments(number))[0]);
    expect(await isEdited()).toBe(false);

    // Hosts tell the time in whole seconds.
    await eventually(async () => {
      await host.editComment(id, unique('/trueup approve'));
      expect(await isEdited()).toBe(true);
    });
  });

  test('all of a long discussion is read, oldest first', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    const bodies = Array.from({ length: 105 }, (_, index) => `Remark ${index}`);
    for (const body of bodies) await host.comment(number, 'maintainer', body);

    const comments = await forge.comments(number);
    expect(comments.map(({ body }) => body)).toEqual(bodies);
    expect(new Set(comments.map(({ id }) => id)).size).toBe(bodies.length);
    expect(comments.at(-1).position).toBeGreaterThan(comments[0].position);
  });

  test('only someone with write access can write, on a host that says', async () => {
    const { host, forge, open } = await connected();
    const number = await open();
    for (const login of ['maintainer', 'outsider']) await host.comment(number, login, '/trueup plan');
    const authors = (await forge.comments(number)).map(({ author }) => author);
    const stranger = { id: authors[0].id.replace(/\w+$/, '987654'), name: 'stranger' };

    const answers = forge.canWrite && (await Promise.all([...authors, stranger].map(forge.canWrite)));

    expect(answers).toEqual(knowsWriters ? [true, false, false] : undefined);
    expect(authors[0]).toEqual((await forge.pull(number)).author);
  });

  test('a comment as large as the host is said to take is kept whole', async () => {
    const { forge, open } = await connected();
    const [number, body] = [await open(), 'x'.repeat(forge.limits.commentSize)];

    expect(await forge.writeComment(number, body)).toEqual(DELIVERED);
    expect((await forge.comments(number))[0].body === body).toBe(true);
  });

  test.each([200, 203])(
    'a page to sign in, with status %i, is a failed read and no delivery',
    async (status) => {
      const { options } = await connected();
      const origin = await serve((_, response) =>
        response
          .writeHead(status, { 'content-type': 'text/html; charset=utf-8' })
          .end('<html>Sign in</html>'),
      );
      const [repoUrl, apiUrl] = [options.repoUrl, options.apiUrl].map((url) =>
        url?.replace(new URL(url).origin, origin),
      );
      const { forge, git } = connectForge({ ...options, repoUrl, apiUrl });
      const source = createSource({ ...git, repo: repoUrl, cacheDirectory: await scratchDirectory() });
      const sha = 'a'.repeat(40);

      const reads = [
        forge.openPulls('main'),
        forge.pull(1),
        forge.comments(1),
        forge.isPublic(),
        forge.isInHistory(sha, sha),
      ];
      const fetches = [source.tip('refs/heads/main'), source.fetch(sha), source.history(sha, 2)];
      const settled = await Promise.allSettled([...reads, ...fetches]);
      const writes = [
        await forge.setStatus(sha, { context: 'trueup/apply', state: 'success', description: '' }, true),
        await forge.writeComment(1, 'Plan'),
        await forge.deleteComment(1, '1'),
      ];

      expect(settled.filter(({ reason }) => !reason || reason instanceof MissingObjectError)).toEqual([]);
      expect(writes).toMatchObject(
        Array(3).fill({ outcome: 'deferred', reason: expect.stringContaining('sign in') }),
      );
    },
  );

  test('a repository is public only while it is open to all, and one that cannot be seen is an error', async () => {
    const { host, forge, options } = await connected();
    const hidden = connectForge({ ...options, repoUrl: options.repoUrl.replace('infra', 'other') }).forge;

    const answers = [];
    for (const visibility of ['public', 'private']) {
      await host.setVisibility(visibility);
      answers.push(await forge.isPublic());
    }

    expect(answers).toEqual([true, false]);
    await expect(hidden.isPublic()).rejects.toThrow(ForgeError);
  });

  test('the merge base stays when the base moves on, and moves when the head merges the base in', async () => {
    const { host, forge, open } = await connected();
    const start = await host.commit(aFile());
    const number = await open();
    const mergeBase = async (base) => forge.mergeBase(await forge.pull(number), base);
    expect(await mergeBase(start)).toBe(start);

    const second = await host.commit(aFile());
    expect(await mergeBase(second)).toBe(start);

    await host.updatePull(number);
    const third = await host.commit(aFile());
    expect([await mergeBase(third), await mergeBase(start)]).toEqual([second, start]);

    await host.updatePull(number);
    const head = await host.pushToPull(number, aFile());
    expect(await mergeBase(await host.commit(aFile()))).toBe(third);
    expect(await mergeBase(await host.merge(number))).toBe(head);
  });

  test('an earlier commit is in the history and can be fetched; that of a pull request or a fork is not in it', async () => {
    const { host, forge, source, open } = await connected();
    const file = unique('pinned');
    const earlier = await host.commit({ [file]: 'then' });
    const [own, ofFork] = [await open(), await open({ branch: unique('fork'), fork: true })];
    const tip = await host.commit({ [file]: 'now' });
    const others = [(await forge.pull(own)).head, (await forge.pull(ofFork)).head, 'f'.repeat(40)];

    const answers = await Promise.all([earlier, tip, ...others].map((each) => forge.isInHistory(each, tip)));
    expect(answers).toEqual([true, true, false, false, false]);

    const { entries, read } = await source.fetch(earlier);
    expect(String(Buffer.from((await read(entries.filter(({ path }) => path === file)))[0]))).toBe('then');
    await expect(source.fetch('f'.repeat(40))).rejects.toThrow(MissingObjectError);
  });

  test('a commit is read whole, with its empty files and its history', async () => {
    const { host, source } = await connected();
    const folder = unique('größe #1');
    const first = await host.commit(
      { [`${folder}/a b.yaml`]: 'a', [`${folder}/deep/empty.yaml`]: '' },
      { message: 'First\n\nWhy' },
    );
    const second = await host.commit(aFile());

    const { parents, revision } = await source.history(await source.tip('refs/heads/main'), 2);
    const { subject, entries, read } = await revision(first);
    const own = entries.filter(({ path }) => path.startsWith(`${folder}/`));

    expect([[...parents.keys()], parents.get(second), subject]).toEqual([[second, first], [first], 'First']);
    expect(own).toMatchObject([
      { path: `${folder}/a b.yaml`, type: 'file' },
      { path: `${folder}/deep/empty.yaml` },
    ]);
    expect((await read(own)).map((bytes) => String(Buffer.from(bytes)))).toEqual(['a', '']);
    await expect(source.tip('refs/heads/mai')).rejects.toThrow('has no branch mai');
  });

  test("a fork's head is fetched by its ref, and a merge base by its id", async () => {
    const { host, forge, source, open } = await connected();
    const branch = unique('fork');
    const number = await open({ branch, fork: true, files: { [branch]: 'from the fork' } });
    await host.commit(aFile());
    const tip = await host.commit(aFile());
    const pull = await forge.pull(number);

    const head = await source.fetch(pull.headRef);
    const base = await source.fetch(await forge.mergeBase(pull, tip));

    const pathsOf = ({ entries }) => entries.map(({ path }) => path);
    expect(head.commit).toBe(pull.head);
    expect(pathsOf(head)).toEqual(expect.arrayContaining([...pathsOf(base), branch]));
    expect(pathsOf(base)).toContain('README.md');
    expect(pathsOf(base)).not.toContain(branch);
  });

  test('every act that can change a plan arrives as an event, which only the secret opens', async () => {
    const { host, options, open } = await connected();
    const secret = 'webhook-secret';
    const base = unique('release');
    await host.commit(aFile(), { branch: base });
    const [webhooks, refusals] = [[], []];
    const url = await serve(async (request, response) => {
      const delivery = { headers: new Headers(request.headers), body: await buffer(request) };
      webhooks.push(readWebhook(options.type, delivery, secret));
      for (const other of [`${secret}x`, secret.slice(0, -1), '', undefined])
        refusals.push(readWebhook(options.type, delivery, other));
      response.end();
    });
    await host.setWebhook({ url, secret });

    async function arrives(event) {
      await eventually(() => expect(webhooks).toContainEqual({ outcome: 'accepted', event }));
      webhooks.length = 0;
    }
    const number = await open();
    const pull = { type: 'pull', number };
    await arrives(pull);
    await host.pushToPull(number, aFile());
    await arrives(pull);
    await host.comment(number, 'outsider', 'Nice');
    await arrives({ type: 'other', name: expect.stringMatching(/comment|note/) });
    const id = await host.comment(number, 'maintainer', 'Checked it.\r\n/trueup plan');
    await arrives(pull);
    await host.editComment(id, 'On second thoughts, no.');
    await arrives(pull);
    await host.retarget(number, base);
    await arrives(pull);
    await host.closePull(number);
    await arrives(pull);
    await host.commit(aFile());
    await arrives(expect.objectContaining({ type: 'push', refs: ['refs/heads/main'] }));
    await host.setWebhook(undefined);
    expect(refusals).toEqual(refusals.map(() => ({ outcome: 'unauthorized', proof: 'wrong' })));
  });
}
