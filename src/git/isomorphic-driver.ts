import fs from 'node:fs';
import git, { type HttpClient } from 'isomorphic-git';
import { request } from 'isomorphic-git/http/node';
import pLimit from 'p-limit';
import type { TreeEntry } from '../core/file-tree.ts';
import { memoize } from '../core/memoize.ts';
import { entryTypeOf, type GitDriver, type Remote } from './driver.ts';

const openFilesAtOnce = 32;
const folderMode = 40000;

/** Git in JavaScript, for hosts that have no `git`. */
export const driver: GitDriver = {
  async remoteTip(remote, ref) {
    const refs = await git.listServerRefs({ ...connection(remote), prefix: ref, peelTags: true });
    const found = refs.find((each) => each.ref === ref);
    return found?.peeled ?? found?.oid;
  },

  async localTip(gitdir, ref) {
    try {
      const oid = await git.resolveRef({ fs, gitdir, ref });
      return (await git.readCommit({ fs, gitdir, oid })).oid;
    } catch (error) {
      if (isMissingObject(error)) return undefined;
      throw error;
    }
  },

  async download(remote, { commit, depth }, gitdir) {
    await git.init({ fs, gitdir, bare: true });
    const shallow = { ref: commit, singleBranch: true, depth };
    const result = await git.fetch({ ...connection(remote), ...shallow, fs, gitdir });
    // isomorphic-git takes the server's refusal for an empty answer.
    if (!('packfile' in result)) throw new Error('the server has no such commit.');
  },

  commitReader(gitdir) {
    const repository = { fs, gitdir, cache: {} };
    async function read(oid: string): Promise<string | undefined> {
      try {
        return (await git.readCommit({ ...repository, oid })).payload;
      } catch (error) {
        if (isMissingObject(error)) return undefined;
        throw error;
      }
    }
    return (commits) => pLimit(openFilesAtOnce).map(commits, read);
  },

  async listTree(gitdir, commit) {
    // Without a shared cache, every object read parses the whole pack again.
    const repository = { fs, gitdir, cache: {} };
    const limit = pLimit(openFilesAtOnce);

    async function list(oid: string, folder: string): Promise<TreeEntry[]> {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- its successor will not do: see parseTree
      const tree = await limit(() => git.readObject({ ...repository, oid, format: 'content' }));
      if (tree.type !== 'tree' || tree.format !== 'content') throw new Error(`${oid} is not a tree.`);
      const entries = parseTree(Buffer.from(tree.object)).map(async ({ mode, name, digest }) =>
        Number(mode) === folderMode
          ? list(digest, `${folder}${name}/`)
          : [{ path: folder + name, type: entryTypeOf(mode), digest }],
      );
      return (await Promise.all(entries)).flat();
    }

    return list((await git.readCommit({ ...repository, oid: commit })).commit.tree, '');
  },

  async readBlobs(gitdir, ids, enoughBytes = Infinity) {
    // The library lists the packs again for every object.
    const readdir = memoize((path: string) => fs.promises.readdir(path));
    const repository = { fs: { promises: { ...fs.promises, readdir } }, gitdir, cache: {} };
    const blobs: Uint8Array[] = [];
    let bytes = 0;
    // One at a time, as any of them may be huge.
    for (const oid of ids) {
      const { blob } = await git.readBlob({ ...repository, oid });
      blobs.push(blob);
      if ((bytes += blob.length) > enoughBytes) break;
    }
    return blobs;
  },

  httpStatusOf: (error) => (error instanceof git.Errors.HttpError ? error.data.statusCode : undefined),
  isMissingObject,
};

function isMissingObject(error: unknown): boolean {
  return error instanceof git.Errors.NotFoundError;
}

function connection({ url, authorization, signal }: Remote) {
  const http: HttpClient = {
    request: (options) => request({ ...options, signal, fetchOptions: { followRedirects: false } }),
  };
  const headers: Record<string, string> = authorization ? { authorization } : {};
  return { http, url, headers };
}

/**
 * Each entry is `<mode> <name>`, a zero and 20 bytes of id. `readTree` refuses a whole tree over one name
 * that is unsafe to check out, such as one with a backslash; but nothing is ever checked out here.
 */
function parseTree(tree: Buffer): { mode: string; name: string; digest: string }[] {
  const entries = [];
  for (let offset = 0; offset < tree.length;) {
    const space = tree.indexOf(' ', offset);
    const zero = tree.indexOf(0, space);
    const end = zero + 21;
    if (space < 0 || zero < 0 || end > tree.length) throw new Error('A tree is damaged.');
    entries.push({
      mode: tree.toString('latin1', offset, space),
      name: tree.toString('utf8', space + 1, zero),
      digest: tree.toString('hex', zero + 1, end),
    });
    offset = end;
  }
  return entries;
}
