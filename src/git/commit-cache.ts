import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { isObjectId } from './names.ts';
import type { Store } from './store.ts';

export const commitsKept = 4;
const partialPrefix = 'partial-';
const abandonedAfterMs = 60 * 60 * 1000;

type Download = (commit: string, gitDirectory: string) => Promise<void>;

/**
 * Keeps each commit in a bare repository of its own, which appears whole, by a rename, and never changes.
 * So there is no history for a force-push to contradict, no lock for a crash to leave, and nothing to repack.
 */
export function commitCache(directory: string, download: Download): Store['withCommit'] {
  const inUse = new Map<string, Promise<unknown>>();

  async function add(commit: string): Promise<void> {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const partial = await mkdtemp(join(directory, partialPrefix));
    try {
      await download(commit, partial);
      await rename(partial, join(directory, commit)).catch((error: unknown) => {
        // Another process was quicker, and its copy is as good.
        if (!existsSync(join(directory, commit))) throw error;
      });
    } finally {
      await remove(partial);
    }
  }

  async function evict(): Promise<void> {
    const entries = await newestFirst(directory);
    const surplus = entries.filter(({ name }) => isObjectId(name)).slice(commitsKept);
    const abandoned = entries.filter(
      ({ name, ageMs }) => name.startsWith(partialPrefix) && ageMs > abandonedAfterMs,
    );
    for (const { name } of [...surplus, ...abandoned]) {
      if (!inUse.has(name)) await remove(join(directory, name));
    }
  }

  async function use<T>(commit: string, read: (gitDirectory: string) => Promise<T>): Promise<T> {
    const gitDirectory = join(directory, commit);
    if (existsSync(gitDirectory)) {
      try {
        await utimes(gitDirectory, new Date(), new Date());
        return await read(gitDirectory);
      } catch {
        // Whatever is wrong with the copy, a new one cures it.
        await remove(gitDirectory);
      }
    }
    await add(commit);
    await evict();
    return read(gitDirectory);
  }

  // Calls for one commit take turns: it is downloaded once, and never replaced under a reader.
  return (commit, read) => {
    const run = () => use(commit, read);
    const turn = (inUse.get(commit) ?? Promise.resolve()).then(run, run);
    inUse.set(commit, turn);
    return turn.finally(() => {
      if (inUse.get(commit) === turn) inUse.delete(commit);
    });
  };
}

async function newestFirst(directory: string): Promise<{ name: string; ageMs: number }[]> {
  const now = Date.now();
  const entries = (await readdir(directory)).map(async (name) => {
    const stats = await stat(join(directory, name)).catch(() => undefined);
    return stats ? [{ name, ageMs: now - stats.mtimeMs }] : [];
  });
  return (await Promise.all(entries)).flat().sort((a, b) => a.ageMs - b.ageMs);
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}
