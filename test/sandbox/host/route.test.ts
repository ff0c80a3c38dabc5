import { expect, test } from 'vitest';
import { compileRoute } from '../../../src/sandbox/host/route.ts';

test.each([
  ['status', '/API/Status/', {}],
  ['status', '/api/statuses', undefined],
  ['a.b', '/api/axb', undefined],
  ['items/{id}', '/api/items/a%20b', { id: 'a b' }],
  ['items/{id}', '/api/items/100%', { id: '100%' }],
  ['items/{id}', '/api/items/a/b', undefined],
  ['items/{id?}', '/api/items', {}],
  ['items/{id:int}', '/api/items/12', { id: '12' }],
  ['items/{id:int}', '/api/items/twelve', undefined],
  ['report/{*rest}', '/api/report/a/b.html', { rest: 'a/b.html' }],
  ['report/{*rest}', '/api/report', {}],
  ['report/{*rest}', '/api/reports', undefined],
])('the route %s reads %s as %j', (template, path, params) => {
  expect(compileRoute('api', template)(path)).toEqual(params);
});

test('a constraint that would not be checked is refused', () => {
  expect(() => compileRoute('api', 'items/{id:datetime}')).toThrow('{id:datetime}');
});
