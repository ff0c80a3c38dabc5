import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { annotationsFor } from '../../src/cli/annotations.ts';
import { lab, network, server } from '../e2e/manifests.ts';
import { folderWith, packagePath, runCli, runJson } from '../support/cli.ts';

const inInfra = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`infra/${name}`, text]));
const mistaken = () =>
  folderWith({
    '.git/HEAD': '',
    ...inInfra({ ...lab, 'a,b.yaml': network().replace('addressSpace', 'adressSpace') }),
  });

test('in GitHub Actions a diagnostic is annotated, with its path from the root of the repository', async () => {
  const { exitCode, stdout } = await runCli(['validate'], {
    cwd: join(mistaken(), 'infra'),
    env: { GITHUB_ACTIONS: 'true' },
  });

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^::error file=infra\/a%2Cb\.yaml,line=9,col=5,title=trueup%3A unknown-field::.*addressSpace/,
  );
  // What is quoted from the manifest lies between these two, where the runner obeys nothing.
  expect(stdout).toMatch(/^::stop-commands::(\S+)\n[^]*adressSpace[^]*^::\1::\n$/m);
});

test('elsewhere, or when switched off, there are no annotations', async () => {
  const folder = join(mistaken(), 'infra');
  const runs = [
    runCli(['validate', folder]),
    runCli(['validate', folder, '--no-annotations'], { env: { GITHUB_ACTIONS: 'true' } }),
  ];
  for (const { stdout } of await Promise.all(runs)) expect(stdout).not.toMatch(/^::/m);
});

test('with --json they go to standard error', async () => {
  const { json, stderr } = await runJson(['validate', join(mistaken(), 'infra'), '--annotations']);
  expect([json.diagnostics[0].code, stderr]).toEqual([
    'unknown-field',
    expect.stringMatching(/^::error file=infra/),
  ]);
});

test('a message stays on one line, and a file outside the repository is not named', () => {
  const diagnostic = {
    severity: 'warning',
    code: 'x',
    message: '100%\r\n::error::',
    file: '../base/a.yaml',
    line: 1,
    column: 1,
  };
  expect(annotationsFor([diagnostic], folderWith({ '.git/HEAD': '' }))).toEqual([
    '::warning title=trueup%3A x::100%25%0D%0A::error::',
  ]);
});

test("the example workflow's script passes a new folder, and refuses an edit that Azure forbids", () => {
  const { env, jobs } = parse(readFileSync(packagePath('examples/workflows/validate.yml'), 'utf8'));
  const cwd = folderWith(inInfra({ ...lab, 'db.yaml': server('lab-db', { sizeGB: 64 }) }));
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd,
      env: { PATH: process.env.PATH },
      stdio: 'pipe',
    });
  function commitAndValidate() {
    git('add', '-A');
    git('commit', '-m', 'Change');
    const RUNNER_TEMP = folderWith({});
    mkdirSync(join(RUNNER_TEMP, 'trueup/node_modules/.bin'), { recursive: true });
    symlinkSync(packagePath('dist/cli/trueup.js'), join(RUNNER_TEMP, 'trueup/node_modules/.bin/trueup'));
    const script = jobs.validate.steps.at(-1).run;
    return spawnSync('bash', ['-ec', script], {
      cwd,
      env: { ...env, RUNNER_TEMP, PATH: process.env.PATH },
      encoding: 'utf8',
    });
  }
  git('init');
  git('commit', '--allow-empty', '-m', 'Start');

  expect(commitAndValidate()).toMatchObject({ status: 0, stdout: expect.stringContaining('Valid:') });
  writeFileSync(join(cwd, 'infra/db.yaml'), server('lab-db', { sizeGB: 32 }));
  expect(commitAndValidate()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^::error file=infra\/db\.yaml,line=12,.*only grows/),
  });
});
