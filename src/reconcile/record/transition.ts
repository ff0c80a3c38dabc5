import { mayPass } from '../../core/live-result.ts';
import { isUndecided, REAPPEARED, restartsSomething, type Difference } from '../../core/plan/change.ts';
import { describeApproval } from '../../planning/approval-rules.ts';
import { isMissing } from '../../planning/needs.ts';
import { lacksOnlyRights } from '../../planning/preflight/rights.ts';
import type { Target } from '../../planning/read-live.ts';
import { describeUnapplied, sentences } from '../../report/describe.ts';
import { describeWindow } from '../controls/windows.ts';
import { SECOND } from '../time.ts';
import { approvalOf } from './approval.ts';
import { driftAfter } from './drift.ts';
import { effectsOf, NO_EFFECTS, together, type Effects } from './effects.ts';
import type { Event, PlannedEvent } from './events.ts';
import { forgetCured, learnFrom, recentDeletions, withCorrections } from './loop-guard.ts';
import { afterAnswer, afterShowing, attributed, offersIn } from './offers.ts';
import { additionsIn, afterAttempt, afterMatch, afterPlan, afterSecretWent, afterWrite } from './owned.ts';
import { deletesOnTheWay, deniedSince, isSlow, workOf } from './phase.ts';
import { describeHidden, explainedBy, quirksIn } from './quirks.ts';
import { withFailure, withoutWait } from './retry.ts';
import type { ResourceRecord, State, Work, Write, Writing } from './state.ts';
import { covers, goesOn, partnersOf, shown, writeFor } from './work.ts';

/** When to come and look if the sender is never heard of again. */
export const FIRST_CHECK = 10 * SECOND;
const LONGEST_POLL_DELAY = 30 * SECOND;
/** Gives a read that lagged behind the write time to catch up, before a value is sent once more. */
const BEFORE_SENDING_AGAIN = 2 * SECOND;
const UNPLANNED: State = { is: 'unplanned' };
const CONFIRM: Work = { do: 'confirm', fields: [] };
const RESTART: Work = { do: 'restart', fields: [], reason: 'It takes effect when its parent restarts.' };

export interface Outcome {
  /** Absent if nothing is left to remember. */
  readonly record: ResourceRecord | undefined;
  readonly effects: Effects;
}

export function newRecord({ id, kind, type, apiVersion }: Target): ResourceRecord {
  return { id, type: { kind, type, apiVersion }, manifestDigest: '', state: UNPLANNED };
}

/** The only code that changes a record. An event that does not apply to its state changes nothing. */
export function transition(record: ResourceRecord, event: Event, now: number): Outcome {
  const next = after(record, event, now);
  return { record: next, effects: effectsOf(record, event, next) };
}

export function transitions(record: ResourceRecord, events: readonly Event[], now: number): Outcome {
  return events.reduce<Outcome>(
    (sofar, event) => {
      const next = sofar.record && transition(sofar.record, event, now);
      return next ? { record: next.record, effects: together(sofar.effects, next.effects) } : sofar;
    },
    { record, effects: NO_EFFECTS },
  );
}

