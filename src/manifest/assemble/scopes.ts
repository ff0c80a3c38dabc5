import type { Draft, ReadId } from '../dialects/dialect.ts';
import type { Tracker } from '../incremental/tracker.ts';
import { child, textIn } from '../source/node.ts';
import type { Directory } from './directory.ts';
import type { Doubt } from './doubt.ts';
import { withDerivedName } from './roles.ts';

/** Far more than Azure allows extensions on extensions. */
const DEEPEST = 8;

/**
 * Gives an id to each draft that names its scope. That scope may be a `ref` to another such draft, so each round
 * takes those whose scope is known by then. `enter` makes a draft known to the directory.
 */
export function placeInScopes(
  drafts: readonly Draft[],
  directory: Directory,
  readId: ReadId,
  doubt: Doubt,
  enter: (drafts: readonly Draft[]) => void,
  tracker?: Tracker,
): void {
  const isReady = ({ scope, source }: Draft) => {
    tracker?.for(source);
    const ref = child(scope?.node, 'ref');
    return !ref || directory.has(textIn(ref));
  };
  let waiting = drafts;
  for (let depth = 1; waiting.length > 0; depth++) {
    const ready = new Set(waiting.filter(isReady));
    const round = ready.size === 0 || depth === DEEPEST ? new Set(waiting) : ready;
    const placed = Array.from(round, ({ scope, ...draft }) => {
      tracker?.for(draft.source);
      return withDerivedName({ ...draft, id: scope?.idWith(readId) });
    });
    // Each has had its own error by now, and references to it are no second one.
    if (placed.some(({ id }) => id === undefined)) doubt.addAll();
    enter(placed);
    waiting = waiting.filter((draft) => !round.has(draft));
  }
}
