import { expect, test } from 'vitest';
import { locateRepository } from '../../src/forge/repository.ts';

test.each([
  ['https://github.com/shop/infra.js', 'https://api.github.com'],
  ['https://WWW.GitHub.com/shop/infra.js.git/', 'https://api.github.com'],
  ['https://acme.ghe.com/shop/infra.js.git', 'https://api.acme.ghe.com'],
  ['https://git.example.invalid:8443/shop/infra.js', 'https://git.example.invalid:8443/api/v3'],
])('%s has its API at %s', (url, apiUrl) => {
  expect(locateRepository(url)).toMatchObject({ owner: 'shop', repo: 'infra.js', apiUrl });
});

test.each([
  '/shop/infra',
  'file:///shop/infra',
  'https://github.com/shop',
  'https://example.invalid/a/b/_git/c',
])('%s is not a repository on GitHub', (url) => {
  expect(locateRepository(url)).toBeUndefined();
});

test('Gitea may live under a sub-path', () => {
  expect(locateRepository('https://example.invalid/tools/git/shop/infra.git', 'gitea')).toEqual({
    owner: 'shop',
    repo: 'infra',
    apiUrl: 'https://example.invalid/tools/git/api/v1',
    webUrl: 'https://example.invalid/tools/git/shop/infra',
  });
});
