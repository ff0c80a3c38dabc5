import { HOUR, SECOND, type Context } from '../context.ts';
import type { Message } from '../ports/queue.ts';
import { CLOCK_TOLERANCE } from '../record/phase.ts';

/** How long a dead holder keeps others out. */
const LOCK = 30 * SECOND;

/** Runs `work` unless another process is at it. Tells whether it ran. */
export async function exclusively(
  { state, now }: Context,
  name: string,
  work: () => Promise<void>,
): Promise<boolean> {
  const key = `lock-${name}`;
  const held = await state.marks.get(key);
  if (held && held.value.time > now()) return false;
  const lock = await state.marks.put({ key, value: { time: now() + LOCK }, etag: held?.etag });
  if (!lock) return false;
  try {
    await work();
    return true;
  } finally {
    await state.marks.remove(lock);
  }
}

/**
 * Sends a message again after it found a lock taken. All who are kept out meanwhile share that one message:
 * if each came back by itself, they would pile up behind a dead holder.
 */
export async function comeBackFor(
  { state, queue, now }: Context,
  name: string,
  message: Message,
): Promise<void> {
  const key = `return-${name}`;
  const [expected, lock] = await Promise.all([state.marks.get(key), state.marks.get(`lock-${name}`)]);
  if (expected && expected.value.time > now()) return;
  const left = Math.max((lock?.value.time ?? 0) - now(), 0);
  // The longer it has been held, the likelier that its holder is dead.
  const seconds = Math.max(Math.ceil(Math.min(LOCK - left, left) / SECOND), 1);
  const time = now() + seconds * SECOND - CLOCK_TOLERANCE;
  if (await state.marks.put({ key, value: { time }, etag: expected?.etag }))
    await queue.send(message, seconds);
}

/** Marks that are long past mean nothing, and each pull request may have left one. */
export async function sweepMarks({ state, now }: Context): Promise<void> {
  for (const row of await state.marks.list())
    if (now() - row.value.time > 24 * HOUR) await state.marks.remove(row);
}