function after(record: ResourceRecord, event: Event, now: number): ResourceRecord | undefined {
  const { state, owned, failures } = record;
  if (event.type === 'createdWithParent')
    return owned?.applied && !owned.wasAbsent
      ? record
      : { ...record, owned: { applied: event.applied, origin: 'creating', wasAccepted: event.wasAccepted } };
  if (event.type === 'writtenAlong') {
    const { write, isDone } = event;
    return { ...record, owned: isDone ? afterWrite(owned, write) : afterAttempt(owned, write) };
  }
  if (event.type === 'deletedWithParent')
    return { ...record, owned: undefined, state: state.is === 'settled' ? UNPLANNED : state };
  if (event.type === 'answeredLate') return answeredLate(record, event.write, now);
  if (event.type === 'declined' || event.type === 'reopened') return afterAnswer(record, event);
  if (event.type === 'showing') return afterShowing(record, event.digests);
  if (state.is === 'writing') return whileWriting(record, state, event, now);

  switch (event.type) {
    case 'planned':
      return planned(event.isSecretGone ? { ...record, owned: afterSecretWent(owned) } : record, event, now);
    case 'gone':
      return gone(record, now);
    case 'turnCame':
      return state.is === 'awaitingTurn' ? { ...record, state: { is: 'ready', work: state.work } } : record;
    case 'outgrown':
      return { ...record, state: UNPLANNED };
    case 'intentStored':
      if (state.is !== 'ready') return record;
      return {
        ...record,
        state: { is: 'writing', work: state.work, write: event.write, checkAt: now + FIRST_CHECK, late: [] },
      };
    case 'failed':
      return state.is === 'ready' ? { ...record, failures: withFailure(record, event.cause, now) } : record;
    case 'compared': {
      if (state.is !== 'ready') return record;
      const { write, change } = event;
      const explained = explainedBy(write, change);
      const rest = <T extends Difference>(all: readonly T[]) =>
        all.filter((each) => !explained.includes(each));
      const unexplained = { ...change, fields: rest(change.fields), unapplied: rest(change.unapplied) };
      const loopGuard = learnFrom(record.loopGuard, write, unexplained, now);
      const quirks = quirksIn([...(change.accepted ?? []), ...explained]);
      const notBefore = change.action === 'none' ? undefined : now + BEFORE_SENDING_AGAIN;
      return { ...record, loopGuard, quirks, state: { ...state, notBefore } };
    }
    case 'published':
      return { ...record, owned: { ...owned, connection: event.connection } };
    case 'retry':
      return { ...record, failures: withoutWait(failures) };
    case 'forced':
      return {
        ...record,
        failures: undefined,
        loopGuard: undefined,
        overrides: record.overrides && { ...record.overrides, askedAt: 0 },
      };
    case 'changedInAzure':
      return attributed(record, event.by, event.at ?? now);
    default:
      return record;
  }
}

function whileWriting(record: ResourceRecord, state: Writing, event: Event, now: number): ResourceRecord {
  const { owned, failures } = record;
  const { write } = 'write' in event ? event : state;
  const work = event.type === 'readBack' ? restOf(state.work, write) : state.work;
  const close = (changes: Partial<ResourceRecord>): ResourceRecord => {
    const [next, ...late] = state.late;
    const idle: State = work ? { is: 'ready', work } : UNPLANNED;
    const isUnanswered = write.intent === 'remove' && !write.wasAccepted && event.type !== 'failed';
    return {
      ...record,
      ...(isUnanswered && { unansweredDeletes: [...(record.unansweredDeletes ?? []), write.sentAt] }),
      state: next ? { is: 'writing', write: next, checkAt: now, late } : idle,
      ...changes,
    };
  };

  switch (event.type) {
    case 'polled': {
      // Often while an operation is young, and never sooner than Azure asks.
      const paced = Math.min(Math.max((now - write.since) / 10, SECOND), LONGEST_POLL_DELAY);
      const checkAt = now + Math.round(Math.max(paced, (event.retryAfterSeconds ?? 0) * SECOND));
      return { ...record, state: { ...state, write, checkAt } };
    }
    case 'failed':
      return close({ failures: withFailure(record, event.cause, now) });
    case 'gaveUp':
      return close({
        owned: afterAttempt(owned, write, event.resourceType),
        failures: withFailure(record, event.cause, now),
      });
    case 'forced':
      if (!isSlow(write, now)) return record;
      return close({
        owned: afterAttempt(owned, write, event.resourceType),
        failures: undefined,
        loopGuard: undefined,
      });
    case 'readBack':
      return close({
        owned: event.isGone
          ? { connection: owned?.connection }
          : write.step?.isInterim || event.isUnseen
            ? afterAttempt(owned, write, event.resourceType)
            : afterWrite(owned, write),
        approval: work && !work.isUnderWay ? undefined : record.approval,
        failures: event.failure ? withFailure(record, event.failure, now) : withoutWait(failures),
        changedBy: undefined,
        changedAt: undefined,
        ...(owned?.origin === 'undeclared' &&
          write.intent === 'remove' && { loopGuard: withCorrections(record.loopGuard, [REAPPEARED], now) }),
      });
    default:
      return record;
  }
}

/** What is left of the work once a write has gone through. A replacement goes on to create, and deletes no more. */
function restOf(work: Work | undefined, { intent, step }: Write): Work | undefined {
  if (work?.do === 'replace' && intent === 'remove') return { do: 'create', fields: [], isUnderWay: true };
  return work && { ...work, isUnderWay: (step && !step.isLast) || undefined };
}

