import { Report } from '../diagnostics/report.ts';
import type { Patch } from '../expand/patch.ts';
import { createDirectory, type Directory } from './directory.ts';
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
  const targets = new Map<Patch, string>();

  function trial(): Directory {
    const unheard = new Report();
    const directory = createDirectory(all.catalog, doubt, report, 'Correct the target, or remove the patch.');
    directory.add(registerAll(all, new Doubt(), unheard, patcher(targets, unheard).apply).entered);
    return directory;
  }

  // The second round finds the children that patches of the first have added.
  for (const isLast of [false, true]) {
    const open = patches.filter((patch) => !targets.has(patch));
    const directory = open.length > 0 ? trial() : undefined;
    for (const patch of open) {
      const id =
        isLast || directory?.has(patch.target.text) ? directory?.resolve(patch.target, group) : undefined;
      if (id !== undefined) targets.set(patch, id);
    }
  }
  return targets;
}
