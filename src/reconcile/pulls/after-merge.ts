import { isError } from '../../core/diagnostic.ts';
import { indexById } from '../../core/plan/order.ts';
import { idKey } from '../../core/id.ts';
import { DEFAULT_POLICY } from '../../core/policy.ts';
import { formatOutcome, type Result } from '../../report/markdown/outcome.ts';
import { approve } from '../controls/approvals.ts';
import { HOUR, messageOf, type Context } from '../context.ts';
import { digestOf, keyOf } from '../digest.ts';
import type { PullRequest } from '../ports/forge.ts';
import type { PullRecord } from '../store/rows.ts';
import { modify } from '../store/tables.ts';
import { readSummary, type Summary } from '../status/summary.ts';
import { commandsIn, judgeOf, ourComment, showComment } from './commands.ts';
import type { Occasion } from './open.ts';

/** Shorter than a merged pull request is remembered, so that no comment is ever obeyed twice. */
const COMMAND_LIFETIME = 24 * HOUR;

/** Notes a merge, once, and lets the approvals given for it take effect. */
export async function noteMerge(
  { state, now }: Context,
  pull: PullRequest,
  record: PullRecord | undefined,
): Promise<void> {
  if (record?.merged) return;
  const { mergeCommit, number, author } = pull;
  if (mergeCommit)
    await modify(state.provenance, mergeCommit, (known) => known ?? { pull: number, author, time: now() });
  const saved = await modify(state.pulls, String(pull.number), (latest) =>
    latest?.merged
      ? undefined
      : { head: pull.head, commentsBeforeHead: 0, lastComment: 0, ...latest, merged: { at: now() } },
  );
  // After the note: a crash in between asks for an approval again, where the other order could grant one twice.
  // They were given for the head that was planned. A later one may have voided them.
  const approvals = saved?.value.head === pull.head ? saved.value.approvals : undefined;
  for (const { fingerprint, by } of approvals ?? []) {
    await modify(state.approvals, fingerprint, () => ({ by, at: now() }));
  }
}

/** A push may be heard of before the merge that caused it. Asking keeps an approved change from turning red first. */
export async function collectApprovals(context: Context): Promise<void> {
  const { forge, state, log, deployment } = context;
  if (!forge) return;
  for (const { key, value } of await state.pulls.list()) {
    if (value.merged ?? !value.approvals?.length) continue;
    try {
      const pull = await forge.pull(Number(key));
      if (pull?.state === 'merged' && pull.base === deployment.branch) await noteMerge(context, pull, value);
    } catch (error) {
      log('warn', `Approvals given on pull requests could not be collected: ${messageOf(error)}`);
      return;
    }
  }
}

/** Merged pull requests that no sync has seen yet. A sync that starts after this call will. */
export async function unseenMerges({ state, forge }: Context): Promise<string[]> {
  const rows = forge ? await state.pulls.list() : [];
  return rows.filter(({ value }) => value.merged && !value.merged.isInForce).map(({ key }) => key);
}

export async function markInForce({ state }: Context, keys: readonly string[]): Promise<void> {
  for (const key of keys) {
    await modify(
      state.pulls,
      key,
      (record) => record?.merged && { ...record, merged: { ...record.merged, isInForce: true } },
    );
  }
}

/** After the merge: takes late approvals, and says in the same comment what became of each change. */
export async function followMerge(context: Context, occasion: Occasion): Promise<void> {
  const { state, queue, deployment } = context;
  const { forge, pull, comments, record } = occasion;
  if (!record?.merged?.isInForce) {
    await noteMerge(context, pull, record);
    return queue.send({ type: 'sync', cause: 'follow-up' });
  }

  const summary = await readSummary(context);
  if (await obeyApprovals(context, occasion, record, summary)) return;
  if (!record.plan || record.merged.isReported || !ourComment(comments, deployment.name)) return;
  const results = resultsOf(record.plan.changes, summary, pull);
  if (!results) return;

  await showComment(
    forge,
    pull.number,
    comments,
    deployment.name,
    formatOutcome(results, record.plan.text, deployment.name),
  );
  const isReported =
    results.every(({ result }) => result === 'applied' || result === 'superseded') &&
    summary.state === 'success';
  const merged = { ...record.merged, isReported };
  await modify(
    state.pulls,
    String(pull.number),
    (latest) => latest && { ...latest, merged, plan: isReported ? undefined : latest.plan },
  );
}

async function obeyApprovals(
  context: Context,
  { forge, pull, comments }: Occasion,
  record: PullRecord,
  { head, entries }: Summary,
): Promise<boolean> {
  const fresh = comments.filter(
    ({ id, createdAt }) => id > record.lastComment && context.now() - createdAt < COMMAND_LIFETIME,
  );
  // Only its own changes, or the policy's rule on authors could be dodged on someone else's pull request.
  const own = new Set(record.plan?.changes.map(({ id }) => idKey(id)));
  const held = entries.filter(({ id }) =>
    record.plan ? own.has(idKey(id)) : pull.mergeCommit === head.commit,
  );
  const commands = commandsIn(fresh).filter(
    ({ fingerprint }) => fingerprint && held.some((entry) => entry.fingerprint === fingerprint),
  );
  const refusedApprovals = await Promise.all(
    commands.map(judgeOf(forge, pull, head.policy ?? DEFAULT_POLICY)),
  );
  const lastComment = fresh.at(-1)?.id ?? record.lastComment;
  await modify(context.state.pulls, String(pull.number), (latest) => latest && { ...latest, lastComment });

  let isAnyApproved = false;
  for (const { fingerprint = '', comment } of commands.filter(
    (_, position) => refusedApprovals[position] === undefined,
  )) {
    if (await approve(context, fingerprint, comment.author)) isAnyApproved = true;
  }
  return isAnyApproved;
}

/** Nothing while the branch is still being applied. */
function resultsOf(
  changes: Required<PullRecord>['plan']['changes'],
  { state, head, snapshot, entries }: Summary,
  { mergeCommit }: PullRequest,
): Result[] | undefined {
  if (state === 'pending') return undefined;
  const error = head.diagnostics.find(isError);
  if (error ?? head.basis === undefined) {
    const reason = error
      ? `The branch has an error: ${error.file}:${error.line} ${error.message}`
      : 'The branch could not be fetched.';
    return changes.map((change) => ({ ...change, result: 'not attempted', reason }));
  }
  const byId = indexById(entries);
  return changes.map(({ digest, ...change }): Result => {
    const declared = snapshot?.find(keyOf(change.id));
    if (snapshot?.commit !== mergeCommit && digest !== (declared && digestOf(declared))) {
      return { ...change, result: 'superseded', reason: 'A later commit has changed it again.' };
    }
    const { outlook = 'done', phase, reason, fingerprint } = byId.get(idKey(change.id)) ?? {};
    if (outlook === 'done')
      return { ...change, result: 'applied', ...(phase === 'orphaned' && { action: 'orphan', reason }) };
    const result = outlook === 'waits' ? 'not attempted' : phase === 'held' ? 'held' : 'failed';
    return { ...change, result, reason, fingerprint };
  });
}
