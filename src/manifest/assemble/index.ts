import type { JsonObject } from '../../core/json/value.ts';
import type { Resource } from '../../core/resource.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Patch } from '../expand/patch.ts';
import { trackResources } from '../incremental/links.ts';
import type { Settings } from '../settings.ts';
import { checkLocation, checkRequired, withDefaults } from './complete.ts';
import { declare } from './declare.ts';
import type { Doubt } from './doubt.ts';
import { link } from './link.ts';
import { mergeById, type Merged } from './merge.ts';
import { patcher } from './patches.ts';
import { registerAll } from './register.ts';
import { completeRoles, withDerivedName } from './roles.ts';
import { checkSecrets, checkSecretsAreNotRead } from './secrets.ts';
import { targetsOf } from './targets.ts';
import type { Surroundings, Translated } from './translate.ts';

export interface Assembly {
  readonly resources: Resource[];
  /** The same resources, with the place of every value. */
  readonly sources: readonly Merged[];
  readonly previousValues: JsonObject;
}

/** From what the dialects make of the manifests to resources in dependency order. */
export function assemble(
  { drafts, late }: Translated,
  patches: readonly Patch[],
  settings: Settings,
  { catalog, mostValues, tracker }: Pick<Surroundings, 'catalog' | 'mostValues' | 'tracker'>,
  doubt: Doubt,
  report: Report,
): Assembly {
  const { defaults } = settings;
  const all = { catalog, drafts, defaults, mostValues, tracker };
  const patching = patcher(targetsOf(patches, all, doubt, report), report);
  const { directory, readId, split, entered } = registerAll(all, doubt, report, patching.apply);
  const early = patching.finish(entered);
  const parts = late.flatMap((finish) => finish(readId) ?? []).flatMap(split);

  const declared = completeRoles([...early, ...parts.map(withDerivedName)], report, tracker).flatMap(
    (draft) => {
      tracker?.for(draft.source);
      return declare(draft, directory, report) ?? [];
    },
  );
  const sources = mergeById(declared, report).map((merged) => withDefaults(merged, defaults));
  for (const source of sources) {
    checkRequired(source, report);
    checkLocation(source, defaults, report);
  }
  checkSecrets(sources, report);
  checkSecretsAreNotRead(sources, report);
  if (tracker) trackResources(catalog, sources, tracker);
  const previousValues = Object.fromEntries(
    drafts.flatMap(({ previousValues = {} }) => Object.entries(previousValues)),
  );
  return { resources: link(catalog, sources, settings.policy, report), sources, previousValues };
}
