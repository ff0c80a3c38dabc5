import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inject, onTestFinished } from 'vitest';

export const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';

const TIMEOUT_MS = 75_000;

/** A path in the package that was built for this run. */
export function packagePath(...segments) {
  const { root, failure } = inject('package');
  if (failure) throw new Error(`The package did not build: ${failure}`);
  return join(root, ...segments);
}

/** Resolves to the first truthy answer of `check`. `describe` says what was seen instead. */
export async function eventually(check, describe = () => String(check)) {
  for (const start = Date.now(); Date.now() - start < TIMEOUT_MS;) {
    const answer = await check();
    if (answer) return answer;
    // Asking costs the app time, so a long wait asks less often.
    await sleep(Math.min(50 + (Date.now() - start) / 5, 500));
  }
  throw new Error(`It never happened: ${await describe()}`);
}

/** Starts the built command. It inherits only the PATH, so no setting of the developer's can reach it. */
export function startCli(args, { env = {}, cwd, program = packagePath('dist/cli/trueup.js') } = {}) {
  const readsAzure = ['plan', 'serve', 'import', 'doctor'].includes(args[0]);
  if (readsAzure && !env.TRUEUP_ARM_ENDPOINT?.startsWith('http://127.0.0.1:')) {
    throw new Error(`Without the emulator in TRUEUP_ARM_ENDPOINT, ${args[0]} would look for a real login.`);
  }
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  let hasEnded = false;
  const ended = new Promise((resolve) =>
    child.once('close', (exitCode) => {
      hasEnded = true;
      resolve({ exitCode, ...output });
    }),
  );
  const all = () => output.stdout + output.stderr;

  return {
    pid: child.pid,
    output,
    ended,
    stop(signal = 'SIGINT') {
      child.kill(signal);
      return ended;
    },
    /** Resolves to the match, once either stream has shown it. */
    printed: (pattern) =>
      eventually(() => {
        const match = pattern.exec(all());
        if (!match && hasEnded) throw new Error(`It ended without printing ${pattern}:\n${all()}`);
        return match;
      }, all),
  };
}

/** Resolves to `{ exitCode, stdout, stderr }`. */
export const runCli = (args, options) => startCli(args, options).ended;

/** The same with `--json`, and with standard output parsed as `json`. */
export async function runJson(args, options) {
  const result = await runCli([...args, '--json'], options);
  return { ...result, json: JSON.parse(result.stdout) };
}

/** A folder with these files, removed when the test ends. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'trueup-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The text of each file directly in a folder, by name. */
export const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );
