import { kindOf } from '../../planning/catalog.ts';
import { topLevelOf } from '../../core/id.ts';
import type { Resource } from '../../core/resource.ts';
import { lockedIdsIn } from '../../core/schema/walk.ts';
import { SECOND, type Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import type { Lane, Lease } from '../store/rows.ts';

/** Long enough to read and plan. From then on the holder's open write keeps the lane, however long it takes. */
export const LEASE = 30 * SECOND;

const SECONDS_PER_PLACE = 10;
const LONGEST_WAIT_SECONDS = 300;

/** What Azure serialises around a resource, in the one order in which everybody takes them. */
export function lanesOf(...versions: readonly (Resource | undefined)[]): string[] {
  const ids = versions.flatMap((resource) =>
    resource ? [resource.id, ...lockedIdsIn(kindOf(resource).shape, resource.body)] : [],
  );
  return [...new Set(ids.map((id) => keyOf(topLevelOf(id))))].sort();
}

/** Takes all the lanes or none. A step that gets none is woken when its turn comes. */
export async function takeLanes(
  context: Context,
  key: string,
  lanes: readonly string[],
): Promise<Lease | undefined> {
  const token = context.random().toString(36).slice(2);
  for (const [taken, lane] of lanes.entries()) {
    const place = await takeOrQueue(context, lane, key, token);
    if (place === undefined) continue;
    await releaseLanes(context, { token, lanes: lanes.slice(0, taken) });
    // In case the holder dies, and so wakes nobody.
    await context.queue.send(
      { type: 'step', key },
      Math.min(place * SECONDS_PER_PLACE, LONGEST_WAIT_SECONDS),
    );
    return undefined;
  }
  return { token, lanes };
}

/** Returns the place in the line, from 1, if the lane is taken. */
async function takeOrQueue(
  context: Context,
  lane: string,
  key: string,
  token: string,
): Promise<number | undefined> {
  const { lanes } = context.state;
  for (;;) {
    const row = await lanes.get(lane);
    const { holder, waiting = [] } = row?.value ?? {};
    const put = (value: Lane) => lanes.put({ key: lane, value, etag: row?.etag });
    if (!(await isHeld(context, holder))) {
      const until = context.now() + LEASE;
      if (await put({ holder: { key, token, until }, waiting: waiting.filter((other) => other !== key) }))
        return undefined;
    } else if (waiting.includes(key)) {
      return waiting.indexOf(key) + 1;
    } else if (await put({ holder, waiting: [...waiting, key] })) {
      return waiting.length + 1;
    }
  }
}

async function isHeld({ state, now }: Context, holder: Lane['holder']): Promise<boolean> {
  if (!holder) return false;
  return (
    holder.until > now() || (await state.resources.get(holder.key))?.value.write?.lease.token === holder.token
  );
}

export async function releaseLanes(context: Context, { token, lanes }: Lease): Promise<void> {
  await Promise.all(lanes.map((lane) => release(context, lane, token)));
}

async function release({ state, queue }: Context, lane: string, token: string): Promise<void> {
  for (;;) {
    const row = await state.lanes.get(lane);
    const { holder, waiting = [] } = row?.value ?? {};
    if (!row || holder?.token !== token) return;
    // A repeated message can line up behind its own resource. It has its own wake-up, and must not use this one.
    const [next, ...rest] = waiting.filter((key) => key !== holder.key);
    const released =
      rest.length > 0
        ? await state.lanes.put({ ...row, value: { waiting: rest } })
        : await state.lanes.remove(row);
    if (!released) continue;
    if (next !== undefined) await queue.send({ type: 'step', key: next });
    return;
  }
}
