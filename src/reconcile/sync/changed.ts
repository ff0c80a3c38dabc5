import { parentsOf, sameId } from '../../core/id.ts';
import { applyEvent } from '../apply/save-result.ts';
import type { Ports } from '../context.ts';
import { readActiveSnapshot } from '../store/tables.ts';

/** Someone else has changed a resource. If it is one of ours, or inside one, remembers who and asks for a sync. */
export async function noteChange(ports: Ports, id: string, by: string): Promise<void> {
  const snapshot = await readActiveSnapshot(ports.state);
  const ours = [id, ...parentsOf(id)].map((each) => snapshot?.find(each)).find(Boolean);
  if (!snapshot || !ours) return;

  // A write to a parent can change its children with it.
  const children = sameId(ours.id, id) ? snapshot.childrenOf(id) : [];
  for (const resource of [ours, ...children])
    await applyEvent(ports, resource.id, { type: 'changedInAzure', by });
  await ports.queue.send({ type: 'sync', cause: 'follow-up' });
}
