import { topLevelOf } from '../../core/id.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Resource } from '../../core/resource.ts';
import { lockedIdsIn } from '../../core/schema/walk.ts';
import { keyOf } from '../../planning/digest.ts';
import type { Ports } from '../context.ts';
import type { Stored } from '../ports/store.ts';
import type { HeldLocks, ResourceRecord } from '../record/state.ts';
import type { WriteLock } from '../store/rows.ts';
import { modify } from '../store/tables.ts';
import { SECOND } from '../time.ts';

/** Long enough to read and plan. From then on the holder's open write keeps the lock, however long it takes. */
export const LOCK_LASTS = 30 * SECOND;

type Holder = NonNullable<WriteLock['holder']>;

const SECONDS_PER_PLACE = 10;
const LONGEST_WAIT_SECONDS = 300;

/** What Azure serialises around a resource, in the one order in which everybody takes them. */
export function writeLocksOf(
  catalog: Catalog,
  versions: readonly (Resource | undefined)[],
  occupied: readonly string[] = [],
): string[] {
  const ids = versions.flatMap((resource) => {
    const shape = resource && catalog.find(resource.kind)?.shape;
    return resource && shape ? [resource.id, ...lockedIdsIn(shape, resource.body)] : [];
  });
  return [...new Set([...ids, ...occupied].map((id) => keyOf(topLevelOf(id))))].sort();
}

/** Takes all the locks or none. A step that gets none is woken when its turn comes. */
export async function takeWriteLocks(
  ports: Ports<'random'>,
  { key, value: { unlockedUntil = 0 } }: Stored<ResourceRecord>,
  keys: readonly string[],
): Promise<HeldLocks | undefined> {
  // The last worker's clock may be ahead, and this lock must not pass for one that it has freed.
  const until = Math.max(ports.now() + LOCK_LASTS, unlockedUntil + 1);
  const lock = { token: ports.random().toString(36).slice(2), keys, until };
  for (const [taken, each] of keys.entries()) {
    const place = await takeOrQueue(ports, each, { key, token: lock.token, until });
    if (place === undefined) continue;
    await releaseWriteLocks(ports, { ...lock, keys: keys.slice(0, taken) });
    // In case the holder dies, and so wakes nobody.
    await ports.queue.send({ type: 'step', key }, Math.min(place * SECONDS_PER_PLACE, LONGEST_WAIT_SECONDS));
    return undefined;
  }
  return lock;
}

/** Returns the place in the line, from 1, if the lock is taken. */
async function takeOrQueue(ports: Ports, lock: string, taker: Holder) {
  const { writeLocks } = ports.state;
  for (;;) {
    const row = await writeLocks.get(lock);
    const { holder, waiting = [] } = row?.value ?? {};
    const put = (value: WriteLock) => writeLocks.put({ key: lock, value, etag: row?.etag });
    if (!(await isHeld(ports, holder))) {
      // The first in the line has been woken.
      const rest = othersIn(row?.value).slice(1);
      if (await put({ holder: taker, waiting: rest.filter((key) => key !== taker.key) })) return undefined;
    } else if (waiting.includes(taker.key)) {
      return waiting.indexOf(taker.key) + 1;
    } else {
      // And then it looks again, as the holder may have ended just before.
      await put({ holder, waiting: [...waiting, taker.key] });
    }
  }
}

/** A repeated message can line up behind its own resource. It has its own wake-up, and must not use another's. */
const othersIn = ({ holder, waiting }: WriteLock = { waiting: [] }) =>
  waiting.filter((key) => key !== holder?.key);

/** The holder's record tells when it has ended, which saves a write for each lock. */
async function isHeld({ state, now }: Ports, holder: Holder | undefined): Promise<boolean> {
  const record = holder && (await state.resources.get(holder.key))?.value;
  if (!record) return false;
  return isWritingUnder(record, holder) || holder.until > Math.max(now(), record.unlockedUntil ?? 0);
}

export const isWritingUnder = ({ state }: ResourceRecord, { token }: Pick<HeldLocks, 'token'>): boolean =>
  state.is === 'writing' && state.write.lock.token === token;

/** The record that, once it is stored, frees these locks unless its write still needs them. */
export const withoutLocks = (record: ResourceRecord, { until = 0 }: HeldLocks): ResourceRecord => ({
  ...record,
  unlockedUntil: Math.max(until, record.unlockedUntil ?? 0),
});

/** For a holder that has stored no record. */
export async function releaseWriteLocks(ports: Ports, lock: HeldLocks): Promise<void> {
  const ended = (row: WriteLock | undefined) =>
    row?.holder?.token === lock.token ? { ...row, holder: { ...row.holder, until: 0 } } : undefined;
  await Promise.all(lock.keys.map((key) => modify(ports.state.writeLocks, key, ended)));
  await wakeWaiting(ports, lock);
}

export async function wakeWaiting({ state, queue }: Ports, { token, keys }: HeldLocks): Promise<void> {
  const rows = await Promise.all(keys.map((key) => state.writeLocks.get(key)));
  const next = rows.flatMap((row) =>
    row?.value.holder?.token === token ? othersIn(row.value).slice(0, 1) : [],
  );
  await Promise.all([...new Set(next)].map((key) => queue.send({ type: 'step', key })));
}
