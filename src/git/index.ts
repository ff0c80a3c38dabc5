import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Source } from '../reconcile/ports/source.ts';
import { sourceOver, type SourceOptions } from './source.ts';

export type { SourceOptions } from './source.ts';

const binaryDriver = async () => (await import('./binary-driver.ts')).driver;
const isomorphicDriver = async () => (await import('./isomorphic-driver.ts')).driver;

/** Reads with the `git` on the PATH, which is many times faster, or in JavaScript where there is none. */
export function createSource(options: SourceOptions): Source {
  return sourceOver(async () => ((await hasUsableGit()) ? binaryDriver() : isomorphicDriver()), options);
}

export function createSimpleGitSource(options: SourceOptions): Source {
  return sourceOver(binaryDriver, options);
}

export function createIsomorphicGitSource(options: SourceOptions): Source {
  return sourceOver(isomorphicDriver, options);
}

/** Before 2.31, git cannot take the token from its environment. */
async function hasUsableGit(): Promise<boolean> {
  try {
    const { stdout } = await promisify(execFile)('git', ['--version'], { timeout: 10_000 });
    const [major = 0, minor = 0] = stdout.match(/\d+/g)?.map(Number) ?? [];
    return major > 2 || (major === 2 && minor >= 31);
  } catch {
    return false;
  }
}
