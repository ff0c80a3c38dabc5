import { equalsAbsent } from '../../core/diff/equality.ts';
import { diff, type Terms } from '../../core/diff/index.ts';
import type { Json } from '../../core/json/value.ts';
import type { Difference } from '../../core/plan/change.ts';
import type { Shape } from '../../core/schema/rules.ts';

const TERMS: Terms = {
  isIgnored: () => false,
  anchors: { desired: new Set(), applied: new Set() },
  exclusive: false,
  parent: undefined,
  leave: () => undefined,
};

/** What a plan would write. */
export const differencesFrom = (
  shape: Shape,
  { desired, applied, live }: { desired: Json; applied?: Json; live: Json },
): Difference[] =>
  diff(shape, { desired, applied, live }, TERMS).differences.map(({ difference }) => difference);

/** Whether it may be no more than Azure's way to show, or to hide, what is declared. */
export const isQuirk = ({ quirk }: Difference): boolean => quirk !== undefined && quirk.is !== 'rewritten';

/** For a value anywhere in a body. */
export function differs(shape: Shape, declared: Json, value: Json | undefined): boolean {
  if (value === undefined && !shape.cautious && equalsAbsent(shape, declared)) return false;
  const holder: Shape = { type: 'object', fields: { value: shape }, cautious: shape.cautious };
  return !differencesFrom(holder, { desired: { value: declared }, live: { value: value ?? null } }).every(
    isQuirk,
  );
}
