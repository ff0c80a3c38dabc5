import type { ReadFailure } from '../../core/live-result.ts';
import { HOUR, MINUTE, SECOND, type Context } from '../context.ts';
import type { Failure, FailureClass } from '../ports/arm.ts';
import type { ResourceRecord } from '../store/rows.ts';

interface Patience {
  /** How long it stays pending. After that it is reported as failed, and still tried again. */
  readonly endures: number;
  readonly firstDelay: number;
  readonly longestDelay: number;
}

const PATIENCE: Readonly<Record<FailureClass, Patience>> = {
  // A cluster upgrade that someone else started can take hours.
  busy: { endures: 3 * HOUR, firstDelay: SECOND, longestDelay: MINUTE },
  throttled: { endures: HOUR, firstDelay: 2 * SECOND, longestDelay: 5 * MINUTE },
  transient: { endures: 3 * MINUTE, firstDelay: SECOND, longestDelay: 30 * MINUTE },
  'in-use': { endures: MINUTE, firstDelay: SECOND, longestDelay: 30 * MINUTE },
  // A parent that was made a moment ago may not be visible everywhere yet.
  absent: { endures: 10 * SECOND, firstDelay: 2 * SECOND, longestDelay: 24 * HOUR },
  // Rights and quotas get fixed outside Git, so even a refusal is looked at again, rarely.
  final: { endures: 0, firstDelay: HOUR, longestDelay: 24 * HOUR },
};

export const failureOf = ({ reason, transient, retryAfterSeconds }: ReadFailure): Failure => ({
  class: retryAfterSeconds !== undefined ? 'throttled' : transient ? 'transient' : 'final',
  message: reason,
  retryAfterSeconds,
});

/** The record after a failed attempt: when to try again, and whether it still counts as under way. */
export function setBack({ now, random }: Context, record: ResourceRecord, failure: Failure): ResourceRecord {
  const { endures, firstDelay, longestDelay } = PATIENCE[failure.class];
  const { attempts = 0, since = now() } = record.setback?.class === failure.class ? record.setback : {};
  const backOff = Math.min(firstDelay * 2 ** attempts, longestDelay) * (1 + random() / 4);
  const asked = (failure.retryAfterSeconds ?? 0) * SECOND;
  // A throttled step that is told when to return would only leave the limit unused by waiting longer.
  const isTurn = failure.class === 'throttled' && asked > 0;
  const delay = isTurn ? asked * (1 + random() / 4) : Math.max(backOff, asked);
  return {
    ...record,
    phase: now() - since >= endures ? 'failed' : 'pending',
    reason: failure.message,
    setback: { class: failure.class, attempts: attempts + 1, since },
    dueAt: now() + Math.round(delay),
  };
}
