import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildCli, buildFunctions } from '../../scripts/build.ts';

async function project(source, others = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'trueup-build-'));
  onTestFinished(() => rm(directory, { recursive: true }));
  const files = { 'package.json': '{"type":"module"}', 'main.ts': source, ...others };
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), text);
  return { entry: join(directory, 'main.ts'), outdir: join(directory, 'dist') };
}

test('the Function bundle runs without its sources, and keeps dynamic imports out of its entry', async () => {
  const target = await project(`console.log((await import('./sdk.cjs')).default);`, {
    'sdk.cjs': `module.exports = require('node:path').posix.join('heavy', 'sdk');`,
  });

  const bundle = await buildFunctions(target);
  await rm(join(target.outdir, '../sdk.cjs'));

  expect(await readFile(bundle, 'utf8')).not.toContain('heavy');
  expect(execFileSync(process.execPath, [bundle], { encoding: 'utf8' })).toBe('heavy/sdk\n');
});

test('the Function bundle refuses sandbox code, even behind a dynamic import', async () => {
  const target = await project(`await import(${JSON.stringify(resolve('src/sandbox/azurite.ts'))});`);

  await expect(buildFunctions(target)).rejects.toThrow('imports src/sandbox/azurite.ts');
  expect(existsSync(target.outdir)).toBe(false);
});

test('a build removes what an earlier one left', async () => {
  const target = await project('console.log(1);');
  await buildFunctions(target);
  await writeFile(join(target.outdir, 'stale.js'), '');

  await buildFunctions(target);

  expect(existsSync(join(target.outdir, 'stale.js'))).toBe(false);
});

test.each(['', '#!/usr/bin/env node\n'])(
  'the CLI is executable when its entry starts with %j',
  async (start) => {
    const executable = await buildCli(await project(`${start}console.log('hello');`));

    expect(execFileSync(executable, { encoding: 'utf8' })).toBe('hello\n');
  },
);
