import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { messageOf } from '../core/error.ts';
import { commitCache } from './commit-cache.ts';
import type { GitDriver, Remote } from './driver.ts';
import type { Store } from './store.ts';

export interface RemoteOptions {
  readonly cacheDirectory: string;
  /** Asked before every request, so that a short-lived token can be renewed. */
  readonly token?: () => Promise<string | undefined>;
  /** For each look-up and each download. Two minutes unless given. */
  readonly timeoutMs?: number;
}

export function remoteStore(driver: GitDriver, url: string, options: RemoteOptions): Store {
  const { cacheDirectory, timeoutMs = 120_000 } = options;

  /** The one way to the network. What it throws has no `cause`, which could hold the request's headers. */
  async function ask<T>(subject: string, request: (remote: Remote) => Promise<T>): Promise<T> {
    const token = await options.token?.();
    const basic = token && Buffer.from(`x-access-token:${token}`).toString('base64');
    const authorization = basic && `Basic ${basic}`;
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      return await Promise.race([request({ url, authorization, timeoutMs, signal }), rejection(signal)]);
    } catch (error) {
      const reason = signal.aborted
        ? `no answer within ${timeoutMs / 1000} s.`
        : (explain(driver.httpStatusOf(error), !!token) ?? redact(messageOf(error), [basic, token]));
      throw new Error(`Could not read ${subject} from ${url}: ${reason}`);
    }
  }

  // A folder for each repository, so that a commit of one is never served as another's.
  const folder = createHash('sha256').update(url).digest('hex').slice(0, 16);
  return {
    name: url,
    tip: (ref) => ask(ref, (remote) => driver.remoteTip(remote, ref)),
    withCommits: commitCache(resolve(cacheDirectory, folder), (range, gitDirectory) =>
      ask(`commit ${range.commit}`, (remote) => driver.download(remote, range, gitDirectory)),
    ),
  };
}

function explain(status: number | undefined, hasToken: boolean): string | undefined {
  if (status === undefined) return undefined;
  if (status === 401 || status === 403) {
    return hasToken
      ? "the token was refused. Check that TRUEUP_FORGE_TOKEN has not expired and may read the repository's contents."
      : "it needs a token. Set TRUEUP_FORGE_TOKEN to one that may read the repository's contents.";
  }
  if (status === 404) {
    return 'no such repository. Check TRUEUP_REPO and, if it is private, that TRUEUP_FORGE_TOKEN may see it.';
  }
  if (status >= 300 && status < 400)
    return 'it redirects elsewhere. Set TRUEUP_REPO to its present clone URL.';
  return `the server answered ${status}.`;
}

/** A server may repeat what it was sent. */
function redact(text: string, secrets: readonly (string | undefined)[]): string {
  return secrets.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, '***') : rest), text);
}

async function rejection(signal: AbortSignal): Promise<never> {
  await once(signal, 'abort');
  throw signal.reason;
}
