import { createHmac } from 'node:crypto';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { pushesIn } from '../../src/app/events.ts';
import { readWebhook as readAs } from '../../src/forge/index.ts';
import { privateGitHub, serve } from '../sandbox/github/support.ts';

const readWebhook = (...given) => readAs('github', ...given);
const secret = 'webhook-secret';
const push = '{"ref":"refs/heads/main"}';

function request(content, { key = secret, ...headers } = {}) {
  const body = Buffer.from(content);
  const signature = `sha256=${createHmac('sha256', key).update(body).digest('hex')}`;
  return {
    body,
    headers: new Headers({ 'x-github-event': 'push', 'x-hub-signature-256': signature, ...headers }),
  };
}

test.each(['json', 'form'])('a push delivered as %s is accepted', async (contentType) => {
  const github = await privateGitHub();
  let webhook;
  const url = await serve(async (incoming, response) => {
    webhook = readWebhook({ headers: new Headers(incoming.headers), body: await buffer(incoming) }, secret);
    response.end();
  });
  github.setWebhook({ url, secret, contentType });

  const after = await github.commit({ a: 'a' }, { branch: 'größe+1', message: '100% & more 🎉' });

  const ref = 'refs/heads/größe+1';
  const event = { type: 'push', refs: [ref], pushes: [{ ref, after, by: 'maintainer' }] };
  expect(webhook).toEqual({ outcome: 'accepted', event });
});

test.each([
  ['github', { sender: { login: 'ada' }, head_commit: { author: { name: 'eve' } } }],
  ['gitea', { sender: { login: 'ada' } }],
  ['gitlab', { object_kind: 'push', user_username: 'ada', user_name: 'eve' }],
  ['azure-devops', { eventType: 'git.push' }],
])('a push to %s names its pusher, and only that of our branch is kept', (host, rest) => {
  const [ref, before, after] = ['refs/heads/main', 'a'.repeat(40), 'b'.repeat(40)];
  const resource = {
    refUpdates: [{ name: ref, oldObjectId: before, newObjectId: after }],
    pushedBy: { uniqueName: 'ada', displayName: 'eve' },
  };
  const proofs = { 'x-gitlab-token': secret, authorization: `Basic ${btoa(`any:${secret}`)}` };
  const { event } = readAs(
    host,
    request(JSON.stringify({ ref, before, after, resource, ...rest }), proofs),
    secret,
  );

  expect(pushesIn(event, 'main')).toEqual([{ type: 'pushed', commit: after, before, by: 'ada' }]);
  expect(pushesIn(event, 'other')).toEqual([]);
});

test('any other event is accepted by name', async () => {
  expect(readWebhook(request('{"zen":"Keep it simple"}', { 'x-github-event': 'ping' }), secret)).toEqual({
    outcome: 'accepted',
    event: { type: 'other', name: 'ping' },
  });
});

test('the signature is over the bytes, even those that are not text', async () => {
  const body = Buffer.from('{"ref":"refs/heads/main","name":"\xff"}', 'latin1');

  expect(readWebhook(request(body), secret).outcome).toBe('accepted');
});

test.each([
  ['another key', request(push, { key: 'other' }), secret],
  ['a changed body', { ...request(push), body: Buffer.from(`${push} `) }, secret],
  ['no signature', { ...request(push), headers: new Headers({ 'x-github-event': 'push' }) }, secret],
  ['a short signature', request(push, { 'x-hub-signature-256': 'sha256=abcd' }), secret],
  ['another key and a broken body', request('{', { key: 'other' }), secret],
  ['no secret to check it by', request(push, { key: '' }), undefined],
  ['an empty secret to check it by', request(push, { key: '' }), ''],
])('a webhook with %s is unauthorized', async (_, webhook, configured) => {
  expect(readWebhook(webhook, configured)).toMatchObject({ outcome: 'unauthorized' });
});

test.each([
  ['no event name', request(push, { 'x-github-event': '' })],
  ['broken JSON', request('{')],
  ['null for a body', request('null')],
  ['no ref', request('{"ref":1}')],
  ['a form without a payload', request('a=b', { 'content-type': 'application/x-www-form-urlencoded' })],
])('a signed webhook with %s is malformed', async (_, webhook) => {
  expect(readWebhook(webhook, secret)).toEqual({ outcome: 'malformed', reason: expect.any(String) });
});

const definitions = createRequire(import.meta.url)('@octokit/webhooks-examples');
const examplesOf = (name) => definitions.find((definition) => definition.name === name).examples;

async function eventOf(name, payload) {
  const webhook = readWebhook(request(JSON.stringify(payload), { 'x-github-event': name }), secret);
  return webhook.event ?? webhook;
}

test("each of GitHub's published examples is read as what it is", async () => {
  const planned = ['opened', 'synchronize', 'reopened', 'closed', 'edited', 'ready_for_review'];
  function expected(name, { action, ref, issue, pull_request: pull, merge_group: group, ...push }) {
    if (name === 'issue_comment' && issue.pull_request && action !== 'created')
      return { type: 'pull', number: issue.number };
    if (name === 'push') {
      const { created, deleted, before, after, sender } = push;
      const pushes = [{ ref, before: created ? undefined : before, after, by: sender.login }];
      return { type: 'push', refs: [ref], pushes: deleted ? undefined : pushes };
    }
    if (name === 'pull_request' && planned.includes(action)) return { type: 'pull', number: pull.number };
    if (action !== 'checks_requested') return { type: 'other', name };
    return { type: 'merge-group', commit: group.head_sha, ref: group.head_ref, baseRef: group.base_ref };
  }
  const types = new Set();

  for (const { name, examples } of definitions) {
    for (const example of examples) {
      const event = await eventOf(name, example);
      expect(event).toEqual(expected(name, example));
      types.add(event.type);
    }
  }

  expect(types).toEqual(new Set(['push', 'pull', 'merge-group', 'other']));
});

test.each([
  ['pull', 'created', {}, '/trueup plan'],
  ['pull', 'created', {}, 'Fine by me.\r\n  /trueup approve 1a2b'],
  ['other', 'created', {}, 'Try /trueup plan'],
  ['other', 'created', {}, '> /trueup plan'],
  ['other', 'created', {}, '/trueupdate'],
  ['pull', 'edited', {}, 'Withdrawn'],
  ['pull', 'deleted', {}, '/trueup approve 1a2b'],
  ['other', 'edited', {}, '<!-- trueup:prod -->\n/trueup approve 1a2b'],
  ['other', 'created', undefined, '/trueup plan'],
  ['other', 'created', null, '/trueup plan'],
])('the event is %s for a comment %s with pull_request %j: %j', async (type, action, pull, body) => {
  const [{ issue, comment, ...example }] = examplesOf('issue_comment');
  const payload = {
    ...example,
    action,
    issue: { ...issue, pull_request: pull },
    comment: { ...comment, body },
  };

  expect((await eventOf('issue_comment', payload)).type).toBe(type);
});

test.each([
  ['pull_request', { action: 'opened', number: -1 }, 'number'],
  ['issue_comment', { action: 'created', issue: { number: 1 } }, 'comment'],
  ['merge_group', { action: 'checks_requested', merge_group: { head_sha: 'main' } }, 'merge_group.head_sha'],
])('a %s that lacks what is needed is malformed', async (name, payload, field) => {
  expect(await eventOf(name, payload)).toEqual({
    outcome: 'malformed',
    reason: expect.stringContaining(field),
  });
});
