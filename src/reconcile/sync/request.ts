import { digestOf } from '../../planning/digest.ts';
import type { Ports } from '../context.ts';
import { modify } from '../store/tables.ts';

/** Until a sync has planned these ids again, no commit is final. */
export async function markForRecheck({ state, now }: Ports, ids: readonly string[]): Promise<void> {
  if (ids.length > 0) await modify(state.recheck, digestOf(ids), () => ({ ids, madeRoom: false, at: now() }));
}

/** Asks for a sync of what has changed and of all open work, and besides of these ids. */
export async function requestSync(ports: Ports, ids: readonly string[] = []): Promise<void> {
  await markForRecheck(ports, ids);
  await ports.queue.send({ type: 'sync', cause: 'follow-up' });
}
