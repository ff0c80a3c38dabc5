import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommitRange } from './driver.ts';
import type { Store } from './store.ts';

export const downloadsKept = 4;
const partialPrefix = 'partial-';
const abandonedAfterMs = 60 * 60 * 1000;

type Download = (range: CommitRange, gitDirectory: string) => Promise<void>;

const nameOf = ({ commit, depth }: CommitRange) => (depth === 1 ? commit : `${commit}-${depth}`);
const isDownload = (name: string) => /^[\da-f]{40}(-\d+)?$/.test(name);

/**
 * Keeps each download in a bare repository of its own, which appears whole, by a rename, and never changes.
 * So there is no history for a force-push to contradict, no lock for a crash to leave, and nothing to repack.
 */
export function commitCache(directory: string, download: Download): Store['withCommits'] {
  const inUse = new Map<string, Promise<unknown>>();

  async function add(range: CommitRange, gitDirectory: string): Promise<void> {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const partial = await mkdtemp(join(directory, partialPrefix));
    try {
      await download(range, partial);
      await rename(partial, gitDirectory).catch((error: unknown) => {
        // Another process was quicker, and its copy is as good.
        if (!existsSync(gitDirectory)) throw error;
      });
    } finally {
      await remove(partial);
    }
  }

  async function evict(): Promise<void> {
    const entries = await newestFirst(directory);
    const surplus = entries.filter(({ name }) => isDownload(name)).slice(downloadsKept);
    const abandoned = entries.filter(
      ({ name, ageMs }) => name.startsWith(partialPrefix) && ageMs > abandonedAfterMs,
    );
    for (const { name } of [...surplus, ...abandoned]) {
      if (!inUse.has(name)) await remove(join(directory, name));
    }
  }

  async function use<T>(range: CommitRange, read: (gitDirectory: string) => Promise<T>): Promise<T> {
    const gitDirectory = join(directory, nameOf(range));
    if (existsSync(gitDirectory)) {
      try {
        await utimes(gitDirectory, new Date(), new Date());
        return await read(gitDirectory);
      } catch {
        // Whatever is wrong with the copy, a new one cures it.
        await remove(gitDirectory);
      }
    }
    await add(range, gitDirectory);
    await evict();
    return read(gitDirectory);
  }

  // Calls for one range take turns: it is downloaded once, and never replaced under a reader.
  return (range, read) => {
    const name = nameOf(range);
    const run = () => use(range, read);
    const turn = (inUse.get(name) ?? Promise.resolve()).then(run, run);
    inUse.set(name, turn);
    return turn.finally(() => {
      if (inUse.get(name) === turn) inUse.delete(name);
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
