import { REAPPEARED, type Change, type Difference, type Unapplied } from '../../core/plan/change.ts';
import { isWithin, parsePath } from '../../core/json/path.ts';
import { sameJson } from '../../core/json/value.ts';
import { DAY } from '../time.ts';
import type { LoopGuard, Write } from './state.ts';

export const MAX_SENDS = 2;
export const MAX_CORRECTIONS = 5;
const CORRECTION_WINDOW = DAY;

type Wish = Pick<Difference, 'path' | 'to'>;

const sameWish = (a: Wish) => (b: Wish) => a.path === b.path && sameJson(a.to, b.to);

/** Tells which differences another write would not cure. */
export function loopGuardOf(
  guard: LoopGuard | undefined,
): (difference: Difference) => Unapplied['why'] | undefined {
  return (difference) => {
    const unkept = guard?.unkept.find(sameWish(difference));
    if (unkept && unkept.sends >= MAX_SENDS && sameJson(unkept.from, difference.from)) return 'ignored';
    const corrections = guard?.corrections.find(sameWish(difference))?.times.length ?? 0;
    return difference.drift && corrections >= MAX_CORRECTIONS ? 'contested' : undefined;
  };
}

/** Learns from a write that Azure accepted. `readBack` is the plan of the same manifest against the result. */
export function learnFrom(
  guard: LoopGuard | undefined,
  write: Write,
  readBack: Change,
  now: number,
): LoopGuard {
  const { unkept = [], corrections = [] } = guard ?? {};
  const wasSent = ({ path }: Difference) =>
    write.intent === 'create' ||
    write.fields.some((field) => isWithin(parsePath(path) ?? [], parsePath(field.path) ?? []));
  const remember = ({ path, from, to }: Difference, sends: number) => ({ path, from, to, sends });

  // What a later step is to send has not been refused.
  const differences = write.step?.isLast === false ? readBack.fields.filter(wasSent) : readBack.fields;
  const notKept = differences.map((difference) => {
    // By path alone, since a live value that is taken from elsewhere may move with each write.
    const before = unkept.find(({ path }) => path === difference.path)?.sends ?? 0;
    // A second try at an immutable field would be a replacement.
    return remember(difference, difference.refusal === undefined ? (before % MAX_SENDS) + 1 : MAX_SENDS);
  });
  // Where drift stands, a value that was never kept would otherwise pass for drift, and for success.
  const givenUp = readBack.unapplied
    .filter(
      (each) => each.why === 'ignored' || (['reported', 'proposed'].includes(each.why) && wasSent(each)),
    )
    .map((each) => remember(each, MAX_SENDS));

  return withCorrections(
    { unkept: [...notKept, ...givenUp], corrections },
    write.fields.filter(({ drift }) => drift),
    now,
  );
}

export function withCorrections(
  guard: LoopGuard | undefined,
  wishes: readonly Wish[],
  now: number,
): LoopGuard {
  const { unkept = [], corrections = [] } = guard ?? {};
  const corrected = wishes.map(({ path, to }) => ({
    path,
    to,
    times: [...(corrections.find(sameWish({ path, to }))?.times ?? []), now],
  }));
  return {
    unkept,
    corrections: [...corrections.filter((old) => !corrected.some(sameWish(old))), ...corrected],
  };
}

/** All that is worth keeping of a resource that is gone: how often it has lately had to be deleted. */
export const recentDeletions = (guard: LoopGuard | undefined, now: number): LoopGuard | undefined =>
  guard && forgetCured({ unkept: [], corrections: guard.corrections.filter(sameWish(REAPPEARED)) }, [], now);

/** Forgets what no longer explains an unapplied difference, and corrections of long ago. */
export function forgetCured(
  guard: LoopGuard | undefined,
  unapplied: readonly Unapplied[],
  now: number,
): LoopGuard | undefined {
  const stands = (wish: Wish) => unapplied.some(sameWish(wish));
  const unkept = guard?.unkept.filter(stands) ?? [];
  const corrections = (guard?.corrections ?? [])
    .map((entry) =>
      stands(entry)
        ? entry
        : { ...entry, times: entry.times.filter((time) => now - time < CORRECTION_WINDOW) },
    )
    .filter(({ times }) => times.length > 0);
  return unkept.length + corrections.length > 0 ? { unkept, corrections } : undefined;
}
