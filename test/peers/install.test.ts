import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));

let folder, clone, project;

const run = async (cwd, signal, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, signal, maxBuffer: Infinity })).stdout;

// Users get what is committed. A clone also keeps `npm pack` from rebuilding dist/ under other tests.
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'trueup-install-'));
  clone = join(folder, 'clone');
  project = join(folder, 'project');
  mkdirSync(project);
  await run(folder, undefined, 'git', 'clone', '--quiet', root, clone);
  symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
});
afterAll(() => run(tmpdir(), undefined, 'rm', '-rf', folder));

const sources = {
  async tarball(signal) {
    const output = await run(clone, signal, 'npm', 'pack', '--silent', '--pack-destination', folder);
    return join(folder, output.trim().split('\n').at(-1));
  },
  git: () => `git+${pathToFileURL(clone)}`,
};

// Both sources bring the same dependencies, so they share a folder and those are downloaded once.
it.for(Object.keys(sources))(
  'converges outside the repository, installed from %s',
  { timeout: 900_000 },
  async (source, { signal }) => {
    for (const path of [
      'package.json',
      'package-lock.json',
      'node_modules/trueup',
      'node_modules/.bin/trueup',
    ])
      rmSync(join(project, path), { recursive: true, force: true });
    const flags = [
      '--prefix',
      project,
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      '--no-update-notifier',
    ];
    await run(project, signal, 'npm', 'install', ...flags, await sources[source](signal));

    const trueup = join(project, 'node_modules/.bin/trueup');
    const status = JSON.parse(await run(project, signal, trueup, 'sandbox', '--once', '--json'));

    expect(status.state).toBe('success');
    expect(new Set(status.resources.map(({ phase }) => phase))).toEqual(new Set(['synced']));
  },
);
