import { devNull, tmpdir } from 'node:os';
import { simpleGit, type SimpleGit } from 'simple-git';
import type { TreeEntry } from '../core/file-tree.ts';
import { entryTypeOf, type GitDriver, type Remote } from './driver.ts';

/** Git through the `git` on the PATH. */
export const driver: GitDriver = {
  async remoteTip(remote, ref) {
    const peeled = `${ref}^{}`;
    const listing = await git({ remote }).raw('ls-remote', '--', remote.url, ref, peeled);
    // A pattern matches any ref that ends in it, so the exact name is looked up.
    const lines = [...listing.matchAll(/^(\w+)\t(.+)$/gm)];
    const commits = new Map(lines.map(([, commit, name]) => [name, commit]));
    return commits.get(peeled) ?? commits.get(ref);
  },

  async localTip(gitDirectory, ref) {
    const answer = await git({ gitDirectory, input: `${ref}^{commit}\n` }).raw('cat-file', '--batch-check');
    return /^(\w+) commit /.exec(answer)?.[1];
  },

  async download(remote, { commit, depth }, gitDirectory) {
    await git({ gitDirectory }).raw('init', '--bare', '--quiet');
    // `--keep` stores one pack, not a file an object.
    const options = [`--depth=${depth}`, '--keep', '--no-tags', '--no-auto-gc', '--quiet'];
    await git({ gitDirectory, remote }).raw('fetch', ...options, '--', remote.url, commit);
  },

  // Not `rev-list`, which has no depth and hides the parents at the edge of a shallow repository.
  commitReader: (gitDirectory) => async (commits) =>
    (await readObjects(gitDirectory, 'commit', commits)).map((bytes) => bytes?.toString('latin1')),

  async listTree(gitDirectory, commit) {
    const listing = await git({ gitDirectory }).raw('ls-tree', '-r', '-z', '--long', `${commit}^{commit}`);
    return listing.split('\0').slice(0, -1).map(parseEntry);
  },

  async readBlobs(gitDirectory, ids) {
    return (await readObjects(gitDirectory, 'blob', ids)).map((bytes, index) => {
      if (!bytes) throw new Error(`The object ${ids[index] ?? ''} is missing.`);
      return new Uint8Array(bytes);
    });
  },

  httpStatusOf(error) {
    const message = String(error);
    if (/could not read Username|Authentication failed/.test(message)) return 401;
    if (/repository '.*' not found/.test(message)) return 404;
    const status = /returned error: (\d{3})/.exec(message)?.[1];
    return status === undefined ? undefined : Number(status);
  },

  isMissingObject: (error) =>
    /is missing|Not a valid object name|not a tree object|Could not read \w{40}|could not get object info| BAD\t/.test(
      String(error),
    ),
};

interface Command {
  readonly gitDirectory?: string;
  readonly remote?: Remote;
  readonly input?: string;
}

/** All that git sees of our environment: how to find its programs, a proxy and trusted certificates. */
const inherited = /^(path|systemroot|(https?|all|no)_proxy|ssl_cert_(file|dir)|git_ssl_ca(info|path))$/i;

function git({ gitDirectory, remote, input }: Command): SimpleGit {
  const config = remote ? configFor(remote) : {};
  const environment = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    // No .gitconfig, credential helper or .netrc, and no repository that git finds by itself.
    HOME: devNull,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_DIR: gitDirectory ?? devNull,
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
    ...asEnvironment(config),
  };
  return simpleGit({
    baseDir: tmpdir(),
    strict: true,
    allowEnvironment: Object.keys(environment),
    allowConfig: Object.keys(config),
    abort: remote?.signal,
    input: () => input,
    // By default simple-git gives up on output 50 ms after the exit, and takes a silent death for success.
    // Either would cut a listing short, and a file that is not listed looks deleted.
    completion: { onClose: true, onExit: false },
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : new Error('git was cut short')),
  }).env(environment);
}

function configFor({ authorization, timeoutMs }: Remote): Record<string, string> {
  return {
    ...(authorization && { 'http.extraHeader': `Authorization: ${authorization}` }),
    // git would go on sending that header to wherever it was redirected.
    'http.followRedirects': 'false',
    // Ending git does not end its HTTP helper, which must give up on a silent server by itself.
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': String(Math.ceil(timeoutMs / 1000) + 1),
  };
}

/** Arguments can be read by every user of the machine. The environment cannot. */
function asEnvironment(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  const environment: Record<string, string> = { GIT_CONFIG_COUNT: String(entries.length) };
  entries.forEach(([key, value], index) => {
    environment[`GIT_CONFIG_KEY_${index}`] = key;
    environment[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return environment;
}

function parseEntry(line: string): TreeEntry {
  const [, mode, digest, size, path] = /^(\d+) \w+ (\w+) +(\d+|-)\t(.+)$/s.exec(line) ?? [];
  if (!mode || !path) throw new Error(`git listed an entry that it cannot read: ${line}`);
  return { path, type: entryTypeOf(mode), digest, ...(size !== '-' && { size: Number(size) }) };
}

/** Each object comes as `<id> <type> <size>`, a newline, its bytes and a newline; or as `<id> missing`. */
async function readObjects(
  gitDirectory: string,
  type: 'blob' | 'commit',
  ids: readonly string[],
): Promise<(Buffer | undefined)[]> {
  const input = ids.map((id) => `${id}\n`).join('');
  const output = (await git({ gitDirectory, input }).binaryCatFile(['--batch'])) as Buffer;
  let offset = 0;
  return ids.map((id) => {
    const start = output.indexOf('\n', offset) + 1;
    const [, found, size] = output.toString('latin1', offset, start).trim().split(' ');
    offset = start;
    if (found === 'missing') return undefined;
    const end = start + Number(size);
    if (found !== type || end >= output.length) throw new Error(`The object ${id} is not a whole ${type}.`);
    offset = end + 1;
    return output.subarray(start, end);
  });
}
