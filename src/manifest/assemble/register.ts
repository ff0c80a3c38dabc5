import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Draft } from '../dialects/dialect.ts';
import { keyOfId } from '../incremental/links.ts';
import { watchedBudget, type Tracker } from '../incremental/tracker.ts';
import type { Defaults } from '../settings.ts';
import { withoutBorrowed } from './borrowed.ts';
import { splitChildren } from './children.ts';
import { idReader } from './declare.ts';
import { createDirectory } from './directory.ts';
import type { Doubt } from './doubt.ts';
import { placeInScopes } from './scopes.ts';
import { sizeGuard } from './size.ts';

export interface Drafts {
  readonly catalog: LoadedCatalog;
  readonly drafts: readonly Draft[];
  readonly defaults: Defaults;
  readonly mostValues: number;
  readonly tracker?: Tracker;
}

/** Gives every draft its id, makes its inline children drafts of their own, and lists them all in a directory. */
export function registerAll(
  { catalog, drafts, defaults, mostValues, tracker }: Drafts,
  doubt: Doubt,
  report: Report,
  patch = (draft: Draft) => draft,
) {
  const counted = sizeGuard(defaults, watchedBudget(tracker, mostValues));
  function split(draft: Draft): Draft[] {
    const all = splitChildren(catalog, patch(draft), doubt, report).map((each, at) =>
      counted(at === 0 ? each : patch(each)),
    );
    for (const { id = '', source } of all) tracker?.for(source).shares(keyOfId(id));
    return all;
  }
  const directory = createDirectory({ catalog, tracker }, doubt, report);
  const readId = idReader(directory, report);
  const entered: Draft[] = [];
  function enter(placed: readonly Draft[]) {
    const wholes = withoutBorrowed(placed.flatMap(split), report);
    directory.add(wholes);
    for (const draft of wholes) entered.push(draft);
  }
  enter(drafts.filter(({ scope }) => !scope));
  placeInScopes(
    drafts.filter(({ scope }) => scope),
    directory,
    readId,
    doubt,
    enter,
    tracker,
  );
  return { directory, readId, split, entered };
}
