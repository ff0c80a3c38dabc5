import { inFigures, LIMITS } from '../limits.ts';
import type { Place, SourceFile, Via } from '../source/place.ts';

/** Each has a row in docs/diagnostics.md. */
export const CODES = [
  'ambiguous-reference',
  'bad-expression',
  'bad-id',
  'bad-ignore',
  'bad-name',
  'bad-pin',
  'bad-reference',
  'bad-scope',
  'bad-value',
  'bad-variable',
  'bad-version',
  'conflict',
  'cycle',
  'dropped-field',
  'duplicate-entry',
  'duplicate-key',
  'doubtful-edit',
  'duplicate-resource',
  'encoding',
  'external-name',
  'forbidden-edit',
  'helm-template',
  'kustomize',
  'kustomize-patch',
  'kustomize-rename',
  'kustomize-unlisted',
  'kustomize-unsupported',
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
  'not-inherited',
  'outside-repository',
  'read-only',
  'secret-conflict',
  'submodule',
  'symlink',
  'syntax',
  'unchecked',
  'unknown-field',
  'unknown-input',
  'unknown-kind',
  'unknown-module',
  'unknown-role',
  'unknown-value',
  'unreachable-pin',
  'unreadable',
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
  /** The instances and items for which its line has this sort of problem, its own among them. */
  readonly uses?: ReadonlySet<Via>;
}

/** Collects problems from every stage, so that one run shows them all, up to a limit. */
export class Report {
  readonly problems: Problem[] = [];
  /** These two also cover errors that are not listed. */
  readonly filesWithErrors = new Set<SourceFile>();
  errorCount = 0;
  readonly #seen = { error: new Set<string>(), warning: new Set<string>() };
  readonly #uses = new Map<string, Set<Via>>();

  error(code: Code, place: Place, message: string): void {
    this.add({ severity: 'error', code, place, message });
  }

  warn(code: Code, place: Place, message: string): void {
    this.add({ severity: 'warning', code, place, message });
  }

  /** A default or an anchor that many resources share is reported once, and so is a line of a module or a loop. */
  add(found: Problem): void {
    const { severity, code, place, message } = found;
    if (severity === 'error') {
      this.errorCount++;
      this.filesWithErrors.add(place.file);
    }
    const seen = this.#seen[severity];
    if (seen.size > LIMITS.diagnostics) return;
    let problem = found;
    if (place.via) {
      // The words may differ from item to item, so the first speaks for all.
      const line = [place.file.name, place.offset, severity, code].join('\n');
      const uses = (this.#uses.get(line) ?? new Set<Via>()).add(place.via);
      this.#uses.set(line, uses);
      if (uses.values().next().value !== place.via) return;
      problem = { ...found, uses };
    }
    const key = [place.file.name, place.offset, message].join('\n');
    if (seen.has(key)) return;
    seen.add(key);
    const enough = `Only the first ${inFigures(LIMITS.diagnostics)} ${severity}s are listed. Mend them to see the rest.`;
    this.problems.push(
      seen.size > LIMITS.diagnostics ? { ...problem, code: 'limit', message: enough } : problem,
    );
  }
}
