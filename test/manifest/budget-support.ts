import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { mergeTrees } from '../../src/manifest/merge-trees.ts';
import { treeOf } from '../support/tree.ts';

export const range = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Runs a case of heavy-loads.ts in a process that dies if it needs a larger heap. */
export async function loadInHeap(mebibytes, name, times = 1) {
  const script = fileURLToPath(new URL('heavy-loads.ts', import.meta.url));
  const options = [`--max-old-space-size=${mebibytes}`, '--import=tsx'];
  const { stdout } = await promisify(execFile)(process.execPath, [...options, script, name, String(times)]);
  return JSON.parse(stdout);
}

/** Like the Git driver that gives no sizes, at its most sparing. */
function sideOf(files) {
  const { entries, read } = treeOf(files);
  return {
    entries: entries.map((entry) => ({ ...entry, digest: files[entry.path] })),
    read: (wanted, enoughBytes) => read(enoughBytes ? wanted.slice(0, 1) : wanted),
  };
}

export const merge = (ancestor, base, head) =>
  mergeTrees({ ancestor: sideOf(ancestor), base: sideOf(base), head: sideOf(head) }, () => true);
