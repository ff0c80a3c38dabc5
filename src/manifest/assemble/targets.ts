import { Report } from '../diagnostics/report.ts';
import type { Patch } from '../expand/patch.ts';
import { keyOfId } from '../incremental/links.ts';
import { createDirectory } from './directory.ts';
import { Doubt } from './doubt.ts';
import { patcher } from './patches.ts';
import { registerAll, type Drafts } from './register.ts';

/** The id of each patch's target. It may be an inline child or hang on a scope, so only a trial run can find it. */
export function targetsOf(
  patches: readonly Patch[],
  all: Drafts,
  doubt: Doubt,
  report: Report,
): Map<Patch, string> {
  const { subscription, resourceGroup } = all.defaults;
  const group = `/subscriptions/${subscription?.text ?? ''}/resourceGroups/${resourceGroup?.text ?? ''}`;

  /** `to` hears of the targets that are not found. */
  function trial(applied: ReadonlyMap<Patch, string>, to: Report): Map<Patch, string> {
    const [unheard, targets] = [new Report(), new Map<Patch, string>()];
    const directory = createDirectory(all, doubt, to, 'Correct the target, or remove the patch.');
    const { apply } = patcher(applied, unheard);
    // A target goes by the id that it has before any patch, also where its name is derived from its body.
    const { entered } = registerAll(all, new Doubt(), unheard, (draft) => ({
      ...apply(draft),
      id: draft.id,
    }));
    directory.add(entered);
    for (const patch of patches) {
      all.tracker?.for(patch.source);
      // A child that another patch removes keeps its id, so that the two are found to conflict.
      const id =
        directory.has(patch.target.text) || !applied.has(patch)
          ? directory.resolve(patch.target, group)
          : applied.get(patch);
      if (id === undefined) continue;
      targets.set(patch, id);
      all.tracker?.shares(keyOfId(id));
    }
    return targets;
  }

  if (patches.length === 0) return new Map();
  // The second run also sees the children that patches add.
  return trial(trial(new Map(), new Report()), report);
}
