import { generateKeyPairSync } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { violations } from './openapi.ts';
import { privateGitHub } from '../../sandbox/github/support.ts';

/** PKCS #1, as GitHub hands it out. */
export const newKeyPair = () =>
  generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
  });

export const app = { id: 42, ...newKeyPair() };

/** A stand-in with a first commit and `app` installed. The test fails if a call departs from GitHub's API. */
export async function checkedGitHub(options = {}) {
  const github = await privateGitHub({ app, ...options });
  const exchanges = [];
  github.onExchange((exchange) => exchanges.push(exchange));
  onTestFinished(() => expect(exchanges.flatMap(violations)).toEqual([]));
  await github.commit({ 'README.md': 'Infrastructure' });
  return github;
}
