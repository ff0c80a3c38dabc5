import { describeLine, isError } from '../../core/diagnostic.ts';
import { idKey, labelOf, sameId } from '../../core/id.ts';
import { memoize } from '../../core/memoize.ts';
import { indexById } from '../../core/plan/order.ts';
import { manifestDigestOf } from '../../planning/digest.ts';
import type { Result } from '../../report/markdown/outcome.ts';
import { describeRefusal } from '../../report/status/refusal.ts';
import type { Ports } from '../context.ts';
import type { PullRequest } from '../ports/forge.ts';
import { readHistory } from '../status/history.ts';
import { describeSummary } from '../status/status.ts';
import type { Summary } from '../status/summary.ts';
import type { MergedChange } from '../store/rows.ts';

const LONGEST_FAILURE = 500;

/** What became of each change of a merged pull request, in order. Nothing while there is no news. */
export async function resultsOf(
  ports: Ports<'forge'>,
  changes: readonly MergedChange[],
  summary: Summary,
  { mergeCommit }: PullRequest,
): Promise<Result[] | undefined> {
  const { state, branch, snapshot } = summary;
  if (state === 'pending') return undefined;
  const error = branch.diagnostics.find(isError);
  if (error ?? branch.loaderDigest === undefined) {
    // A later commit that is broken does not undo what was tried.
    if (changes.some(({ outcome }) => outcome)) return undefined;
    const reason = error
      ? `The branch has an error: ${describeLine(error)} ${error.message}`
      : 'The branch could not be fetched.';
    return changes.map(({ id, kind, action }) => ({ id, kind, action, result: 'not attempted', reason }));
  }
  const byId = indexById((await describeSummary(ports, summary)).resources);
  // It may have been overtaken before the comment had told of its failure.
  const history = memoize(() => readHistory(ports, { commit: mergeCommit ?? '' }));
  const recordedFailure = async (id: string) =>
    (await history()).events.find((each) => each.event === 'failure' && sameId(each.id ?? '', id))?.detail;

  const results = changes.map(async ({ id, kind, action, digest, outcome }): Promise<Result> => {
    const change = { id, kind, action };
    const declared = snapshot?.find(id);
    if (snapshot?.commit !== mergeCommit && digest !== (declared && manifestDigestOf(declared))) {
      if (outcome?.isApplied) return { ...change, result: 'applied' };
      const failure = outcome?.failure ?? (await recordedFailure(id));
      const reason = `A later commit has changed it again.${failure ? ` It had failed: ${describeRefusal(failure)}` : ''}`;
      return { ...change, result: 'superseded', reason };
    }
    const status = byId.get(idKey(id));
    const [{ outlook = 'done', phase } = {}, reason] = [status, status?.reason ?? undefined];
    if (outlook === 'done')
      return { ...change, result: 'applied', ...(phase === 'orphaned' && { action: 'orphan', reason }) };
    if (outlook === 'waits') return { ...change, result: 'not attempted', reason };
    return {
      ...change,
      result: phase === 'held' || phase === 'paused' ? phase : 'failed',
      reason,
      status,
    };
  });
  return withCauses(changes, await Promise.all(results));
}

/** What only follows from another change matches Git before that is made too, and has not been applied for that. */
function withCauses(changes: readonly MergedChange[], results: readonly Result[]): Result[] {
  const unmade = new Map<string, Result>();
  return results.map((own, at) => {
    const { follows = [], outcome } = changes[at] ?? {};
    const [cause] = follows.flatMap((id) => unmade.get(idKey(id)) ?? []);
    const result: Result =
      cause && own.result === 'applied' && !outcome?.isApplied
        ? {
            ...own,
            result: cause.result === 'superseded' ? 'superseded' : 'not attempted',
            reason: `It follows from the change to ${labelOf(cause)}.`,
          }
        : own;
    if (result.result !== 'applied') unmade.set(idKey(result.id), result);
    return result;
  });
}

export function withOutcome(change: MergedChange, { result, reason }: Result): MergedChange {
  if (result === 'superseded' || result === 'not attempted') return change;
  const failure = result === 'failed' ? reason?.slice(0, LONGEST_FAILURE) : change.outcome?.failure;
  return { ...change, outcome: { isApplied: result === 'applied', failure } };
}
