import { isoTime, LONGEST_INVOCATION, LONGEST_REQUEST, MINUTE } from '../time.ts';
import { ROLE_SPREADS_IN } from './retry.ts';
import type { ResourceRecord, State, Work, Write } from './state.ts';

// What a record means, for the engine and for people.

export type Phase =
  | 'synced'
  | 'pending'
  | 'applying'
  | 'waiting'
  | 'paused'
  | 'held'
  | 'blocked'
  | 'unknown'
  | 'drifted'
  | 'ignored'
  | 'failed'
  | 'orphaned';

export interface PublicState {
  readonly phase: Phase;
  /** `working` and `later` need no person. `stuck` does, and `waits` is stuck only because something else is. */
  readonly outlook: 'done' | 'working' | 'later' | 'stuck' | 'waits';
  readonly reason?: string;
  readonly fingerprint?: string;
}

/** How long something unreadable counts as work under way, before it counts as a failure. */
export const unreadableFor = ({ isDenied }: { readonly isDenied?: boolean }): number =>
  isDenied ? ROLE_SPREADS_IN : 2 * MINUTE;
const SLOW_AFTER = 5 * MINUTE;
const DELETE_MAY_ARRIVE_FOR = LONGEST_INVOCATION + LONGEST_REQUEST;

export const workOf = (state: State): Work | undefined => ('work' in state ? state.work : undefined);

/** Since when it has been kept from reading or writing by a missing role alone. */
export const deniedSince = (state: State): number | undefined =>
  state.is === 'blocked' || (state.is === 'unreadable' && state.isDenied) ? state.since : undefined;

/** An operation that has run this long is shown as such, and a forced resync gives up on it. */
export const isSlow = ({ sentAt }: Write, now: number): boolean => now - sentAt > SLOW_AFTER;

export function deletesOnTheWay(
  { unansweredDeletes = [] }: Pick<ResourceRecord, 'unansweredDeletes'>,
  now: number,
) {
  const recent = unansweredDeletes.filter((sentAt) => now < sentAt + DELETE_MAY_ARRIVE_FOR);
  return recent.length > 0 ? recent : undefined;
}

export const mayBeDeleted = (record: ResourceRecord, now: number): boolean =>
  (record.state.is === 'writing' && record.state.write.intent === 'remove') ||
  deletesOnTheWay(record, now) !== undefined;

/** Until a delete can no longer arrive, it would destroy whatever is made or adopted. */
const safeFrom = ({ unansweredDeletes = [] }: ResourceRecord, work: Work): number =>
  work.do === 'delete' || work.do === 'replace'
    ? 0
    : Math.max(0, ...unansweredDeletes.map((sentAt) => sentAt + DELETE_MAY_ARRIVE_FOR));

/** When a step next has something to do. Never, unless it is ready or writing. */
export function dueAt(record: ResourceRecord): number | undefined {
  const { state, failures } = record;
  if (state.is === 'writing') return state.checkAt;
  if (state.is !== 'ready') return undefined;
  return Math.max(state.notBefore ?? 0, failures?.last?.retryAt ?? 0, safeFrom(record, state.work));
}

/** Whether what depends on it may go ahead. A change to it that is stuck or put off stops only those that name it. */
export function isInPlace({ state, failures, unansweredDeletes }: ResourceRecord): boolean {
  if (unansweredDeletes?.length) return false;
  if (state.is === 'settled' || (state.is === 'blocked' && state.isInPlace)) return true;
  const work = workOf(state)?.do;
  const isActive = state.is === 'writing' || (state.is === 'ready' && !failures?.last?.isLasting);
  return work === 'restart' || (!isActive && (work === 'update' || work === 'confirm'));
}

/** Whether there is more to say of it than that it matches Git. A sync or a progress check can list just these. */
export const isMarked = ({ state, owned, drift, unansweredDeletes }: ResourceRecord): boolean =>
  state.is !== 'settled' ||
  state.unapplied.length > 0 ||
  !owned ||
  (drift ?? unansweredDeletes) !== undefined;

export function publicStateOf(record: ResourceRecord, now: number): PublicState {
  const { state, failures } = record;
  switch (state.is) {
    case 'unplanned':
      return { phase: 'pending', outlook: 'working' };
    case 'awaitingTurn':
      return { phase: 'pending', outlook: 'working', reason: state.work.reason };
    case 'ready': {
      if (failures?.last?.isLasting)
        return { phase: 'failed', outlook: 'stuck', reason: failures.last.message };
      const safe = safeFrom(record, state.work);
      const late = `A delete was sent and never answered. It may yet arrive, so this waits until ${isoTime(safe)}.`;
      return {
        phase: 'pending',
        outlook: 'working',
        reason: safe > now ? late : (failures?.last?.message ?? state.work.reason),
      };
    }
    case 'writing': {
      const slow = `Azure has been at it since ${isoTime(state.write.sentAt)}. To stop waiting, force a resync.`;
      return { phase: 'applying', outlook: 'working', reason: isSlow(state.write, now) ? slow : undefined };
    }
    case 'awaitingApproval':
      return { phase: 'held', outlook: 'stuck', reason: state.reason, fingerprint: state.fingerprint };
    case 'deferred':
      return state.by === 'pause'
        ? { phase: 'paused', outlook: 'stuck', reason: state.reason }
        : { phase: 'waiting', outlook: 'later', reason: state.reason };
    case 'blocked':
      return state.since !== undefined && now - state.since < ROLE_SPREADS_IN
        ? { phase: 'pending', outlook: 'working', reason: state.reason }
        : { phase: 'blocked', outlook: 'stuck', reason: state.reason };
    case 'unreadable': {
      const mayPass = state.since !== undefined && now - state.since < unreadableFor(state);
      return { phase: 'unknown', outlook: mayPass ? 'working' : 'stuck', reason: state.reason };
    }
    case 'orphaned':
      return { phase: 'orphaned', outlook: 'done', reason: state.reason };
    case 'settled': {
      const causes = new Set(state.unapplied.map(({ why }) => why));
      const unchanged = state.isPaused ? 'paused' : 'synced';
      const phase = causes.size === 0 ? unchanged : causes.has('ignored') ? 'ignored' : 'drifted';
      // Drift that Git asks us only to report leaves nothing unapplied.
      return {
        phase,
        outlook: causes.has('ignored') || causes.has('contested') ? 'stuck' : 'done',
        reason: state.reason,
      };
    }
  }
}
