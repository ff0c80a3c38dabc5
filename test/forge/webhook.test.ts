import { createHmac } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { readWebhook } from '../../src/forge/webhook.ts';
import { privateGitHub, serve } from '../sandbox/github/support.ts';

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
    webhook = await readWebhook(
      { headers: new Headers(incoming.headers), body: await buffer(incoming) },
      secret,
    );
    response.end();
  });
  github.setWebhook({ url, secret, contentType });

  await github.commit({ a: 'a' }, { branch: 'größe+1', message: '100% & more 🎉' });

  expect(webhook).toEqual({ outcome: 'accepted', event: { type: 'push', ref: 'refs/heads/größe+1' } });
});

test('any other event is accepted by name', async () => {
  expect(
    await readWebhook(request('{"zen":"Keep it simple"}', { 'x-github-event': 'ping' }), secret),
  ).toEqual({
    outcome: 'accepted',
    event: { type: 'other', name: 'ping' },
  });
});

test('the signature is over the bytes, even those that are not text', async () => {
  const body = Buffer.from('{"ref":"refs/heads/main","name":"\xff"}', 'latin1');

  expect((await readWebhook(request(body), secret)).outcome).toBe('accepted');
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
  expect(await readWebhook(webhook, configured)).toEqual({ outcome: 'unauthorized' });
});

test.each([
  ['no event name', request(push, { 'x-github-event': '' })],
  ['broken JSON', request('{')],
  ['null for a body', request('null')],
  ['no ref', request('{"ref":1}')],
  ['a form without a payload', request('a=b', { 'content-type': 'application/x-www-form-urlencoded' })],
])('a signed webhook with %s is malformed', async (_, webhook) => {
  expect(await readWebhook(webhook, secret)).toEqual({ outcome: 'malformed', reason: expect.any(String) });
});
