import { isError } from '../../core/diagnostic.ts';
import { idKey } from '../../core/id.ts';
import { indexById } from '../../core/plan/order.ts';
import { digestOf } from '../../planning/digest.ts';
import type { Topic } from '../../report/notices/model.ts';
import { gistOf } from '../../report/status/refusal.ts';
import { workOf } from '../record/phase.ts';
import type { Entry, Summary } from '../status/summary.ts';
import { MINUTE } from '../time.ts';

const UNREADABLE_FOR = 10 * MINUTE;
const MOST_CAUSES = 50;
/** The one member of what concerns no resource. */
const WHOLE = 'all';

/** How one topic stands. What is neither wrong nor well is undecided, and changes nothing. */
export interface Condition {
  /** By member: digests of what is the matter with it. */
  readonly wrong: ReadonlyMap<string, readonly string[]>;
  readonly isWell: (member: string) => boolean;
}

const digests = (causes: readonly string[]) =>
  [...new Set(causes)].slice(0, MOST_CAUSES).map((cause) => digestOf(cause).slice(0, 8));

const ofWhole = (causes: readonly string[], isWell: boolean): Condition => ({
  wrong: new Map(causes.length > 0 ? [[WHOLE, digests(causes)]] : []),
  isWell: () => isWell,
});

/** Every record speaks of the active commit. */
export const isCompared = ({ branch, snapshot }: Summary): boolean =>
  snapshot !== undefined && branch.compared === snapshot.key;

/** Nothing more is about to come of the work in hand. */
export const isAtRest = (summary: Summary): boolean =>
  summary.branch.snapshot === undefined ||
  (isCompared(summary) && summary.entries.every(({ outlook }) => outlook !== 'working'));

export function conditionsOf(summary: Summary, now: number): Record<Topic, Condition> {
  const { diagnostics, loaderDigest, unreachable } = summary.branch;
  const errors = diagnostics.filter(isError).map(({ code, file, message }) => [code, file, message].join());
  const isValid = errors.length === 0 && loaderDigest !== undefined;
  const entries = indexById(summary.entries);
  const troubles = summary.entries.flatMap((entry) => {
    const trouble = troubleOf(entry);
    return trouble ? { ...trouble, key: idKey(entry.id) } : [];
  });

  function ofResources(topic: Topic, isOver: (entry: Entry) => boolean): Condition {
    const own = troubles.filter((each) => each.topic === topic);
    return {
      wrong: new Map(own.map(({ key, causes }) => [key, digests(causes)])),
      isWell(key) {
        const entry = entries.get(key);
        return isCompared(summary) && (!entry || isOver(entry));
      },
    };
  }

  const isDone = ({ outlook }: Entry) => outlook === 'done';
  const isApproved = ({ phase, row }: Entry) =>
    phase !== 'held' && row?.value.approval !== undefined && summary.snapshot?.isCurrent(row.value) === true;
  return {
    source: ofWhole(unreachable && now - unreachable.since >= UNREADABLE_FOR ? [''] : [], !unreachable),
    errors: ofWhole(errors, isValid && isCompared(summary)),
    failed: ofResources('failed', isDone),
    held: ofResources('held', (entry) => isDone(entry) || isApproved(entry)),
    drift: ofResources('drift', (entry) => isDone(entry) && !hasDrifted(entry)),
  };
}

const hasDrifted = ({ phase, row }: Entry) =>
  phase === 'drifted' || (phase !== 'orphaned' && row?.value.drift !== undefined);

/** Its gravest trouble alone, so that one event makes one message. What only waits for another has none. */
function troubleOf(entry: Entry): { readonly topic: Topic; readonly causes: string[] } | undefined {
  const { id, phase, outlook, fingerprint = '', reason = '', row } = entry;
  const state = row?.value.state;
  if (phase === 'held') return { topic: 'held', causes: [fingerprint] };
  const isObserved = state?.is === 'blocked' && state.observed !== undefined;
  if (outlook === 'stuck' && !isObserved && phase !== 'paused' && phase !== 'drifted') {
    return { topic: 'failed', causes: [phase === 'ignored' ? '' : gistOf(reason, id)] };
  }
  if (!state || outlook === 'working' || !hasDrifted(entry)) return undefined;
  // By path, or a value that keeps moving would be told at every move.
  const fields =
    state.is === 'settled' ? state.unapplied : (state.is === 'blocked' ? state : workOf(state))?.fields;
  return { topic: 'drift', causes: fields?.length ? fields.map(({ path }) => path) : [''] };
}
