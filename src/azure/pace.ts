import type { HttpMethods } from '@azure/core-rest-pipeline';
import { idKey, subscriptionOf } from '../core/id.ts';
import type { Arm } from '../reconcile/ports/arm.ts';
import type { Reply } from './classify.ts';

/** ARM's token buckets, which each subscription has its own of, and the tenant for what is in none. */
const LIMITS = {
  reads: { size: 250, perSecond: 25 },
  writes: { size: 200, perSecond: 10 },
  deletes: { size: 200, perSecond: 10 },
};
/** Left unspent, for plans and for requests that we cannot know of. A poll may spend half, so that what has begun ends first. */
const RESERVE = { reads: 25, writes: 50, deletes: 50 };
/** Other workers are as busy as this one, so each of its steps is taken to stand for so many. */
const WORKERS = 3;
const LONGEST_LINE_MS = 60_000;

type Kind = keyof typeof LIMITS;

export type Pacer = ReturnType<typeof createPacer>;

/**
 * Stops short of ARM's limits. Workers share nothing but Azure's own count of what is left, so each goes by the
 * last that it heard. That header is only a hint, and nothing is held back until one has come.
 */
export function createPacer(now: () => number) {
  const buckets = new Map<string, ReturnType<typeof createBucket>>();
  function bucketFor(kind: Kind, path: string) {
    const key = `${kind} ${idKey(subscriptionOf(path))}`;
    const bucket = buckets.get(key) ?? createBucket(kind, now);
    buckets.set(key, bucket);
    return bucket;
  }

  const takeTurn: Arm['takeTurn'] = (id, kind) => {
    const [own, reads] = [bucketFor(kind, id), bucketFor('reads', id)];
    const needed = [...new Set([own, reads])];
    if (!needed.every((bucket) => bucket.hasRoom(RESERVE[kind]))) return { retryAfterSeconds: own.lineUp() };
    const ends = needed.map((bucket) => bucket.begin());
    return { end: () => ends.forEach((end) => end()) };
  };

  return {
    takeTurn,
    /** To be called for every request, with its reply if there is one. */
    count: (method: HttpMethods, path: string, reply: Reply | undefined) =>
      bucketFor(method === 'GET' ? 'reads' : method === 'DELETE' ? 'deletes' : 'writes', path).count(reply),
  };
}

function createBucket(kind: Kind, now: () => number) {
  const { size, perSecond } = LIMITS[kind];
  const msPerToken = 1000 / perSecond;
  let known = { tokens: Infinity, time: now() };
  let running = 0;
  let lineEnds = 0;

  // Some clouds report more than the documented size.
  const tokens = () =>
    Math.max(known.tokens, Math.min(size, known.tokens + (now() - known.time) / msPerToken));

  return {
    hasRoom: (reserve: number) => tokens() - running * WORKERS >= reserve,
    begin() {
      running++;
      return () => {
        running--;
      };
    },
    /** Each gets a later turn than the last, so that they do not all return at once. In seconds. */
    lineUp() {
      lineEnds = Math.min(Math.max(lineEnds, now()) + msPerToken, now() + LONGEST_LINE_MS);
      return Math.ceil((lineEnds - now()) / 1000);
    },
    count(reply: Reply | undefined): void {
      const leftIn = (where: string) => reply?.header(`x-ms-ratelimit-remaining-${where}-${kind}`);
      const left = Number.parseInt(leftIn('subscription') ?? leftIn('tenant') ?? '', 10);
      // A 404 is paid for too, but often does not say so.
      known = { tokens: Number.isNaN(left) ? tokens() - 1 : left, time: now() };
    },
  };
}
