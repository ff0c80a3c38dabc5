import type { Ports } from '../context.ts';
import type { Message } from '../ports/queue.ts';
import { CLOCK_TOLERANCE, DAY, SECOND } from '../time.ts';

/** How long a dead holder keeps others out. */
export const MUTEX_LASTS = 30 * SECOND;

/** Runs `work` unless another process is at it, and then sends `retry` for later. Tells whether it ran. */
export async function exclusively(ports: Ports, name: string, retry: Message, work: () => Promise<void>) {
  const { state, now } = ports;
  const key = `lock-${name}`;
  const held = await state.timestamps.get(key);
  const left = Math.max((held?.value.time ?? 0) - now(), 0);
  const value = { time: now() + MUTEX_LASTS };
  const mutex = left > 0 ? undefined : await state.timestamps.put({ key, value, etag: held?.etag });
  if (mutex)
    return work()
      .then(() => true)
      .finally(() => state.timestamps.remove(mutex));

  // The longer it has been held, the likelier that its holder is dead.
  const seconds = Math.max(Math.ceil(Math.min(MUTEX_LASTS - left, left) / SECOND), 1);
  await sendOnce(ports, `return-${name}`, retry, seconds, seconds * SECOND - CLOCK_TOLERANCE);
  return false;
}

/** All who ask for the same within `sharedFor` share one message. If each sent its own, they would pile up. */
export async function sendOnce(
  ports: Ports,
  key: string,
  message: Message,
  seconds: number,
  sharedFor: number,
) {
  const { state, queue, now } = ports;
  const expected = await state.timestamps.get(key);
  if (expected && expected.value.time > now()) return;
  if (await state.timestamps.put({ key, value: { time: now() + sharedFor }, etag: expected?.etag }))
    await queue.send(message, seconds);
}

/** Timestamps that are long past mean nothing, and each pull request may have left one. */
export async function sweepTimestamps({ state, now }: Ports): Promise<void> {
  for (const row of await state.timestamps.list())
    if (now() - row.value.time > DAY) await state.timestamps.remove(row);
}
