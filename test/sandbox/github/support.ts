import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { startGitHub } from '../../../src/sandbox/github/index.ts';

export const token = 'made-up-token-for-the-stand-in';

export async function scratchDirectory() {
  const directory = await mkdtemp(join(tmpdir(), 'trueup-git-'));
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

/** A stand-in that demands `token`, for the length of the test. */
export async function privateGitHub(options = {}) {
  const github = await startGitHub({ directory: await scratchDirectory(), token, ...options });
  onTestFinished(() => github.close());
  return github;
}

/** Serves `handler` on loopback for the length of the test, and returns the origin. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The real git, with the bot's `token`. */
export const git = (cwd, ...args) => gitAs('x-access-token', cwd, ...args);

export async function gitAs(login, cwd, ...args) {
  const config = [
    'user.name=Dev',
    'user.email=dev@example.invalid',
    `http.extraHeader=Authorization: Basic ${btoa(`${login}:${token}`)}`,
  ];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const options = config.flatMap((setting) => ['-c', setting]);
  return (await promisify(execFile)('git', [...options, ...args], { cwd, env })).stdout.trim();
}
