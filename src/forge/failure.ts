import { z } from 'zod';
import { redact } from '../core/error.ts';
import { ForgeError, type Delivery } from '../reconcile/ports/forge.ts';

export interface Wording {
  readonly name: string;
  /** What to check when the host denies access. */
  readonly accessHint: string;
}

interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly bytes: Buffer;
}

interface Failure {
  readonly kind: 'unavailable' | 'rate-limited' | 'denied' | 'refused';
  /** Absent if the host gave no answer. */
  readonly status?: number;
  readonly retryAfterSeconds?: number;
}

/** It has no `cause`, which could hold the request's headers. */
export class CallFailure extends ForgeError {
  readonly kind: Failure['kind'];
  readonly status: number | undefined;

  constructor(message: string, { kind, status, retryAfterSeconds }: Failure) {
    super(message, retryAfterSeconds);
    this.kind = kind;
    this.status = status;
  }
}

const rateLimitWaitSeconds = 60;
const accessWaitSeconds = 300;
/** GitHub's limit on new content comes as a 422, in the words of a failed validation. */
const tooFast = /rate limit|abuse detection|"code":"abuse"|submitted too quickly/i;

/** Decides whether a call has failed, whether it is worth repeating, and when. */
export function failureOf(
  answer: Answer,
  host: Wording,
  secrets: readonly (string | undefined)[],
): CallFailure | undefined {
  const { status, headers } = answer;
  if (isSignIn(answer)) {
    const reason = `${host.name} answered ${status} with a web page or a redirect to sign in`;
    return denial(reason, `${host.accessHint} Check TRUEUP_FORGE_API too.`, 401);
  }
  if (status < 300) return undefined;

  const message =
    status < 400 ? 'A redirect, which is not followed' : redact(wordsOf(answer), secrets).slice(0, 1000);
  const reason = `${host.name} answered ${status}: ${message}`;
  const advised = advisedWait(headers);

  if (
    status === 429 ||
    (status === 403 && advised !== undefined) ||
    ([403, 422].includes(status) && tooFast.test(message))
  ) {
    const retryAfterSeconds = advised ?? rateLimitWaitSeconds;
    return new CallFailure(reason, { kind: 'rate-limited', status, retryAfterSeconds });
  }
  const wayOut = wayOutOf(status, headers, host);
  if (wayOut !== undefined) return denial(reason, wayOut, status);
  if (status >= 500 || status === 408 || status === 409) {
    return new CallFailure(reason, { kind: 'unavailable', status, retryAfterSeconds: advised });
  }
  return new CallFailure(reason, { kind: 'refused', status });
}

const isPage = (headers: Headers) => /^text\/html/i.test(headers.get('content-type') ?? '');

/** Azure DevOps and many a proxy answer a bad credential so, and not with a 401. */
const isSignIn = ({ status, headers }: Answer) =>
  status < 300
    ? status === 203 || (status !== 204 && isPage(headers))
    : /\/(_signin|sign_in)\b/.test(headers.get('location') ?? '');

const complaint = z.object({
  message: z.unknown().optional(),
  error: z.unknown().optional(),
  error_description: z.unknown().optional(),
  errors: z.unknown().optional(),
});

function wordsOf({ headers, bytes }: Answer): string {
  if (isPage(headers)) return 'A web page';
  const text = new TextDecoder().decode(bytes);
  try {
    return Object.values(complaint.parse(JSON.parse(text)))
      .filter(Boolean)
      .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
      .join(': ');
  } catch {
    return text;
  }
}

/** What a person can mend, after which the commit should still get its status. */
export function denial(reason: string, wayOut: string, status: number): CallFailure {
  return new CallFailure(`${reason.replace(/[.:] ?$|$/, '.')} ${wayOut}`, {
    kind: 'denied',
    status,
    retryAfterSeconds: accessWaitSeconds,
  });
}

function wayOutOf(status: number, headers: Headers, { accessHint }: Wording): string | undefined {
  const needed = headers.get('x-accepted-github-permissions');
  if (status < 400)
    return 'If the repository was renamed or moved, set TRUEUP_REPO to its new address. Otherwise check TRUEUP_FORGE_API.';
  if (status === 403 && needed) return `It takes the permission ${needed}. ${accessHint}`;
  // Hosts hide with 404.
  if (status === 401 || status === 403 || status === 404) return accessHint;
  if (status === 410) return 'If it has ended this version of its API, upgrade trueup.';
  if (status === 423) return 'Take the repository out of the archive.';
  return undefined;
}

/** In seconds. */
export function advisedWait(headers: Headers): number | undefined {
  const numberIn = (name: string) => Number(headers.get(name) ?? NaN);
  const isUsedUp = numberIn('x-ratelimit-remaining') === 0;
  const untilReset = isUsedUp ? numberIn('x-ratelimit-reset') - Date.now() / 1000 : NaN;
  const seconds = [numberIn('retry-after'), untilReset].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(1, Math.ceil(seconds));
}

/** Turns the failure of a write into its outcome. */
export async function attempt<T>(
  write: () => Promise<T>,
): Promise<T | Exclude<Delivery, { outcome: 'delivered' }>> {
  try {
    return await write();
  } catch (error) {
    if (!(error instanceof CallFailure)) throw error;
    const { kind, message: reason, retryAfterSeconds } = error;
    if (kind === 'refused') return { outcome: 'refused', reason };
    return {
      outcome: 'deferred',
      reason,
      retryAfterSeconds,
      ...(kind === 'rate-limited' && { isRateLimited: true }),
    };
  }
}

export const deliver = (write: () => Promise<unknown>): Promise<Delivery> =>
  attempt(() => write().then(() => ({ outcome: 'delivered' }) as const));

export function hasStatus(error: unknown, status: number): error is CallFailure {
  return error instanceof CallFailure && error.status === status;
}

export function unlessAnswered<T>(statuses: readonly number[], call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (statuses.some((status) => hasStatus(error, status))) return undefined;
    throw error;
  });
}

export const unlessMissing = <T>(call: Promise<T>): Promise<T | undefined> => unlessAnswered([404], call);

/** A 404 is also how a host denies access. So a thing is absent only if `proveAccess` then succeeds. */
export async function unlessAbsent<T>(call: Promise<T>, proveAccess: () => Promise<unknown>) {
  const found = await unlessMissing(call);
  if (found === undefined) await proveAccess();
  return found;
}
