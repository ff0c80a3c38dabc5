import type { Place } from '../source/place.ts';

/** Each has a row in docs/diagnostics.md. */
export const CODES = [
  'ambiguous-reference',
  'bad-id',
  'bad-ignore',
  'bad-name',
  'bad-reference',
  'bad-value',
  'bad-variable',
  'conflict',
  'cycle',
  'dropped-field',
  'duplicate-entry',
  'duplicate-key',
  'duplicate-resource',
  'encoding',
  'external-name',
  'forbidden-edit',
  'helm-template',
  'kustomize-patch',
  'limit',
  'literal-secret',
  'lost-file',
  'machines-skipped',
  'misplaced-secret',
  'missing-anchor',
  'missing-field',
  'missing-path',
  'near-miss',
  'no-effect',
  'no-manifests',
  'outside-repository',
  'read-only',
  'secret-conflict',
  'submodule',
  'symlink',
  'syntax',
  'unknown-field',
  'unknown-kind',
  'unknown-value',
  'unresolved-reference',
  'unset-variable',
  'unsupported-field',
  'unsupported-kind',
  'wrong-type',
] as const;

export type Code = (typeof CODES)[number];

/** Something wrong, before it is known how much it matters. */
export interface Fault {
  readonly code: Code;
  readonly place: Place;
  readonly message: string;
}

export interface Problem extends Omit<Fault, 'code'> {
  readonly severity: 'error' | 'warning';
  readonly code: string;
}

/** Collects problems from every stage, so that one run shows them all. */
export class Report {
  readonly problems: Problem[] = [];
  errorCount = 0;

  error(code: Code, place: Place, message: string): void {
    this.add({ severity: 'error', code, place, message });
  }

  warn(code: Code, place: Place, message: string): void {
    this.add({ severity: 'warning', code, place, message });
  }

  add(problem: Problem): void {
    this.problems.push(problem);
    if (problem.severity === 'error') this.errorCount++;
  }
}
