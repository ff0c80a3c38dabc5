import { isError, withoutFrame, type Diagnostic } from '../../core/diagnostic.ts';
import { loadDesiredState } from '../../manifest/index.ts';
import { messageOf, type Context } from '../context.ts';
import { digestOf } from '../digest.ts';
import type { Head } from '../store/rows.ts';
import { changeHead, readHead } from '../store/tables.ts';

/** Enough to act on. The CLI shows them all. */
const MOST_DIAGNOSTICS = 200;

/** Brings the head up to the branch's tip. A commit with errors is recorded, and the last good one stays in force. */
export async function followBranch(context: Context): Promise<void> {
  const { state, now, log } = context;
  for (;;) {
    const before = await readHead(state);
    const news = await lookAtTip(context, before).catch((error: unknown): Partial<Head> => {
      log('error', `The branch could not be read: ${messageOf(error)}`);
      return { unreachable: { reason: messageOf(error), since: before.unreachable?.since ?? now() } };
    });

    // Another sync may have seen a later tip meanwhile. Writing over that would go back in time.
    const after = await changeHead(state, (head) =>
      head.commit === before.commit ? { ...head, unreachable: undefined, ...news } : head,
    );
    if (after.commit !== (news.commit ?? before.commit)) continue;

    // The one before last is no longer read by any step.
    const { previousSnapshot: old } = before;
    if (old !== undefined && old !== after.snapshot && old !== after.previousSnapshot)
      await state.snapshots.remove(old);
    return;
  }
}

async function lookAtTip(context: Context, head: Head): Promise<Partial<Head>> {
  const { source, state, deployment } = context;
  const { branch, path, subscription, basis } = deployment;
  const ref = `refs/heads/${branch}`;
  const tip = await source.tip(ref);
  const inForce = await state.snapshots.get(head.snapshot);
  const isIntact = head.snapshot === undefined || inForce !== undefined;
  if (tip === head.commit && head.basis === basis && isIntact) return {};

  const revision = await source.fetch(ref).catch(messageOf);
  if (typeof revision === 'string') {
    const since = head.unreachable?.since ?? context.now();
    return { commit: tip, basis: undefined, diagnostics: [], unreachable: { reason: revision, since } };
  }

  const { commit } = revision;
  const estate = await loadDesiredState(revision, {
    path,
    subscription,
    previousFiles: inForce?.files,
    previousValues: inForce?.precedents,
  });
  const seen = { commit, basis, diagnostics: forStorage(estate.diagnostics) };
  const errors = estate.diagnostics.filter(isError).length;
  context.log(errors > 0 ? 'warn' : 'info', errors > 0 ? 'New commit has errors' : 'New commit', { commit });
  if (errors > 0) return seen;

  const snapshot = digestOf([commit, basis]);
  const { resources, policy, files, previousValues: precedents } = estate;
  await state.snapshots.put(snapshot, { commit, resources, policy, files, precedents });
  return snapshot === head.snapshot ? seen : { ...seen, snapshot, previousSnapshot: head.snapshot };
}

/** Errors first, and no source text. */
function forStorage(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...diagnostics.filter(isError), ...diagnostics.filter((diagnostic) => !isError(diagnostic))]
    .slice(0, MOST_DIAGNOSTICS)
    .map(withoutFrame);
}
