import type { Change, Difference, Unapplied } from '../../core/plan/change.ts';
import { sameJson } from '../../core/json/value.ts';
import { HOUR } from '../context.ts';
import type { Futility, Write } from '../store/rows.ts';

export const MAX_SENDS = 2;
export const MAX_CORRECTIONS = 5;
const CORRECTION_WINDOW = 24 * HOUR;

type Wish = Pick<Difference, 'path' | 'to'>;

const sameWish = (a: Wish) => (b: Wish) => a.path === b.path && sameJson(a.to, b.to);

/** The loop breaker: tells which differences another write would not cure. */
export function futileUnder(
  futility: Futility | undefined,
): (difference: Difference) => Unapplied['why'] | undefined {
  return (difference) => {
    const unkept = futility?.unkept.find(sameWish(difference));
    if (unkept && unkept.sends >= MAX_SENDS && sameJson(unkept.from, difference.from)) return 'ignored';
    const corrections = futility?.corrections.find(sameWish(difference))?.times.length ?? 0;
    return difference.drift && corrections >= MAX_CORRECTIONS ? 'contested' : undefined;
  };
}

/** Learns from a write that Azure accepted. `readBack` is the plan of the same manifest against the result. */
export function learnFrom(
  futility: Futility | undefined,
  write: Write,
  readBack: Change,
  now: number,
): Futility {
  const { unkept = [], corrections = [] } = futility ?? {};
  const wasSent = ({ path }: Difference) =>
    write.intent === 'create' || write.fields.some((field) => path.startsWith(field.path));
  const remember = ({ path, from, to }: Difference, sends: number) => ({ path, from, to, sends });

  const notKept = readBack.fields.map((difference) => {
    const before = unkept.find(sameWish(difference))?.sends ?? 0;
    // A second try at an immutable field would be a replacement.
    return remember(difference, difference.refusal === undefined ? (before % MAX_SENDS) + 1 : MAX_SENDS);
  });
  // Under `drift: report` a value that was never kept would otherwise pass for drift, and for success.
  const givenUp = readBack.unapplied
    .filter((standing) => standing.why === 'ignored' || (standing.why === 'reported' && wasSent(standing)))
    .map((standing) => remember(standing, MAX_SENDS));

  const corrected = write.fields
    .filter(({ drift }) => drift)
    .map(({ path, to }) => ({
      path,
      to,
      times: [...(corrections.find(sameWish({ path, to }))?.times ?? []), now],
    }));
  return {
    unkept: [...notKept, ...givenUp],
    corrections: [...corrections.filter((old) => !corrected.some(sameWish(old))), ...corrected],
  };
}

/** Forgets what no longer explains a standing difference, and corrections of long ago. */
export function forgetCured(
  futility: Futility | undefined,
  standing: readonly Unapplied[],
  now: number,
): Futility | undefined {
  const stands = (wish: Wish) => standing.some(sameWish(wish));
  const unkept = futility?.unkept.filter(stands) ?? [];
  const corrections = (futility?.corrections ?? [])
    .map((entry) =>
      stands(entry)
        ? entry
        : { ...entry, times: entry.times.filter((time) => now - time < CORRECTION_WINDOW) },
    )
    .filter(({ times }) => times.length > 0);
  return unkept.length + corrections.length > 0 ? { unkept, corrections } : undefined;
}
