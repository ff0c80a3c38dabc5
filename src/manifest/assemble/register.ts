import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Draft } from '../dialects/dialect.ts';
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
}

/** Gives every draft its id, makes its inline children drafts of their own, and lists them all in a directory. */
export function registerAll(
  { catalog, drafts, defaults }: Drafts,
  doubt: Doubt,
  report: Report,
  patch = (draft: Draft) => draft,
) {
  const counted = sizeGuard(defaults);
  const split = (draft: Draft) =>
    splitChildren(catalog, patch(draft), doubt, report).map((each, at) =>
      counted(at === 0 ? each : patch(each)),
    );
  const directory = createDirectory(catalog, doubt, report);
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
  );
  return { directory, readId, split, entered };
}
