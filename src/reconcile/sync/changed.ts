import { groupOf, parentsOf, sameId } from '../../core/id.ts';
import { childrenOf } from '../apply/late-write.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { modify, readHead } from '../store/tables.ts';

/** Someone else has changed a resource. If it is one of ours, or inside one, remembers who and looks at once. */
export async function noteChange({ state, queue }: Context, id: string, changedBy: string): Promise<void> {
  const snapshot = await state.snapshots.get((await readHead(state)).snapshot);
  const ours = [id, ...parentsOf(id)].map((each) => snapshot?.find(keyOf(each))).find(Boolean);
  if (!snapshot || !ours) return;

  // A write to a parent can change its children with it.
  const children = sameId(ours.id, id) && id !== groupOf(id) ? childrenOf(snapshot, id) : [];
  for (const resource of [ours, ...children]) {
    await modify(state.resources, keyOf(resource.id), (record) =>
      record && !record.write ? { ...record, changedBy } : undefined,
    );
  }
  await queue.send({ type: 'sync', cause: 'follow-up' });
}
