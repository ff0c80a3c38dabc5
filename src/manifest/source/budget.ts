import { inFigures, LIMITS } from '../limits.ts';
import type { Place } from './place.ts';

type Measure = 'tokens' | 'resources' | 'values' | 'madeValues' | 'characters' | 'steps';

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

function messageFor(measure: Measure, limit: number): string {
  if (measure === 'steps')
    return `Up to here, expressions take more than ${inFigures(limit)} steps. Work out once, as a variable, what a loop repeats.`;
  const tooMuch = `Up to here, the files expand to more than ${inFigures(limit)} ${measure === 'madeValues' ? 'values' : measure}`;
  return measure === 'values' && limit === LIMITS.valuesInPullRequest
    ? `${tooMuch}, which is too much to plan a pull request. Use "trueup plan --base" instead, or split the path between deployments.`
    : `${tooMuch}. ${WAY_OUT}`;
}

/** What one load may still use. A limit for each file would not do, as there can be many files. */
export class Budget {
  readonly #spent: Record<Measure, number> = {
    tokens: 0,
    resources: 0,
    values: 0,
    madeValues: 0,
    characters: 0,
    steps: 0,
  };
  /** An expression may catch it and go on, millions of times. */
  #refusal?: OverBudget;

  readonly #limits: Record<Measure, number>;

  /** `lower` takes the place of the usual limits. */
  constructor(lower: Partial<Record<Measure, number>> = {}) {
    this.#limits = { ...LIMITS, ...lower };
  }

  /** The largest part of any limit that is spent. */
  get used(): number {
    return Math.max(
      ...Object.entries(this.#spent).map(([key, spent]) => spent / this.#limits[key as Measure]),
    );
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
    const limit = this.#limits[measure];
    if ((this.#spent[measure] += amount) <= limit) return;
    if (this.#refusal) throw this.#refusal;
    const message = messageFor(measure, limit);
    throw (this.#refusal = new OverBudget({ ...place, within: undefined }, message));
  }
}
