import type { Code, Fault } from '../diagnostics/report.ts';
import type { Place } from '../source/place.ts';

/** Ends one step of the build. The others go on, so that one run shows every mistake. */
export class Refusal extends Error {
  readonly fault: Fault;

  constructor(place: Place, message: string, code: Code = 'kustomize') {
    super(message);
    this.fault = { code, place, message };
  }
}

export const refusalOf = ({ place, message, code }: Fault): Refusal => new Refusal(place, message, code);

export function attempt<T>(step: () => T, onFault: (fault: Fault) => void): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    onFault(error.fault);
    return undefined;
  }
}
