import { inFigures, LIMITS } from '../limits.ts';
import type { Place } from './place.ts';

type Measure = 'tokens' | 'values' | 'madeValues' | 'characters' | 'steps';

const WAY_OUT =
  'Repeat less, list what holds no manifests under exclude in trueup.yaml, or split the path between deployments.';

/** Ends the load: going on would only use up more. */
export class OverBudget extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** Nothing, if the work is too much. The load will tell. */
export function unlessOverBudget(error: unknown): undefined {
  if (!(error instanceof OverBudget)) throw error;
}

/** What one load may still use. A limit for each file would not do, as there can be many files. */
export class Budget {
  readonly #spent: Record<Measure, number> = { tokens: 0, values: 0, madeValues: 0, characters: 0, steps: 0 };
  /** An expression may catch it and go on, millions of times. */
  #refusal?: OverBudget;

  /** `share` is the part of each limit that it allows. */
  constructor(private readonly share = 1) {}

  /** The largest part of any limit that is spent. */
  get used(): number {
    const parts = Object.entries(this.#spent).map(([measure, spent]) => spent / LIMITS[measure as Measure]);
    return Math.max(...parts) / this.share;
  }

  /** Returns a way to get back what is spent from now on. */
  checkpoint(): () => void {
    const spent = { ...this.#spent };
    return () => void Object.assign(this.#spent, spent);
  }

  /** Spends what another has. */
  add(other: Budget, place: Place): void {
    for (const [measure, amount] of Object.entries(other.#spent))
      this.spend(measure as Measure, amount, place);
  }

  spend(measure: Measure, amount: number, place: Place): void {
    const limit = LIMITS[measure] * this.share;
    if ((this.#spent[measure] += amount) <= limit) return;
    if (this.#refusal) throw this.#refusal;
    const message =
      measure === 'steps'
        ? `Up to here, expressions take more than ${inFigures(limit)} steps. Work out once, as a variable, what a loop repeats.`
        : `Up to here, the files expand to more than ${inFigures(limit)} ${measure === 'madeValues' ? 'values' : measure}. ${WAY_OUT}`;
    throw (this.#refusal = new OverBudget({ ...place, within: undefined }, message));
  }
}
