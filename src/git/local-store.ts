import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf } from '../core/error.ts';
import { MissingObjectError, WrongTypeError } from '../reconcile/ports/source.ts';
import { isMissingObject, readerOf, tipIn } from './local-git.ts';
import type { Store } from './store.ts';

/** Reads a repository in place. Only what is committed counts, and nothing is written. */
export function localStore(path: string): Store {
  return {
    name: path,
    tip: async (ref) => tipIn(await findGitDirectory(path), ref),
    async withCommits({ commit }, read) {
      return read(readerOf(await findGitDirectory(path))).catch((error: unknown) => {
        if (error instanceof WrongTypeError) throw error;
        const isMissing = error instanceof MissingObjectError || isMissingObject(error);
        throw new (isMissing ? MissingObjectError : Error)(
          `Could not read commit ${commit} from ${path}: ${messageOf(error)}`,
        );
      });
    },
  };
}

/** Never looks upwards: a plain folder must not pass for the repository that happens to contain it. */
async function findGitDirectory(path: string): Promise<string> {
  const candidates = [join(path, '.git'), path, await linkedGitDirectory(path)];
  const found = candidates.find(
    (each) => each && ['HEAD', 'objects'].every((name) => existsSync(join(each, name))),
  );
  if (!found) throw new Error(`${path} is not a Git repository. Set TRUEUP_REPO to the root of one.`);
  return found;
}

/** In a submodule or a linked work tree, `.git` is a file that points elsewhere. */
async function linkedGitDirectory(path: string): Promise<string | undefined> {
  const textOf = (file: string) => readFile(file, 'utf8').catch(() => '');
  const link = /^gitdir: (.+)/.exec(await textOf(join(path, '.git')))?.[1];
  if (!link) return undefined;
  return resolve(path, link, (await textOf(resolve(path, link, 'commondir'))).trim());
}