/** ARM cannot fence a sender that stalled, so what it did is recorded, and then repaired like any change. */
function answeredLate(record: ResourceRecord, write: Write, now: number): ResourceRecord {
  const { state } = record;
  if (write.intent === 'remove') {
    // Following it would pass its result off as intended. A sync holds what has vanished for approval.
    const unansweredDeletes = record.unansweredDeletes?.filter((sentAt) => sentAt !== write.sentAt);
    return { ...record, unansweredDeletes, state: state.is === 'writing' ? state : UNPLANNED };
  }
  return {
    ...record,
    state:
      state.is === 'writing'
        ? { ...state, late: [...state.late, write] }
        : { is: 'writing', write, checkAt: now, late: [] },
  };
}

/** The row stays while a delete may yet arrive, or while its deletes are counted, in case the resource comes back. */
function gone(record: ResourceRecord, now: number): ResourceRecord | undefined {
  const unansweredDeletes = deletesOnTheWay(record, now);
  const loopGuard = recentDeletions(record.loopGuard, now);
  if (!unansweredDeletes && !loopGuard) return undefined;
  const state: State = { is: 'settled', unapplied: [] };
  return { ...newRecord({ id: record.id, ...record.type }), state, unansweredDeletes, loopGuard };
}

function planned(before: ResourceRecord, event: PlannedEvent, now: number): ResourceRecord | undefined {
  const { manifestDigest, commit } = event;
  const { change, resource, live, approvalNeeded, isRemoved } = event.planned;
  const isSameManifest = before.manifestDigest === manifestDigest;
  const earlier = isSameManifest ? workOf(before.state) : undefined;
  if (event.by === 'step' && !(earlier && covers(earlier, event.planned)))
    return { ...before, state: UNPLANNED };

  const kept = isUndecided(change) ? before : undefined;
  const restartDue =
    before.owned?.restartDue === true && (event.awaitsRestart === true || live.status === 'unknown');
  const write = writeFor(event.planned);
  const approval = approvalOf(before, event, earlier) ?? kept?.approval;
  const isApproved =
    approval !== undefined && (approval.despiteCreates === true || !approvalNeeded?.despiteCreates);
  const needed = isApproved ? undefined : approvalNeeded;
  const additions = additionsIn(before, event.planned);
  const record: ResourceRecord = {
    ...before,
    ...newRecord(resource),
    address: change.address,
    manifestDigest,
    owned: { ...afterPlan(before.owned, event.planned), restartDue: restartDue || undefined },
    approval,
    heldInBatch: needed?.batch ? { ...needed.batch, commit } : kept?.heldInBatch,
    firstSetUp: restartDue && isSameManifest ? before.firstSetUp : event.planned.firstSetUp,
    overrides: event.planned.overrides,
    failures: isSameManifest ? before.failures : undefined,
    unansweredDeletes: deletesOnTheWay(before, now),
    ...additions,
    drift: change.action === 'unknown' ? before.drift : driftAfter(before, change, additions, now),
    ...offersIn({ ...before, ...additions }, event.planned, now),
    isStopped: live.status === 'unknown' ? before.isStopped : event.isStopped || undefined,
  };
  const enter = (state: State, owned = record.owned): ResourceRecord => ({ ...record, state, owned });

  const reason = change.reason ?? '';
  if (change.action === 'orphan') {
    const { isForgotten } = event.planned;
    // Not before what it needs has been recorded as orphaned too, or that would be deleted.
    if (isForgotten && isSameManifest && before.state.is === 'orphaned') return gone(before, now);
    return enter({ is: 'orphaned', reason, isForgotten: isForgotten || undefined });
  }
  // A step may have met the same refusal first.
  const firstDenied = record.failures?.classes.denied?.since;
  if (change.action === 'blocked')
    return enter({
      is: 'blocked',
      reason,
      fields: shown(change.fields),
      isInPlace: !isMissing(event.planned),
      since: lacksOnlyRights(event.planned) ? (deniedSince(before.state) ?? firstDenied ?? now) : undefined,
    });
  if (change.action === 'unknown') {
    if (!mayPass(live)) return enter({ is: 'unreadable', reason });
    const first = live.isDenied ? firstDenied : undefined;
    const { since = first ?? now, isDenied = live.isDenied } =
      before.state.is === 'unreadable' ? before.state : {};
    return enter({ is: 'unreadable', reason, since, isDenied });
  }
  if (event.isObserveMode && write) {
    const isNotMade = `TRUEUP_MODE is observe, so this ${write.do} is not made.`;
    const observed = { do: write.do, reason: write.reason, takes: write.takes };
    return enter({ is: 'blocked', reason: isNotMade, fields: write.fields, observed });
  }
  if (needed && !event.isObserveMode) {
    const hold = { fingerprint: needed.fingerprint, reason: describeApproval(needed) };
    return enter({ is: 'awaitingApproval', work: write ?? CONFIRM, ...hold });
  }
  if (write) {
    const isUnderWay = goesOn(earlier, event.planned) || undefined;
    const work = event.by === 'step' && earlier?.do === write.do ? earlier : { ...write, isUnderWay };
    return enter(queued(approval?.despiteCreates ? { ...work, awaitsCreates: false } : work, before, event));
  }

  const matched = afterMatch(before.owned, event.planned);
  if (restartDue) return enter(queued(RESTART, before, event), { ...matched, restartDue });
  if (isRemoved) return gone(before, now);
  // Azure shows a value as soon as it accepts it, so a match counts only once the operation has ended.
  const isUnconfirmed = event.isBusy === true && !(isSameManifest && before.state.is === 'settled');
  if (isUnconfirmed || record.unansweredDeletes) return enter({ is: 'ready', work: CONFIRM });
  if (event.lostPassword !== undefined)
    return enter({ is: 'blocked', reason: event.lostPassword, fields: [], isInPlace: true }, matched);
  // A pause does not let a secret go stale, but publishes none anew.
  const isNewSecret = before.owned?.applied?.connectionSecret !== resource.connectionSecret;
  if (event.isUnpublished && isNewSecret && event.pause !== undefined)
    return enter(queued(CONFIRM, before, event));
  if (event.isUnpublished) return enter({ is: 'ready', work: CONFIRM }, matched);
  return settled({ ...record, owned: matched }, event, now);
}

