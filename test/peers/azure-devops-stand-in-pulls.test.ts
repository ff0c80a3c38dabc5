import { json } from 'node:stream/consumers';
import {
  CommentThreadStatus,
  CommentType,
  GitPullRequestMergeStrategy,
  GitStatusState,
  IterationReason,
  PullRequestAsyncStatus,
  PullRequestStatus,
} from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { describe, expect, it } from 'vitest';
import { git, serve } from '../sandbox/github/support.ts';
import { context, passed, project, refused, start, unknown } from './azure-devops-connection.ts';

describe('pull requests', () => {
  it('lists the active ones, newest first, and searches', async () => {
    const { host, client, open, failure } = await start();
    await host.commit({}, { branch: 'release' });
    for (const branch of ['one', 'two', 'three']) await open(branch);
    await open('four', { base: 'release' });
    await host.closePull(2);
    const find = async (criteria, skip, top) =>
      (await client.getPullRequests('infra', criteria, project, undefined, skip, top)).map(
        ({ pullRequestId }) => pullRequestId,
      );
    expect(await find({})).toEqual([4, 3, 1]);
    expect(await find({ status: PullRequestStatus.All }, 1, 2)).toEqual([3, 2]);
    expect(await find({ status: PullRequestStatus.Abandoned })).toEqual([2]);
    expect(await find({ targetRefName: 'refs/heads/main' })).toEqual([3, 1]);
    expect(await find({ sourceRefName: 'one' })).toEqual([]);
    expect(await find({ minTime: new Date(Date.now() + 60_000) })).toEqual([]);
    expect(await failure('/pullRequests/5')).toBe('404 GitPullRequestNotFoundException');
  });

  it('shows a push in the iterations before it shows in lastMergeSourceCommit', async () => {
    const { host, first, client, open } = await start();
    const number = await open('change');
    const opened = host.pull(number).head;
    const pushed = await host.pushToPull(number, { 'b.yaml': 'again' });
    const forced = await host.pushToPull(number, { 'b.yaml': 'better' }, { amend: true });
    await host.commit({}, { branch: 'release' });
    await host.retarget(number, 'release');

    const iterations = await client.getPullRequestIterations('infra', number, project);
    expect(iterations.map((each) => [each.id, each.sourceRefCommit.commitId, each.reason])).toEqual([
      [1, opened, IterationReason.Push],
      [2, pushed, IterationReason.Push],
      [3, forced, IterationReason.ForcePush],
      [4, forced, IterationReason.Retarget],
    ]);
    expect((await client.getPullRequestIteration('infra', number, 4, project)).commonRefCommit).toEqual({
      commitId: first,
    });
    const read = () => client.getPullRequest('infra', number, project);
    expect((await read()).lastMergeSourceCommit.commitId).toBe(opened);
    host.finishMerges();
    expect(await read()).toMatchObject({
      status: PullRequestStatus.Active,
      lastMergeSourceCommit: { commitId: forced },
      lastMergeCommit: { commitId: await git(host.gitDirectory, 'rev-parse', 'refs/pull/1/merge') },
    });
    await host.commit({ 'b.yaml': 'other' }, { branch: 'release' });
    expect((await read()).mergeStatus).toBe(PullRequestAsyncStatus.Conflicts);
  });

  it('completes one only at the head that the caller names', async () => {
    const { host, first, client, open } = await start();
    const number = await open('change');
    const update = (change) => client.updatePullRequest(change, 'infra', number, project);
    const complete = (commitId) =>
      update({
        status: PullRequestStatus.Completed,
        lastMergeSourceCommit: commitId && { commitId },
        completionOptions: { mergeStrategy: GitPullRequestMergeStrategy.Squash },
      });
    expect((await update({ status: PullRequestStatus.Abandoned })).status).toBe(PullRequestStatus.Abandoned);
    await update({ status: PullRequestStatus.Active });
    await expect(complete()).rejects.toMatchObject(refused(400, 'InvalidArgumentValueException'));
    await expect(complete(first)).rejects.toMatchObject(refused(409, 'GitPullRequestStaleException'));
    const { lastMergeCommit } = await complete(host.pull(number).head);
    expect(await git(host.gitDirectory, 'log', '-1', '--format=%H %P')).toBe(
      `${lastMergeCommit.commitId} ${first}`,
    );
    await expect(complete(first)).rejects.toMatchObject(refused(400, 'GitPullRequestNotEditableException'));
  });

  it("names a fork's branch only in forkSource, and serves its commit", async () => {
    const { host, client, open } = await start();
    const number = await open('main', { fork: true });
    const pull = await client.getPullRequest('infra', number, project);
    expect(pull).toMatchObject({
      sourceRefName: 'refs/pull/1/source',
      forkSource: { name: 'refs/heads/main' },
    });
    expect(pull.forkSource.repository.id).not.toBe(host.repositoryId);
    expect(await client.getCommit(host.pull(number).head, 'infra', project)).toHaveProperty('treeId');
  });

  it('takes the recipes for commenting and merging where no token is demanded', async () => {
    const { host, open } = await start({ token: undefined });
    const number = await open('change');
    for (const { url, ...request } of [host.howTo.comment(number, 'Fine.'), host.howTo.merge(number)]) {
      expect((await fetch(url, request)).status).toBe(200);
    }
    expect(host.comments(number)).toMatchObject([{ author: 'maintainer', body: 'Fine.' }]);
    expect(host.pull(number).mergeCommit).toBeDefined();
  });
});

