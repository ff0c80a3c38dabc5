import { once } from 'node:events';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { maxBodyBytes } from '../../../src/sandbox/host/http-trigger.ts';
import { functionKey, runApp } from './support.ts';

const echo = `app.post('echo', async (request) => ({ status: 202, body: await request.arrayBuffer() }));`;
const statusOf = async (url, init) => (await fetch(url, init)).status;

test('a function sees the route, query and headers, and answers with its own', async () => {
  const { url } = await runApp(
    `app.get('report', { route: 'report/{*rest}', handler: ({ params, query, headers }) =>
       ({ headers: { 'x-answer': 'yes' }, jsonBody: [params.rest, query.get('q'), headers.get('x-ask')] }) });
     app.get('latest', { route: 'report/latest', handler: () => ({ body: 'literal' }) });`,
    { hostJson: { extensions: { http: { routePrefix: 'v1' } } } },
  );

  const response = await fetch(`${url}/v1/report/a/b?q=1`, { headers: { 'x-ask': 'why' } });

  expect(await response.json()).toEqual(['a/b', '1', 'why']);
  expect(response.headers.get('x-answer')).toBe('yes');
  expect(await (await fetch(`${url}/v1/report/latest`)).text()).toBe('literal');
  expect(await statusOf(`${url}/api/report/a`)).toBe(404);
  expect(await statusOf(`${url}/v1/report/a`, { method: 'POST' })).toBe(404);
});

test('a body keeps every byte, whatever its content type claims', async () => {
  const { url } = await runApp(echo);
  const body = Uint8Array.from({ length: 256 }, (_, byte) => byte);

  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${url}/api/echo`, { method: 'POST', headers, body });

  expect(response.status).toBe(202);
  expect(new Uint8Array(await response.arrayBuffer())).toEqual(body);
});

test('a body over the limit is refused', async () => {
  const { url } = await runApp(echo);
  const upload = request(`${url}/api/echo`, {
    method: 'POST',
    headers: { 'content-length': maxBodyBytes + 1 },
  });
  upload.flushHeaders();

  const [response] = await once(upload, 'response');
  upload.destroy();

  expect(response.statusCode).toBe(413);
});

test('the key opens function-level routes, by header or query, and no admin-level one', async () => {
  const { url } = await runApp(
    `app.get('keyed', { authLevel: 'function', handler: () => ({}) });
     app.get('master', { authLevel: 'admin', handler: () => ({}) });`,
  );

  expect(await statusOf(`${url}/api/keyed`, { headers: { 'x-functions-key': functionKey } })).toBe(200);
  expect(await statusOf(`${url}/api/keyed?code=${functionKey}`)).toBe(200);
  expect(await statusOf(`${url}/api/keyed`)).toBe(401);
  expect(await statusOf(`${url}/api/keyed?code=`)).toBe(401);
  expect(await statusOf(`${url}/api/keyed?code=${functionKey}x`)).toBe(401);
  expect(await statusOf(`${url}/api/master?code=${functionKey}`)).toBe(401);
});

test('a function that throws answers 500, and only the log says why', async () => {
  const { url, logs } = await runApp(`app.get('broken', () => { throw new Error('inner detail'); });`);

  const response = await fetch(`${url}/api/broken`);

  expect([response.status, await response.text()]).toEqual([500, '']);
  expect(logs).toEqual([{ level: 'error', message: 'Failed: inner detail', functionName: 'broken' }]);
});
