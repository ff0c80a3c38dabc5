import { SECOND, type Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { recordEvent } from '../status/history.ts';
import { answersTo } from './names.ts';
import type { Pause } from '../store/rows.ts';
import { modify } from '../store/tables.ts';

const ALL = 'all';
/** The longest that a queue holds a message back, less a margin. */
const LONGEST_DELAY_SECONDS = 6 * 24 * 3600;

export interface PauseRequest {
  /** All, unless given. */
  readonly resources?: readonly string[];
  readonly reason: string;
  readonly until?: number | null;
  readonly by?: string;
}

export async function readPauses({ state, now }: Context): Promise<Pause[]> {
  return (await state.pauses.list())
    .map(({ value }) => value)
    .filter(({ until = Infinity }) => until > now());
}

/** Stops writes from the next step on. It needs storage alone, so it works while Git or its host is down. */
export async function pause(context: Context, { resources, reason, until, by }: PauseRequest) {
  const { state, queue, now } = context;
  const targets = await targetsOf(context, resources);
  if ('error' in targets) return targets;
  for (const { id, kind } of targets) {
    await modify(state.pauses, id === undefined ? ALL : keyOf(id), () => ({
      id,
      reason,
      until: until ?? undefined,
    }));
    await recordEvent(context, { event: 'pause', id, kind, by, detail: reason });
  }
  await queue.send({ type: 'sync', cause: 'follow-up' });
  const seconds = Math.ceil(((until ?? Infinity) - now()) / SECOND) + 1;
  if (seconds <= LONGEST_DELAY_SECONDS) await queue.send({ type: 'sync', cause: 'follow-up' }, seconds);
  return { paused: targets.map(({ id = ALL }) => id) };
}

/** Without names it lifts every pause, also those of single resources. */
export async function resume(context: Context, { resources, by }: Omit<PauseRequest, 'reason'>) {
  const { state, queue } = context;
  const targets = await targetsOf(context, resources);
  if ('error' in targets) return targets;
  const keys = new Set(targets.map(({ id }) => id && keyOf(id)));
  const rows = await state.pauses.list();
  for (const row of rows.filter(({ key }) => !resources || keys.has(key))) await state.pauses.remove(row);
  for (const target of targets) await recordEvent(context, { ...target, event: 'resume', by });
  await queue.send({ type: 'sync', cause: 'follow-up' });
  return {
    resumed: targets.map(({ id = ALL }) => id),
    stillPaused: (await readPauses(context)).map(({ id = ALL }) => id),
  };
}

async function targetsOf(
  { state }: Context,
  names: readonly string[] | undefined,
): Promise<{ id?: string; kind?: string }[] | { error: string }> {
  if (!names) return [{}];
  const known = (await state.resources.list()).map(({ value: { id, kind } }) => ({ id, kind }));
  const unknown = names.filter((name) => !known.some((resource) => answersTo(resource, name)));
  if (unknown.length > 0)
    return {
      error: `No resource is called ${unknown.join(', ')}. Give an id, or Kind/name as the status shows it.`,
    };
  return known.filter((resource) => names.some((name) => answersTo(resource, name)));
}
