const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const DURATION = /^(?=.)(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?(?:(\d{1,6})s)?$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** `90m` or `1d12h`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const counts: (string | undefined)[] | undefined = DURATION.exec(text)?.slice(1);
  return counts && Object.values(UNITS).reduce((sum, unit, at) => sum + unit * Number(counts[at] ?? 0), 0);
}

/** An ISO time, or a duration counted from now. The answer is in UTC. */
export function parseTime(text: string, direction: 'ahead' | 'ago', now = Date.now()): string | undefined {
  const duration = parseDuration(text);
  if (duration !== undefined)
    return new Date(now + (direction === 'ahead' ? duration : -duration)).toISOString();
  const time = ISO_TIME.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
