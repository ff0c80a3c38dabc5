import { ancestorsOf, idKey, nameOf } from '../../core/id.ts';
import type { Merged } from '../assemble/merge.ts';
import { Report } from '../diagnostics/report.ts';
import { substituter } from '../expand/substitute.ts';
import type { Variables } from '../expand/variables.ts';
import { scalar, textIn } from '../source/node.ts';
import { NOWHERE } from '../source/place.ts';
import type { Resource } from './resources.ts';

/** A name that a document had in the build, and the one that it has after it. */
export type Rename = readonly [string, string];

export const renamesOf = (resources: readonly Resource[]): Rename[] =>
  resources.flatMap(({ id, earlier }) =>
    earlier.filter(({ name }) => name !== id.name).map(({ name }): Rename => [name, id.name]),
  );

/** What the build may have made of a name. A loop makes many names of one, so a prefix is tried on any. */
function successorsOf(renames: readonly Rename[], variables: Variables): (name: string) => string[] {
  const substitute = substituter(variables, new Report());
  const fill = (text: string) => textIn(substitute(scalar(text, NOWHERE)));
  const affixes = new Map<string, string[]>();
  const replaced = new Map<string, string>();
  for (const [before, after] of renames) {
    const at = after.indexOf(before);
    const around = [after.slice(0, at), after.slice(at + before.length)];
    if (at < 0) replaced.set(fill(before), fill(after));
    else if (!affixes.has(around.join('/'))) affixes.set(around.join('/'), around.map(fill));
  }
  return (name) => [replaced.get(name) ?? name, ...Array.from(affixes.values(), (each) => each.join(name))];
}

/** A parent or a group need not be in Git, so its old name is no error, but it may be another environment's. */
export function warnOfOldNames(
  renames: readonly Rename[],
  sources: readonly Merged[],
  variables: Variables,
  report: Report,
): void {
  if (renames.length === 0) return;
  const successors = successorsOf(renames, variables);
  const declared = new Set(sources.map(({ id }) => idKey(id)));
  const seen = new Set(declared);
  for (const { id, place } of sources)
    for (const above of ancestorsOf(id).filter((each) => !seen.has(idKey(each)))) {
      seen.add(idKey(above));
      const old = nameOf(above);
      const now = successors(old).find((name) => declared.has(idKey(above.slice(0, -old.length) + name)));
      if (now === undefined) continue;
      const message = `This still lies in ${old}, which the build renames to ${now}: Kustomize changes no reference and no default. Change each that says ${old}, or put a variable in the names.`;
      report.warn('kustomize-rename', place, message);
    }
}
