const partsOf = (version: string) => version.split('.').map((part) => Number.parseInt(part, 10));

/** Compares as far as both go, so `1.30` is neither older nor newer than `1.30.6`. */
export function compareVersions(a: string, b: string): number {
  const other = partsOf(b);
  const steps = partsOf(a).map((part, position) => part - (other[position] ?? part));
  return Math.sign(steps.find((step) => step !== 0) ?? 0) || 0;
}

export const minorOf = (version: string): string => version.split('.').slice(0, 2).join('.');