/** Work that may be done: when its pause ends, its window opens or its turn comes, or else now. */
function queued(work: Work, before: ResourceRecord, event: PlannedEvent): State {
  const { state, manifestDigest, firstSetUp } = before;
  const { pause, nextWindow } = event;
  const { change, isRemoved } = event.planned;
  const isRestart = work.do === 'restart';
  if (pause !== undefined) return { is: 'deferred', work, by: 'pause', reason: pause };
  if (nextWindow !== undefined && !work.isUnderWay && (isRestart ? !firstSetUp : restartsSomething(change)))
    return { is: 'deferred', work, by: 'window', reason: describeWindow(nextWindow) };
  const goesLast = isRestart || isRemoved === true;
  if (state.is === 'ready' && manifestDigest === event.manifestDigest) {
    // Its turn has come already, unless there is someone new to wait for.
    const known = new Set(partnersOf(state.work));
    const isCleared =
      work === state.work || partnersOf(work).every((id) => known.has(id) && !work.after?.includes(id));
    if (goesLast ? state.work.do === work.do : isCleared) return { ...state, work };
  }
  return { is: goesLast || partnersOf(work).length > 0 ? 'awaitingTurn' : 'ready', work };
}

function settled(record: ResourceRecord, { planned, pause }: PlannedEvent, now: number): ResourceRecord {
  const unapplied = [...planned.change.unapplied, ...(record.additions ?? [])];
  const changedBy = unapplied.length > 0 ? record.changedBy : undefined;
  const culprit = changedBy === undefined ? [] : [`last changed by ${changedBy}`];
  const reason =
    sentences([...unapplied.map(describeUnapplied), ...culprit]) ??
    pause ??
    sentences([...planned.change.notes, ...describeHidden(planned)]);
  return {
    ...record,
    state: { is: 'settled', unapplied, reason, isPaused: pause === undefined ? undefined : true },
    approval: undefined,
    failures: undefined,
    loopGuard: forgetCured(record.loopGuard, unapplied, now),
    quirks: quirksIn(planned.change.accepted),
    changedBy,
    changedAt: changedBy === undefined ? undefined : record.changedAt,
  };
}