describe('statuses', () => {
  it('takes one on a commit only from who may push, and only with a genre', async () => {
    const { host, first, client } = await start();
    const post = (status, sha = first) => client.createCommitStatus(status, sha, 'infra', project);
    await post({ state: GitStatusState.Pending, context });
    await post({ ...passed, description: 'Done' });
    const read = (latestOnly) =>
      client.getStatuses(first, 'infra', project, undefined, undefined, latestOnly);
    expect(await read(false)).toHaveLength(2);
    expect(await read(true)).toMatchObject([{ ...passed, description: 'Done' }]);
    expect(host.statuses(first).at(-1)).toMatchObject({ context: 'trueup/plan', state: 'success' });

    for (const flaw of [
      { context: { name: 'plan' } },
      { targetUrl: '' },
      { description: 'x'.repeat(2049) },
    ]) {
      await expect(post({ ...passed, ...flaw })).rejects.toMatchObject(refused(400, 'ArgumentException'));
    }
    await expect(post(passed, unknown)).rejects.toThrow('TF401035');
    host.setPermission('trueup-bot', 'read');
    await expect(post(passed)).rejects.toMatchObject(refused(403, 'GitNeedsPermissionException'));
  });

  it("lets a policy see only a status on the pull request's latest iteration", async () => {
    const { host, client, open } = await start();
    const number = await open('change');
    const required = () => host.requiredStatus(number, 'trueup/plan');
    const post = (more) => client.createPullRequestStatus({ ...passed, ...more }, 'infra', number, project);
    await client.createCommitStatus(passed, host.pull(number).head, 'infra', project);
    expect(required()).toBeUndefined();

    host.setPermission('trueup-bot', 'read');
    await post({ iterationId: 1 });
    expect(required()).toBe('success');
    const head = await host.pushToPull(number, { 'b.yaml': 'again' });
    await post({ iterationId: 1 });
    expect(required()).toBeUndefined();
    const failed = { state: GitStatusState.Failed, context };
    await client.createPullRequestIterationStatus(failed, 'infra', number, 2, project);
    expect([required(), host.statuses(head).length]).toEqual(['failure', 1]);
    expect(await client.getPullRequestStatuses('infra', number, project)).toHaveLength(3);
    expect(await client.getPullRequestIterationStatuses('infra', number, 2, project)).toMatchObject([failed]);

    // The client turns a 404 into null.
    expect(await post({ iterationId: 3 })).toBeNull();
    for (const description of ['two\nlines', '#\u200b12']) {
      await expect(post({ description })).rejects.toMatchObject(refused(400, 'ArgumentException'));
    }
  });
});

describe('threads', () => {
  it("numbers comments within each thread, among the system's and the deleted", async () => {
    const { host, client, open } = await start();
    const number = await open('change');
    const question = await host.comment(number, 'maintainer', 'Why?');
    const comments = [{ content: 'The plan', commentType: CommentType.Text }];
    const closed = { comments, status: CommentThreadStatus.Closed, properties: { kind: 'plan' } };
    const { id } = await client.createThread(closed, 'infra', number, project);
    await client.createComment({ content: 'More', parentCommentId: 1 }, 'infra', number, id, project);
    await host.reply(question, 'outsider', 'Because.');
    await host.deleteComment(question);

    const threads = await client.getThreads('infra', number, project);
    expect(threads.map((thread) => thread.comments.map((each) => [each.id, each.content]))).toEqual([
      [[1, 'Policy status has been updated']],
      [
        [1, undefined],
        [2, 'Because.'],
      ],
      [
        [1, 'The plan'],
        [2, 'More'],
      ],
    ]);
    expect(threads).toMatchObject([
      { comments: [{ commentType: CommentType.System }] },
      { status: CommentThreadStatus.Active, comments: [{ isDeleted: true }, { parentCommentId: 1 }] },
      { status: CommentThreadStatus.Closed, properties: { kind: { $value: 'plan' } } },
    ]);
    expect(host.comments(number).map(({ body }) => body)).toEqual(['The plan', 'More', 'Because.']);

    await client.updateThread({ status: CommentThreadStatus.Fixed }, 'infra', number, id, project);
    expect((await client.getPullRequestThread('infra', number, id, project)).status).toBe(
      CommentThreadStatus.Fixed,
    );
    expect(host.threads(number).at(-1).status).toBe('fixed');
    expect(await client.getComments('infra', number, id, project)).toHaveLength(2);
  });

  it('lets only the author or an admin change a comment, and tells an edit from a like', async () => {
    const { host, client, open } = await start();
    const number = await open('change');
    host.likeComment(await host.comment(number, 'maintainer', 'Mine'));
    const { id } = host.threads(number).at(-1);
    const edit = (content) => client.updateComment({ content }, 'infra', number, id, 1, project);
    const liked = await client.getComment('infra', number, id, 1, project);
    expect(liked.lastContentUpdatedDate).toEqual(liked.publishedDate);
    expect(liked.lastUpdatedDate).not.toEqual(liked.publishedDate);

    await expect(edit('Ours')).rejects.toMatchObject(
      refused(403, 'GitPullRequestCommentCannotBeUpdatedException'),
    );
    host.setPermission('trueup-bot', 'admin');
    const edited = await edit('x'.repeat(150_000));
    expect(edited.author.uniqueName).toBe('maintainer@example.invalid');
    expect(edited.lastContentUpdatedDate).not.toEqual(edited.publishedDate);
    await expect(edit('x'.repeat(150_001))).rejects.toMatchObject({ statusCode: 400 });

    await client.deleteComment('infra', number, id, 1, project);
    expect((await edit('Back')).isDeleted).toBe(true);
    expect(host.comments(number)).toEqual([]);
  });
});

