import type { LoadedCatalog } from '../../catalog/index.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Resource } from '../../core/resource.ts';
import { Report } from '../diagnostics/report.ts';
import type { Draft } from '../dialects/dialect.ts';
import type { Expansion } from '../expand/index.ts';
import type { Defaults, Settings } from '../settings.ts';
import { withoutBorrowed } from './borrowed.ts';
import { splitChildren } from './children.ts';
import { checkLocation, checkRequired, withDefaults } from './complete.ts';
import { declare, idReader } from './declare.ts';
import { createDirectory } from './directory.ts';
import { Doubt } from './doubt.ts';
import { link } from './link.ts';
import { mergeById, type Merged } from './merge.ts';
import { patcher, type Patcher } from './patches.ts';
import { completeRoles, withDerivedName } from './roles.ts';
import { placeInScopes } from './scopes.ts';
import { checkSecrets, checkSecretsAreNotRead } from './secrets.ts';
import { sizeGuard } from './size.ts';
import { translateAll, type Surroundings } from './translate.ts';

export interface Assembly {
  readonly resources: Resource[];
  /** The same resources, with the place of every value. */
  readonly sources: readonly Merged[];
  readonly previousValues: JsonObject;
}

/** Gives every draft its id, makes its inline children drafts of their own, and lists them all in a directory. */
function registerAll(
  catalog: LoadedCatalog,
  drafts: readonly Draft[],
  defaults: Defaults,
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

/** From manifests in any dialect to resources in dependency order. */
export function assemble(
  { manifests, patches }: Expansion,
  settings: Settings,
  surroundings: Surroundings,
  doubt: Doubt,
  report: Report,
): Assembly {
  const [{ catalog }, { defaults }] = [surroundings, settings];
  const { drafts, late } = translateAll(manifests, settings, surroundings, doubt, report);
  let patching: Patcher | undefined;
  if (patches.length > 0) {
    // A target may be an inline child or hang on a scope, so only a trial run can find it.
    const targets = createDirectory(catalog, doubt, report, 'Correct the target, or remove the patch.');
    targets.add(registerAll(catalog, drafts, defaults, new Doubt(), new Report()).entered);
    const group = `/subscriptions/${defaults.subscription?.text ?? ''}/resourceGroups/${defaults.resourceGroup?.text ?? ''}`;
    patching = patcher(patches, ({ target }) => targets.resolve(target, group), report);
  }
  const { directory, readId, split, entered } = registerAll(
    catalog,
    drafts,
    defaults,
    doubt,
    report,
    patching?.apply,
  );
  const early = patching?.finish(entered) ?? entered;
  const parts = late.flatMap((finish) => finish(readId) ?? []).flatMap(split);

  const declared = completeRoles([...early, ...parts.map(withDerivedName)], report).flatMap(
    (draft) => declare(draft, directory, report) ?? [],
  );
  const sources = mergeById(declared, report).map((merged) => withDefaults(merged, defaults));
  for (const source of sources) {
    checkRequired(source, report);
    checkLocation(source, defaults, report);
  }
  checkSecrets(sources, report);
  checkSecretsAreNotRead(sources, report);
  const previousValues = Object.fromEntries(
    drafts.flatMap(({ previousValues = {} }) => Object.entries(previousValues)),
  );
  return { resources: link(catalog, sources, settings.policy, report), sources, previousValues };
}
