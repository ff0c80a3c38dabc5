import type { ProposedCommit } from '../reconcile/ports/proposals.ts';
import { objectIdOf, type GitObject } from './pack.ts';
import type { HostedStore } from './store.ts';
import { encodeTree, folderMode, parseTree } from './tree.ts';

const identity = 'trueup <trueup@noreply.invalid>';
const fileModes = /^100\d{3}$/;
const forbiddenInPath = /(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i;

type Change = readonly [path: readonly string[], content: Uint8Array];

/**
 * Makes a commit in memory: its id, and the objects that the repository lacks. Only the folders on the way to a
 * changed file are read. The same input gives the same id.
 */
export async function buildCommit(store: HostedStore, { parent, message, time, files }: ProposedCommit) {
  const objects = new Map<string, GitObject>();

  function add(type: string, bytes: Buffer): string {
    const id = objectIdOf(type, bytes);
    objects.set(id, { type, bytes });
    return id;
  }

  async function changeFolder(before: Buffer, changes: readonly Change[], prefix: string): Promise<string> {
    // In Latin-1 a name keeps its bytes, also those that are no UTF-8.
    const entries = new Map([...parseTree(before, 'latin1')].map((entry) => [entry.name, entry]));
    for (const [text, { content, below }] of byFirstName(changes)) {
      const name = Buffer.from(text).toString('latin1');
      const known = entries.get(name);
      const fits = content
        ? below.length === 0 && (!known || fileModes.test(known.mode))
        : !known || Number(known.mode) === folderMode;
      if (!fits)
        throw new Error(`${prefix}${text} is not a ${content ? 'plain file' : 'folder'} in ${parent}.`);
      const digest = content
        ? add('blob', Buffer.from(content))
        : await changeFolder(
            known ? await store.folder(parent, known.digest) : Buffer.alloc(0),
            below,
            `${prefix}${text}/`,
          );
      entries.set(name, { name, digest, mode: known?.mode ?? String(content ? 100644 : folderMode) });
    }
    return add('tree', encodeTree([...entries.values()], 'latin1'));
  }

  const changes = Array.from(files, ([path, content]): Change => {
    if (forbiddenInPath.test(path)) throw new Error(`${JSON.stringify(path)} is no path in a repository.`);
    return [path.split('/'), content];
  });
  const tree = await changeFolder(await store.folder(parent), changes, '');
  const signature = `${identity} ${Math.floor(time / 1000)} +0000`;
  const headers = `tree ${tree}\nparent ${parent}\nauthor ${signature}\ncommitter ${signature}`;
  const id = add('commit', Buffer.from(`${headers}\n\n${message.replaceAll('\0', '').trim()}\n`));
  return { id, objects: [...objects.values()] };
}

function byFirstName(changes: readonly Change[]) {
  const groups = new Map<string, { content?: Uint8Array; below: Change[] }>();
  for (const [[name = '', ...rest], content] of changes) {
    const group = groups.get(name) ?? { below: [] };
    if (rest.length > 0) group.below.push([rest, content]);
    else group.content = content;
    groups.set(name, group);
  }
  return groups;
}
