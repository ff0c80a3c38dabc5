import { ancestorsOf, idKey } from '../../core/id.ts';
import { asObject, asText, type JsonObject } from '../../core/json/value.ts';
import { bodyOf } from '../../core/live-result.ts';
import type { LiveResults } from '../../planning/read-live.ts';
import type { Ports } from '../context.ts';
import { isoTime, SECOND } from '../time.ts';
import { keyOf } from '../../planning/digest.ts';
import { recordEvent } from '../status/history.ts';
import { answersTo } from './names.ts';
import type { Pause } from '../store/rows.ts';
import { modify } from '../store/tables.ts';

const ALL = 'all';
const PAUSE_TAG = 'trueup-pause';
const EXPIRY = /\buntil (\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d))/i;
/** The longest that a queue holds a message back, less a margin. */
const LONGEST_DELAY_SECONDS = 6 * 24 * 3600;

export interface PauseRequest {
  /** All, unless given. */
  readonly resources?: readonly string[];
  readonly reason: string;
  readonly until?: number | null;
  readonly by?: string;
}

export async function readPauses({ state, now }: Ports): Promise<Pause[]> {
  return (await state.pauses.list())
    .map(({ value }) => value)
    .filter(({ until = Infinity }) => until > now());
}

/** Tells why a resource is paused, if it or anything that contains it is, by request or by a tag. */
export async function pauseFinder(ports: Ports) {
  const byId = new Map((await readPauses(ports)).map((pause) => [idKey(pause.id ?? ''), pause]));
  return (live: LiveResults, id: string): string | undefined => {
    const pause = [id, ...ancestorsOf(id), '']
      .map((each) => byId.get(idKey(each)) ?? pauseByTag(bodyOf(live.get(idKey(each))), ports.now()))
      .find(Boolean);
    return pause && describePause(pause);
  };
}

const describePause = ({ until, reason }: Pause): string =>
  `It is paused${until === undefined ? '' : ` until ${isoTime(until)}`}: ${reason}`;

/** The tag's value is the reason, and may say `until 2027-01-31T18:00Z`. */
function pauseByTag(live: JsonObject | undefined, now: number): Pause | undefined {
  const [, value] =
    Object.entries(asObject(live?.tags)).find(([name]) => name.toLowerCase() === PAUSE_TAG) ?? [];
  if (value === undefined || Date.parse(EXPIRY.exec(asText(value))?.[1] ?? '') <= now) return undefined;
  return { reason: `the tag ${PAUSE_TAG} says "${asText(value)}"` };
}

export const isByTag = (description: string): boolean => description.includes(`: the tag ${PAUSE_TAG} says`);

/** Stops writes from the next step on. It needs storage alone, so it works while Git or its host is down. */
export async function pause(ports: Ports, { resources, reason, until, by }: PauseRequest) {
  const { state, queue, now } = ports;
  const targets = await targetsOf(ports, resources);
  if ('error' in targets) return targets;
  for (const { id, kind } of targets) {
    await modify(state.pauses, id === undefined ? ALL : keyOf(id), () => ({
      id,
      reason,
      until: until ?? undefined,
    }));
    await recordEvent(ports, { event: 'pause', id, kind, by, detail: reason });
  }
  await queue.send({ type: 'sync', cause: 'resync' });
  const seconds = Math.ceil(((until ?? Infinity) - now()) / SECOND) + 1;
  if (seconds <= LONGEST_DELAY_SECONDS) await queue.send({ type: 'sync', cause: 'resync' }, seconds);
  return { paused: targets.map(({ id = ALL }) => id) };
}

/** Without names it lifts every pause, also those of single resources. */
export async function resume(ports: Ports, { resources, by }: Omit<PauseRequest, 'reason'>) {
  const { state, queue } = ports;
  const targets = await targetsOf(ports, resources);
  if ('error' in targets) return targets;
  const keys = new Set(targets.map(({ id }) => id && keyOf(id)));
  const rows = await state.pauses.list();
  for (const row of rows.filter(({ key }) => !resources || keys.has(key))) await state.pauses.remove(row);
  for (const target of targets) await recordEvent(ports, { ...target, event: 'resume', by });
  await queue.send({ type: 'sync', cause: 'resync' });
  return {
    resumed: targets.map(({ id = ALL }) => id),
    stillPaused: (await readPauses(ports)).map(({ id = ALL }) => id),
  };
}

async function targetsOf(
  { state }: Ports,
  names: readonly string[] | undefined,
): Promise<{ id?: string; kind?: string }[] | { error: string }> {
  if (!names) return [{}];
  const known = (await state.resources.list()).map(({ value: { id, address, type } }) => ({
    id,
    address,
    kind: type.kind,
  }));
  const unknown = names.filter((name) => !known.some((resource) => answersTo(resource, name)));
  if (unknown.length > 0)
    return {
      error: `No resource is called ${unknown.join(', ')}. Give an id, or Kind/name as the status shows it.`,
    };
  return known
    .filter((resource) => names.some((name) => answersTo(resource, name)))
    .map(({ id, kind }) => ({ id, kind }));
}
