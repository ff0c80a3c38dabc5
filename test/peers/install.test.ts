import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { folderWith } from '../support/cli.ts';

const ROOT = join(import.meta.dirname, '../..');
const FLAGS = ['--silent', '--prefer-offline', '--no-audit', '--no-fund', '--no-update-notifier'];

// These are also npm's steps for a Git URL. It fills node_modules anew, as `npm ci` has done here.
it('converges elsewhere, once cloned, packed and installed', { timeout: 900_000 }, async ({ signal }) => {
  const [clone, project] = [folderWith({}), folderWith({})];
  const run = async (cwd, program, ...args) =>
    (await promisify(execFile)(program, args, { cwd, signal, maxBuffer: Infinity })).stdout;

  await run(clone, 'git', 'clone', '--quiet', ROOT, '.');
  symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
  // Of the scripts that `npm pack` would run, a Git URL gets only this one.
  await run(clone, 'npm', 'run', 'prepare');
  const tarball = (await run(clone, 'npm', 'pack', '--ignore-scripts', ...FLAGS)).trim().split('\n').at(-1);
  await run(project, 'npm', 'install', '--prefix', project, ...FLAGS, join(clone, tarball));

  const trueup = join(project, 'node_modules/.bin/trueup');
  const status = JSON.parse(await run(project, trueup, 'sandbox', '--once', '--json'));
  expect(status.state).toBe('success');
  expect(new Set(status.resources.map(({ phase }) => phase))).toEqual(new Set(['synced']));
});
