import { expect, test } from 'vitest';
import { violations } from './openapi.ts';

const repository = '/api/v3/repos/a/b';
const post = { method: 'POST', path: `${repository}/statuses/c`, status: 404 };

test.each([
  ['no such operation', { path: `${repository}/nothing` }],
  ['no parameter limit', { path: `${repository}/pulls?limit=1` }],
  ['state must be equal to one of', { path: `${repository}/pulls?state=merged` }],
  ['no field link', { ...post, requestBody: '{"state":"success","link":""}' }],
  ['request/state must be equal to one of', { ...post, requestBody: '{"state":"green"}' }],
  ['reply/0 must have required property', { path: `${repository}/pulls`, replyBody: '[{"number":1}]' }],
])('the check against the description finds: %s', (violation, exchange) => {
  const replyBody = exchange.status ? '{}' : '[]';

  expect(violations({ method: 'GET', status: 200, replyBody, ...exchange })).toEqual([
    expect.stringContaining(violation),
  ]);
});