describe('service hooks', () => {
  it('sends each event with the secret as a password', async () => {
    const { host, first, open } = await start();
    const heard = [];
    const url = await serve(async (request, response) => {
      heard.push({ authorization: request.headers.authorization, ...(await json(request)) });
      response.end();
    });
    host.setWebhook({ url, secret: 'hush' });
    const number = await open('change');
    await host.deleteComment(await host.comment(number, 'outsider', 'Hello'));
    const merged = await host.merge(number);

    const commentEvent = { eventType: 'ms.vss-code.git-pullrequest-comment-event', resourceVersion: '2.0' };
    const comment = { id: 1, content: 'Hello', author: { id: host.idOf('outsider') } };
    const repository = { id: host.repositoryId };
    const refUpdates = [{ name: 'refs/heads/main', oldObjectId: first, newObjectId: merged }];
    expect(heard).toMatchObject([
      { eventType: 'git.push', resource: { refUpdates: [{ oldObjectId: '0'.repeat(40) }] } },
      { eventType: 'git.pullrequest.created', resource: { pullRequestId: number, repository } },
      { ...commentEvent, resource: { comment, pullRequest: { pullRequestId: number } } },
      { ...commentEvent, resource: { comment: { isDeleted: true } } },
      { eventType: 'git.push', resource: { refUpdates, repository } },
      {
        eventType: 'git.pullrequest.updated',
        resource: { status: 'completed', lastMergeCommit: { commitId: merged } },
      },
    ]);
    expect(heard[2].resource.comment._links.threads.href).toMatch(`/threads/${host.threads(number)[1].id}`);
    expect(new Set(heard.map((each) => each.authorization))).toEqual(
      new Set([`Basic ${btoa('trueup:hush')}`]),
    );
  });

  it('lists a subscription for each event to an admin, and none to anyone else', async () => {
    const { host, connection } = await start();
    const url = await serve((request, response) => response.writeHead(401).end());
    host.setWebhook({ url, secret: 'hush', events: ['git.push', 'git.pullrequest.created'] });
    await host.commit({ 'a.yaml': 'again' });
    // The package has no client for hooks, but can look up their route.
    const id = 'fc50d02a-849f-41fb-8af1-0a5216103269';
    const { requestUrl } = await connection.vsoClient.getVersioningData('7.1', 'hooks', id, {});
    const read = async () => (await connection.rest.get(requestUrl)).result.value;
    expect(await read()).toEqual([]);
    host.setPermission('trueup-bot', 'admin');
    expect(await read()).toMatchObject([
      {
        eventType: 'git.push',
        status: 'onProbation',
        consumerInputs: { url, basicAuthPassword: '********' },
      },
      { eventType: 'git.pullrequest.created', status: 'enabled' },
    ]);
  });
});

it('makes a pull request once, with a description of at most 4,000 characters, and says who abandoned it', async () => {
  const { host, client } = await start();
  await host.commit({ 'b.yaml': 'b' }, { branch: 'topic' });
  const refs = { sourceRefName: 'refs/heads/topic', targetRefName: 'refs/heads/main' };
  const create = (length) =>
    client.createPullRequest({ ...refs, title: 'One', description: 'x'.repeat(length) }, 'infra', project);

  await expect(create(4001)).rejects.toMatchObject({ statusCode: 400 });
  expect(await create(4000)).toMatchObject({ ...refs, pullRequestId: 1, title: 'One' });
  await expect(create(1)).rejects.toMatchObject(refused(409, 'GitPullRequestExistsException'));

  const abandon = { title: 'Two', status: PullRequestStatus.Abandoned };
  expect(await client.updatePullRequest(abandon, 'infra', 1, project)).toMatchObject({
    ...abandon,
    closedBy: { id: host.idOf('trueup-bot') },
  });
});
