import { canonical } from '../core/json/value.ts';
import { memoize } from '../core/memoize.ts';
import type { ArmReader } from '../reconcile/ports/arm.ts';

/** Calls with equal arguments share one answer. */
export const askedOnce = <Arguments extends unknown[], Result>(
  ask: (...values: Arguments) => Promise<Result>,
) => memoize(ask, (...values) => canonical(values));

/** One reading of Azure, for several stages or plans that put the same questions. */
export const readingOnce = ({ get, list, checkPolicy }: ArmReader): ArmReader => ({
  get: askedOnce(get),
  list: askedOnce(list),
  checkPolicy: askedOnce(checkPolicy),
});
