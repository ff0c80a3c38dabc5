/** One line of the table. */
export interface Figure {
  readonly what: string;
  readonly unit: 's' | 'ms' | 'MiB' | '%' | '';
  readonly trueup: number;
  readonly opentofu?: number;
  /** Absent from a figure that only explains the others. */
  readonly target?: { readonly text: string; readonly isMet: boolean };
}

/** What a row has to work with. */
export interface Bench {
  /** A package built for this run, laid out as an installed one is. */
  readonly root: string;
  /** How often a timed measurement is repeated. */
  readonly runs: number;
  /** Has something undone when the row ends, whatever becomes of it. */
  readonly defer: (undo: () => unknown) => void;
}

export type Row = (bench: Bench) => Promise<Figure[]>;

/** Undoes what `work` defers as soon as it ends, so that its processes take nothing from what is measured next. */
export async function apart<T>(bench: Omit<Bench, 'defer'>, work: (bench: Bench) => Promise<T>): Promise<T> {
  const undos: (() => unknown)[] = [];
  try {
    return await work({ ...bench, defer: (undo) => undos.unshift(undo) });
  } finally {
    for (const undo of undos) await undo();
  }
}

export const LATENCY_MS = 50;
export const GROUPS = 100;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function repeat<T>(times: number, measure: (turn: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let turn = 0; turn < times; turn++) results.push(await measure(turn));
  return results;
}

export function format(value: number, unit: Figure['unit'] = ''): string {
  const digits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  const number = value.toLocaleString('en', { maximumFractionDigits: digits });
  return unit === '' || unit === '%' ? number + unit : `${number} ${unit}`;
}

export const atMost = (what: string, trueup: number, limit: number, unit: Figure['unit'] = ''): Figure => ({
  what,
  unit,
  trueup,
  target: { text: limit === 0 ? 'none' : `at most ${format(limit, unit)}`, isMet: trueup <= limit },
});

export const under = (what: string, trueup: number, limit: number, unit: Figure['unit']): Figure => ({
  what,
  unit,
  trueup,
  target: { text: `under ${format(limit, unit)}`, isMet: trueup < limit },
});
