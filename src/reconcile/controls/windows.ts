import { Cron } from 'croner';
import { ancestorsOf, idKey } from '../../core/id.ts';
import { asObject, asText, type JsonObject } from '../../core/json/value.ts';
import type { Policy, Window } from '../../core/policy.ts';
import { bodyOf, type LiveResult } from '../../core/live-result.ts';
import { MINUTE, type Context } from '../context.ts';
import type { Pause } from '../store/rows.ts';

export const PAUSE_TAG = 'trueup-pause';

const EXPIRY = /\buntil (\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d))/i;

/** What keeps a write from being made now, although nothing is wrong with it. */
export interface Restraints {
  /** Why a resource is paused, if it or anything that contains it is. */
  readonly pauseOf: (id: string) => string | undefined;
  /** When restarts are next allowed. Absent while they are. */
  readonly nextWindow: number | undefined;
}

export function restraintsOf(
  { now }: Context,
  { windows }: Policy,
  pauses: readonly Pause[],
  readings: ReadonlyMap<string, LiveResult>,
): Restraints {
  const byId = new Map(pauses.map((pause) => [idKey(pause.id ?? ''), pause]));
  return {
    nextWindow: windows && nextOpening(windows, now()),
    pauseOf(id) {
      const keys = [id, ...ancestorsOf(id), ''].map(idKey);
      const pause = keys
        .map((key) => byId.get(key) ?? pauseByTag(bodyOf(readings.get(key)), now()))
        .find(Boolean);
      const until = pause?.until === undefined ? '' : ` until ${new Date(pause.until).toISOString()}`;
      return pause && `It is paused${until}: ${pause.reason}`;
    },
  };
}

/** The tag's value is the reason, and may say `until 2027-01-31T18:00Z`. */
function pauseByTag(live: JsonObject | undefined, now: number): Pause | undefined {
  const [, value] =
    Object.entries(asObject(live?.tags)).find(([name]) => name.toLowerCase() === PAUSE_TAG) ?? [];
  if (value === undefined || Date.parse(EXPIRY.exec(asText(value))?.[1] ?? '') <= now) return undefined;
  return { reason: `the tag ${PAUSE_TAG} says "${asText(value)}"` };
}

function nextOpening(windows: readonly Window[], now: number): number | undefined {
  // The first opening whose window has not closed yet. If that lies in the past, the window is open.
  const openings = windows.map(
    ({ cron, minutes, timeZone }) =>
      new Cron(cron, { timezone: timeZone }).nextRun(new Date(now - minutes * MINUTE))?.getTime() ?? Infinity,
  );
  const first = Math.min(...openings);
  return first <= now || first === Infinity ? undefined : first;
}
