import type * as Git from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { unzipSync } from 'fflate';
import pLimit from 'p-limit';
import { z } from 'zod';
import { messageOf } from '../../core/error.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { describeCommit } from '../../git/commit.ts';
import { assertBytes, assertEntries, LIMITS, MIB } from '../../git/limits.ts';
import { objectIdOf } from '../../git/pack.ts';
import { Recent } from '../../git/recent.ts';
import type { HostedStore, Reader } from '../../git/store.ts';
import { assertWhole, entryTypeOf, treeWithId } from '../../git/tree.ts';
import { ForgeError } from '../../reconcile/ports/forge.ts';
import { MissingObjectError, TooLargeError, WrongTypeError } from '../../reconcile/ports/source.ts';
import { asJson, CALLS_AT_ONCE, type Client } from '../client.ts';
import { hasStatus } from '../failure.ts';
import { commitId, type Fields } from '../shapes.ts';
import { listOf, readCommit, REPO } from './rest.ts';

const BLOBS_AT_ONCE = 1000;

const refReply = z.object({
  name: z.string(),
  objectId: z.string(),
  peeledObjectId: z.string().nullish(),
} satisfies Fields<Git.GitRef>);

const entryReply = z.object({
  relativePath: z.string(),
  mode: z.string(),
  objectId: commitId,
  gitObjectType: z.enum(['blob', 'tree', 'commit']),
  size: z.number(),
} satisfies Fields<Git.GitTreeEntryRef>);

const treeReply = z.object({ treeEntries: z.array(entryReply) } satisfies Fields<Git.GitTreeRef>);

/** What has an id never changes, so it is asked for once. `weigh` is in bytes of memory. */
function remembering<T>(capacity: number, read: (id: string) => Promise<T>, weigh: (value: T) => number) {
  const kept = new Recent<string, T>(capacity);
  return async (id: string): Promise<T> => {
    const value = kept.get(id) ?? (await read(id));
    if (value !== undefined && !kept.get(id)) kept.add(id, value, weigh(value));
    return value;
  };
}

/**
 * Reads the repository through the REST API. In Git's protocol, Azure DevOps promises only what a ref points at, and a
 * plan also reads the merge base, pinned commits and history.
 */
export function restStore(client: Client, name: string): HostedStore {
  const inTurn = pLimit(CALLS_AT_ONCE);
  const blobs = new Recent<string, Uint8Array>(32 * MIB);

  const commitAt = remembering(
    MIB,
    async (id) => {
      const found = await inTurn(readCommit, client, id);
      // A tag's id gives its commit.
      if (found && found.commitId !== id) throw new WrongTypeError(`${id} is no commit.`);
      return (
        found && {
          ...describeCommit(found.comment, found.author?.name),
          parents: found.parents,
          tree: found.treeId,
        }
      );
    },
    () => 1024,
  );

  const treeAt = remembering(
    32 * MIB,
    async (id) => {
      const { treeEntries } = await client.call(`GET ${REPO}/trees/{id}`, { id, recursive: true }, treeReply);
      assertEntries(treeEntries.length, LIMITS.entries);
      assertWhole(id, treeEntries.map(toListed));
      return treeEntries.filter(({ gitObjectType }) => gitObjectType !== 'tree').map(toEntry);
    },
    (entries) => 256 * (entries.length + 1),
  );

  /** Each file is known by its content, so what is read by an id is what has that id, whatever was sent. */
  async function download(ids: readonly string[]): Promise<[string, Uint8Array][]> {
    let unpacked = 0;
    const filter = ({ originalSize }: { originalSize: number }) => {
      assertBytes('the unpacked download', (unpacked += originalSize), LIMITS.objectBytes);
      return true;
    };
    const files = unzipSync(await client.download(`POST ${REPO}/blobs`, 'application/zip', asJson(ids)), {
      filter,
    });
    return Object.values(files).map((bytes) => [objectIdOf('blob', bytes), bytes]);
  }

  async function rootOf(id: string): Promise<string> {
    const commit = await commitAt(id);
    if (!commit) throw new MissingObjectError('there is no such commit.');
    return commit.tree;
  }

  async function folder(commit: string, given?: string): Promise<Buffer> {
    const id = given ?? (await rootOf(commit));
    const { treeEntries } = await client.call(`GET ${REPO}/trees/{id}`, { id }, treeReply);
    const tree = treeWithId(id, treeEntries.map(toListed));
    if (!tree) throw new Error(`the server did not list the folder ${id} exactly.`);
    return tree;
  }

  const reader: Reader = {
    commits: (ids) => Promise.all(ids.map(commitAt)),
    listTree: async (id) => [...(await treeAt(await rootOf(id)))],
    async blobs(ids) {
      const found = new Map(ids.map((id) => [id, blobs.get(id)]));
      const lacking = ids.filter((id) => !found.get(id));
      for (let from = 0; from < lacking.length; from += BLOBS_AT_ONCE) {
        for (const [id, bytes] of await download(lacking.slice(from, from + BLOBS_AT_ONCE))) {
          found.set(id, bytes);
          if (!blobs.get(id)) blobs.add(id, bytes, bytes.length + 256);
        }
      }
      return ids.map((id) => {
        const bytes = found.get(id);
        if (!bytes) throw new Error(`the server did not send ${id}.`);
        return bytes;
      });
    },
  };

  const failure = (subject: string) => (error: unknown) => {
    if (error instanceof WrongTypeError) throw error;
    const message = `Could not read ${subject} from ${name}: ${messageOf(error)}`;
    if (error instanceof TooLargeError || hasStatus(error, 413))
      throw new TooLargeError(`${message} Keep the manifests in a smaller repository.`);
    if (error instanceof ForgeError) throw new ForgeError(message, error.retryAfterSeconds);
    throw new (error instanceof MissingObjectError ? MissingObjectError : Error)(message);
  };

  async function tip(ref: string): Promise<string | undefined> {
    // The filter is a prefix.
    const query = { filter: ref.slice('refs/'.length), peelTags: true };
    const found = (await client.call(`GET ${REPO}/refs`, query, listOf(refReply))).find(
      (each) => each.name === ref,
    );
    return found?.peeledObjectId ?? found?.objectId;
  }

  return {
    name,
    tip: (ref) => tip(ref).catch(failure(ref)),
    folder: (commit, id) => folder(commit, id).catch(failure(`commit ${commit}`)),
    withCommits: ({ commit }, read) => read(reader).catch(failure(`commit ${commit}`)),
  };
}

const toListed = ({ relativePath: name, mode, objectId: digest }: z.infer<typeof entryReply>) => ({
  name,
  mode,
  digest,
});

function toEntry({ relativePath, mode, objectId, size }: z.infer<typeof entryReply>): TreeEntry {
  const type = entryTypeOf(mode);
  return { path: relativePath, type, digest: objectId, ...(type !== 'submodule' && { size }) };
}
