import { SECOND, type Context } from './context.ts';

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
