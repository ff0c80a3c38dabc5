import type { Octokit } from '@octokit/rest';
import type { Delivery, Forge } from '../reconcile/ports/forge.ts';
import { classifyFailure } from './github-failure.ts';
import type { Repository } from './repository.ts';

export interface GitHubOptions extends Repository {
  /** A function is asked before every call, so that a short-lived token can be renewed. */
  readonly token?: string | (() => Promise<string | undefined>);
  /** For each call. Twenty seconds unless given. */
  readonly timeoutMs?: number;
}

const maxDescriptionLength = 140;
const maxContextLength = 255;

export function createGitHubForge(options: GitHubOptions): Forge {
  const { owner, repo } = options;
  return {
    setStatus: (commit, { context, state, description, link }) =>
      deliver(options, (github) =>
        github.rest.repos.createCommitStatus({
          owner,
          repo,
          sha: commit,
          state,
          // Contexts of one deployment differ in how they end.
          context: plainLine(context).slice(-maxContextLength),
          description: shorten(plainLine(description), maxDescriptionLength),
          target_url: link,
        }),
      ),
  };
}

/** Makes one call and never throws. It does not wait or retry either: that is the caller's to schedule. */
async function deliver(
  options: GitHubOptions,
  call: (github: Octokit) => Promise<unknown>,
): Promise<Delivery> {
  let token: string | undefined;
  try {
    token = (typeof options.token === 'function' ? await options.token() : options.token)?.trim();
    await call(await connect(options, token));
    return { outcome: 'delivered' };
  } catch (error) {
    const failure = classifyFailure(error, Date.now());
    return token ? { ...failure, reason: failure.reason.replaceAll(token, '***') } : failure;
  }
}

async function connect({ apiUrl, timeoutMs = 20_000 }: GitHubOptions, token?: string): Promise<Octokit> {
  // Most invocations post nothing, and need not pay for loading it.
  const { Octokit } = await import('@octokit/rest');
  const ignore = () => undefined;
  return new Octokit({
    baseUrl: apiUrl.replace(/\/+$/, ''),
    auth: token,
    userAgent: 'trueup',
    request: { signal: AbortSignal.timeout(timeoutMs) },
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
}

/** GitHub refuses characters outside the Basic Multilingual Plane, which most emoji are. */
function plainLine(text: string): string {
  return text
    .replace(/[\ud800-\udfff]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}
