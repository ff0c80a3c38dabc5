import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parseLocation } from '../../src/git/location.ts';

test.each([
  [
    'https://example.invalid/shop/infra.git/',
    { type: 'remote', url: 'https://example.invalid/shop/infra.git' },
  ],
  ['http://127.0.0.1:3000/a/b', { type: 'remote', url: 'http://127.0.0.1:3000/a/b' }],
  ['../infra', { type: 'local', path: resolve('../infra') }],
  ['--help', { type: 'local', path: resolve('--help') }],
  ['file:///srv/infra', { type: 'local', path: '/srv/infra' }],
])('%s is understood', (repo, location) => {
  expect(parseLocation(repo)).toEqual(location);
});

test.each([
  '',
  'http://example.invalid/a/b',
  'http://127.0.0.1.example.invalid/a/b',
  'git@example.invalid:a/b.git',
  'ssh://git@example.invalid/a/b',
  'ext::helper',
])('%j is refused', (repo) => {
  expect(() => parseLocation(repo)).toThrow('must be an https URL');
});

test('credentials in the URL are refused without being repeated', () => {
  expect(() => parseLocation('https://me:hunter2@example.invalid/a/b')).toThrow(
    /^(?!.*hunter2).*TRUEUP_FORGE_TOKEN/,
  );
});
