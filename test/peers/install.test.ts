import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { folderWith } from '../support/cli.ts';

const GIT_URL = `git+${pathToFileURL(join(import.meta.dirname, '../..'))}`;
const FLAGS = ['--silent', '--prefer-offline', '--no-audit', '--no-fund', '--no-update-notifier'];

// To install a Git URL, npm clones it, builds it, packs it and installs that tarball. So this takes both ways in.
it(
  'converges outside the repository, packed from its Git URL and installed from the tarball',
  { timeout: 900_000 },
  async ({ signal }) => {
    const cwd = folderWith({});
    const run = async (program, ...args) =>
      (await promisify(execFile)(program, args, { cwd, signal, maxBuffer: Infinity })).stdout;

    const tarball = (await run('npm', 'pack', ...FLAGS, GIT_URL)).trim().split('\n').at(-1);
    await run('npm', 'install', '--prefix', cwd, ...FLAGS, join(cwd, tarball));
    const status = JSON.parse(
      await run(join(cwd, 'node_modules/.bin/trueup'), 'sandbox', '--once', '--json'),
    );

    expect(status.state).toBe('success');
    expect(new Set(status.resources.map(({ phase }) => phase))).toEqual(new Set(['synced']));
  },
);
