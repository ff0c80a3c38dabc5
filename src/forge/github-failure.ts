import type { Delivery } from '../reconcile/ports/forge.ts';

type Failure = Exclude<Delivery, { outcome: 'delivered' }>;
type Headers = Readonly<Record<string, string | number | undefined>>;

/** An error of Octokit's that GitHub answered. */
interface AnsweredError extends Error {
  readonly response: { readonly status: number; readonly headers: Headers };
}

const rateLimitWaitSeconds = 60;
const accessWaitSeconds = 300;

/** Decides whether a failed call to GitHub is worth repeating, and when. */
export function classifyFailure(error: unknown, nowMs: number): Failure {
  if (!isAnswered(error)) {
    const message = error instanceof Error ? error.message : String(error);
    return { outcome: 'deferred', reason: `GitHub did not answer: ${message}` };
  }

  const { status, headers } = error.response;
  // A proxy in front of GitHub answers with a whole page.
  const reason = `GitHub answered ${status}: ${error.message.slice(0, 1000)}`;
  const advised = advisedWait(headers, nowMs);

  if (status === 429 || (status === 403 && (advised !== undefined || /rate limit/i.test(error.message)))) {
    return { outcome: 'deferred', reason, retryAfterSeconds: advised ?? rateLimitWaitSeconds };
  }
  // A person can mend the token, and the commit should then get its status. GitHub hides with 404.
  if (status === 401 || status === 403 || status === 404) {
    const wayOut = 'Check that TRUEUP_FORGE_TOKEN is valid and may write commit statuses in this repository.';
    return { outcome: 'deferred', reason: `${reason}. ${wayOut}`, retryAfterSeconds: accessWaitSeconds };
  }
  if (status >= 500 || status === 408 || status === 409) {
    return { outcome: 'deferred', reason, ...(advised !== undefined && { retryAfterSeconds: advised }) };
  }
  return { outcome: 'refused', reason };
}

function isAnswered(error: unknown): error is AnsweredError {
  return error instanceof Error && 'response' in error && error.response !== undefined;
}

function advisedWait(headers: Headers, nowMs: number): number | undefined {
  const exhausted = Number(headers['x-ratelimit-remaining']) === 0;
  const untilReset = exhausted ? Number(headers['x-ratelimit-reset']) - nowMs / 1000 : NaN;
  const seconds = [Number(headers['retry-after']), untilReset].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(1, Math.ceil(seconds));
}
