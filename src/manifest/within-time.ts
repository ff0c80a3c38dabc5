import { runInNewContext } from 'node:vm';

/** For a library's work that has no bound and no way to stop. Nothing, if it had to be interrupted. */
export function withinTime<T>(milliseconds: number, work: () => T): T | undefined {
  try {
    return runInNewContext('work()', { work }, { timeout: Math.ceil(milliseconds) }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  }
}
