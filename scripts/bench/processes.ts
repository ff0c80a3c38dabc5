import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const SAMPLE_MS = 20;
const TIMEOUT_MS = 900_000;

/** Resolves to the first truthy answer. */
export async function eventually<T>(what: string, check: () => T | Promise<T>, everyMs = SAMPLE_MS) {
  const deadline = Date.now() + TIMEOUT_MS;
  while (Date.now() < deadline) {
    const answer = await check();
    if (answer) return answer;
    await sleep(everyMs);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A process may end between any two reads. */
function whileAlive<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

function mebibytesOf(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const status = whileAlive(() => readFileSync(`/proc/${pid}/status`, 'utf8'), '');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
}

function familyOf(pid: number): number[] {
  const childrenOf = (thread: string) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8');
  const children = whileAlive(() => readdirSync(`/proc/${pid}/task`).map(childrenOf).join(' '), '');
  return [pid, ...children.split(' ').filter(Boolean).map(Number).flatMap(familyOf)];
}

/** The most that a process has held so far, or what it holds now with its children if that is more. */
export function memoryOf(pid: number): number {
  const together = familyOf(pid).reduce((sum, member) => sum + mebibytesOf(member, 'VmRSS'), 0);
  return Math.max(together, mebibytesOf(pid, 'VmHWM'));
}

/** The processor time that a process has used so far. Linux counts it in hundredths of a second. */
export function cpuSecondsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/.*\) /s, '')
    .split(' ')
    .slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

export function start(program: string, args: readonly string[], options: SpawnOptions) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  const ended = once(child, 'close').then(() => child.exitCode);
  const insistAlive = () => {
    if (child.exitCode !== null || child.signalCode !== null)
      throw new Error(`${args.join(' ')} has ended:\n${output.slice(-2000)}`);
  };
  return {
    pid: child.pid ?? 0,
    ended,
    insistAlive,
    output: () => output,
    printed: (pattern: RegExp) => eventually(String(pattern), () => (insistAlive(), pattern.exec(output))),
    stop: () => (child.kill('SIGKILL'), ended),
  };
}

/** Runs a command that must exit as expected. Memory counts its children, since OpenTofu's provider is one. */
export async function measure(program: string, args: readonly string[], options: SpawnOptions, expected = 0) {
  const began = performance.now();
  const { pid, ended, output } = start(program, args, { ...options, timeout: TIMEOUT_MS });
  let mebibytes = 0;
  const sampler = setInterval(() => (mebibytes = Math.max(mebibytes, memoryOf(pid))), SAMPLE_MS);
  const exitCode = await ended.finally(() => clearInterval(sampler));
  const seconds = (performance.now() - began) / 1000;
  if (exitCode !== expected) throw new Error(`${args.join(' ')} failed:\n${output().slice(-2000)}`);
  return { seconds, mebibytes };
}
