import { messageOf } from '../core/error.ts';
import { MissingObjectError, WrongTypeError, TooLargeError } from '../reconcile/ports/source.ts';
import { parseCommit } from './commit.ts';
import { exchangeWith } from './http.ts';
import { assertEntries, LIMITS, TooManyEntriesError, type Limits } from './limits.ts';
import type { Pack } from './pack.ts';
import { packCache } from './pack-cache.ts';
import type { Access, CommitRange, HostedStore, Reader } from './store.ts';
import { listTree, rootOf } from './tree.ts';
import { uploadPack } from './upload-pack.ts';

export interface RemoteOptions extends Access {
  readonly cacheDirectory: string;
  readonly limits?: Partial<Limits>;
}

/** Keeps a request under the megabyte that a reverse proxy commonly allows. */
const blobsAtOnce = 10_000;

class FileTooLargeError extends TooLargeError {
  constructor(
    message: string,
    readonly path: string | undefined,
  ) {
    super(message);
  }
}

function adviceOn(error: TooLargeError, isPartial: boolean): string {
  if (error instanceof FileTooLargeError)
    return `Remove ${JSON.stringify(error.path)}, or list it under exclude in trueup.yaml.`;
  return isPartial || error instanceof TooManyEntriesError
    ? "The names of all of a commit's files are downloaded, so keep the manifests in a smaller repository."
    : 'This host sends every file of a commit. Turn on partial clone there, or keep the manifests in a smaller repository.';
}

/** Downloads commits with the names of their files, and a file's content only once it is read. */
export function remoteStore(url: string, options: RemoteOptions): HostedStore {
  const limits = { ...LIMITS, ...options.limits };
  const server = uploadPack(exchangeWith(options.url ?? url, options, limits.timeoutMs));
  const cache = packCache(server, options.cacheDirectory, limits);

  function readerOf({ commit, depth }: CommitRange): Reader & { folder(id?: string): Promise<Buffer> } {
    const downloadCommits = () => cache.download({ ids: [commit], depth });

    let batchSize = blobsAtOnce;

    /** Gives the first blob, with some that follow. A batch that is too large is halved, until one file is to blame. */
    async function downloadBlobs(ids: readonly string[], path: () => string | undefined): Promise<Pack> {
      if (cache.hasRefused({ ids: ids.slice(0, 1) })) batchSize = 1;
      const batch = ids.filter((id, index) => index === 0 || !cache.holding(id)).slice(0, batchSize);
      return cache.download({ ids: batch }).catch((error: unknown) => {
        if (!(error instanceof TooLargeError)) throw error;
        if (batch.length === 1) throw new FileTooLargeError(error.message, path());
        batchSize = Math.ceil(batch.length / 2);
        return downloadBlobs(ids, path);
      });
    }

    async function read(type: string, id: string, download = downloadCommits): Promise<Buffer> {
      const object = (cache.holding(id) ?? (await download())).read(id);
      if (!object) throw new Error(`the server sent no ${type} ${id}.`);
      if (object.type !== type) throw new WrongTypeError(`${id} is no ${type}.`);
      return object.bytes;
    }

    return {
      async commits(ids) {
        const commits = [];
        for (const id of ids) {
          // The server's own repository may be shallow.
          const isThere = cache.holding(id) ?? (await downloadCommits()).has(id);
          commits.push(isThere ? parseCommit(await read('commit', id)) : undefined);
        }
        return commits;
      },
      folder: async (id) => read('tree', id ?? rootOf(await read('commit', commit))),
      listTree: (id) => listTree(read, id, (entries) => assertEntries(entries, limits.entries)),
      async blobs(ids, enoughBytes, pathOf) {
        const blobs: Uint8Array[] = [];
        let bytes = 0;
        for (const [index, id] of ids.entries()) {
          const blob = await read('blob', id, () =>
            server.isPartial ? downloadBlobs(ids.slice(index), () => pathOf(id)) : downloadCommits(),
          );
          blobs.push(blob);
          if ((bytes += blob.length) > enoughBytes) break;
        }
        return blobs;
      },
    };
  }

  const failure = (subject: string) => (error: unknown) => {
    if (error instanceof WrongTypeError) throw error;
    const message = `Could not read ${subject} from ${url}: ${messageOf(error)}`;
    if (error instanceof MissingObjectError) throw new MissingObjectError(message);
    if (!(error instanceof TooLargeError)) throw new Error(message);
    throw new TooLargeError(`${message} ${adviceOn(error, server.isPartial)}`);
  };
  return {
    name: url,
    tip: (ref) => server.tip(ref).catch(failure(ref)),
    folder: (commit, id) =>
      readerOf({ commit, depth: 1 })
        .folder(id)
        .catch(failure(`commit ${commit}`)),
    withCommits: (range, read) => read(readerOf(range)).catch(failure(`commit ${range.commit}`)),
  };
}
