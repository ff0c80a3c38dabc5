import type { Finding } from '../../core/diagnostic.ts';
import { isWithin, parsePath, type Path } from '../../core/json/path.ts';
import type { Change } from '../../core/plan/change.ts';
import type { Planned, Planning } from '../plan.ts';

export interface CheckTools extends Planning {
  /** Case-folded ids of all that is in Git. */
  readonly declared: ReadonlySet<string>;
  /** The same, and those on their way out, whose place a new resource may take. */
  readonly accountedFor: ReadonlySet<string>;
  /** Runs `check` on several changes at a time. */
  readonly each: (check: (planned: Planned) => Promise<Finding[]>) => Promise<Finding[]>;
}

/** What live Azure has against the creates, updates and replacements of a plan. An error blocks its change. */
export type Check = (writes: readonly Planned[], tools: CheckTools) => Promise<Finding[]> | Finding[];

export const makesAnew = ({ action }: Change): boolean => action === 'create' || action === 'replace';

/** What already matches is never questioned. */
export const writesTo = (change: Change, path: Path): boolean =>
  makesAnew(change) ||
  change.fields
    .map((field) => parsePath(field.path) ?? [])
    .some((field) => isWithin(path, field) || (path.length > 0 && isWithin(field, path)));

export const notChecked = (id: string, path: Path, what: string, why: string): Finding => ({
  severity: 'warning',
  code: 'not-checked',
  message: `Azure could not be asked ${what}: ${why}`,
  id,
  path,
});
