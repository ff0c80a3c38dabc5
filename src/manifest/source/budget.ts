import { inFigures, LIMITS } from '../limits.ts';
import type { Place } from './place.ts';

type Measure = 'tokens' | 'values' | 'characters';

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

/** What one load may still use. A limit for each file would not do, as there can be many files. */
export class Budget {
  readonly #spent: Record<Measure, number> = { tokens: 0, values: 0, characters: 0 };

  /** `share` is the part of each limit that it allows. */
  constructor(private readonly share = 1) {}

  spend(measure: Measure, amount: number, place: Place): void {
    const limit = LIMITS[measure] * this.share;
    if ((this.#spent[measure] += amount) <= limit) return;
    const message = `Up to here, the files expand to more than ${inFigures(limit)} ${measure}. ${WAY_OUT}`;
    throw new OverBudget({ ...place, within: undefined }, message);
  }
}
