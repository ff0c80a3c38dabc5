import { isError } from '../../core/diagnostic.ts';
import type { Policy } from '../../core/policy.ts';
import { formatPreview } from '../../report/markdown/plan.ts';
import { awaitsApproval, summaryOfPreview, type Plan, type Preview } from '../../report/preview.ts';
import { announce } from '../outbox/deliver.ts';
import { messageOf, type Context } from '../context.ts';
import { digestOf } from '../digest.ts';
import type { Comment, CommitStatus, Forge, PullRequest } from '../ports/forge.ts';
import type { PullRecord } from '../store/rows.ts';
import { modify } from '../store/tables.ts';
import { commandsIn, judgeOf, ourComment, showComment, type Command } from './commands.ts';
import { examine } from './plan.ts';

const MOST_ANNOTATIONS = 100;
/** Failures in a row before the status says so. Until then it stays pending. */
const PATIENCE = 3;

export interface Occasion {
  readonly forge: Forge;
  readonly pull: PullRequest;
  readonly comments: readonly Comment[];
  readonly record: PullRecord | undefined;
}

export const planContextOf = ({ deployment }: Context) => `${deployment.name}/plan`;

export function statusOf(context: Context, preview: Preview): CommitStatus {
  const { state, headline, counts } = summaryOfPreview(preview);
  const problems = 'problems' in preview ? preview.problems : [];
  const error = preview.type === 'invalid' ? problems.find(isError) : undefined;
  const detail = error
    ? `${error.file}:${error.line} ${error.message}`
    : preview.type === 'error'
      ? preview.reason
      : counts;
  const annotations = problems.slice(0, MOST_ANNOTATIONS).map(({ frame, url, ...diagnostic }) => diagnostic);
  return {
    context: planContextOf(context),
    state,
    description: detail === undefined ? headline : `${headline}: ${detail}`,
    details: { summary: formatPreview(preview, context.deployment.name), annotations },
  };
}

/** Gives a head that is no longer planned a final status. */
export async function abandon(
  context: Context,
  record: PullRecord | undefined,
  description: string,
): Promise<void> {
  if (record && record.status === undefined) {
    await announce(context, record.head, { context: planContextOf(context), state: 'failure', description });
  }
}

/** Plans an open pull request, unless nothing that the plan rests on has changed. `against` names the base's state. */
export async function planPull(context: Context, occasion: Occasion, against: string): Promise<void> {
  const { forge, pull, comments } = occasion;
  const save = (record: PullRecord) => modify(context.state.pulls, String(pull.number), () => record);
  const commands = commandsIn(comments);
  const basis = digestOf([pull.head, against, commands.map(({ comment }) => [comment.id, comment.isEdited])]);
  if (occasion.record?.basis === basis) return;

  const lastComment = comments.at(-1)?.id ?? 0;
  let record = occasion.record;
  if (record?.head !== pull.head || record.merged) {
    await abandon(context, record, `Superseded by ${pull.head.slice(0, 7)}`);
    // Only a comment written after we saw this head can vouch for it: an older one was about other content.
    record = { head: pull.head, commentsBeforeHead: lastComment, lastComment };
    await save(record);
    await announce(context, pull.head, {
      context: planContextOf(context),
      state: 'pending',
      description: 'Planning',
    });
  }

  const preview = await previewOf(context, occasion, commands, record.commentsBeforeHead).catch(
    (error: unknown): Preview => ({ type: 'error', reason: messageOf(error) }),
  );
  const caused = preview.type === 'planned' ? preview.caused : [];
  const isPassing = preview.type === 'error' || caused.some(({ change }) => change.action === 'unknown');
  const failures = isPassing ? (record.failures ?? 0) + 1 : 0;
  if (isPassing && failures < PATIENCE) {
    await save({ ...record, failures });
    return context.queue.send({ type: 'preview', pull: pull.number }, 2 ** failures);
  }

  const status = statusOf(context, preview);
  const text = formatPreview(preview, context.deployment.name);
  if (digestOf(status) !== record.status) await announce(context, pull.head, status);
  const planned: PullRecord = {
    ...record,
    failures,
    lastComment,
    against,
    basis: undefined,
    status: digestOf(status),
    awaitsPerson: preview.type === 'offline' || status.state === 'failure',
    approvals: caused.flatMap(({ hold }) =>
      hold?.approvedBy === undefined ? [] : [{ fingerprint: hold.fingerprint, by: hold.approvedBy }],
    ),
    plan:
      preview.type === 'untouched'
        ? undefined
        : {
            text,
            changes: caused.map(({ change: { id, kind, action }, digest }) => ({ id, kind, action, digest })),
          },
  };
  await save(planned);

  if (preview.type !== 'untouched' || ourComment(comments, context.deployment.name)) {
    await showComment(forge, pull.number, comments, context.deployment.name, text);
  }
  if (!isPassing) await save({ ...planned, basis });
}

async function previewOf(
  context: Context,
  { forge, pull }: Occasion,
  commands: readonly Command[],
  commentsBeforeHead: number,
): Promise<Preview> {
  const { source, deployment } = context;
  const base = await source.fetch(`refs/heads/${deployment.branch}`);
  const head = await source.fetch(pull.headRef);
  if (head.commit !== pull.head)
    throw new Error(
      `The Git host offers another commit than ${pull.head.slice(0, 7)} for this pull request.`,
    );
  const shared = await forge.mergeBase(pull, base.commit);
  const ancestor = shared === base.commit ? base : await source.fetch(shared);

  const isTrusted = async (policy: Policy) => {
    const requests = commands.filter(
      ({ comment, fingerprint }) => fingerprint === undefined && comment.id > commentsBeforeHead,
    );
    return (
      !pull.isFork || (await Promise.all(requests.map(judgeOf(forge, pull, policy)))).includes(undefined)
    );
  };
  const { preview, policy } = await examine(context, forge, { ancestor, base, head, isTrusted });
  return preview.type === 'planned' && policy
    ? withCommentedApprovals(preview, commands, judgeOf(forge, pull, policy))
    : preview;
}

async function withCommentedApprovals(
  plan: Plan,
  commands: readonly Command[],
  judge: ReturnType<typeof judgeOf>,
): Promise<Plan> {
  const held = new Set(plan.caused.map(({ hold }) => hold?.fingerprint));
  const approvers = new Map<string, string>();
  const refusedApprovals = new Map<string, string>();
  for (const command of commands) {
    const { fingerprint, comment } = command;
    if (fingerprint === undefined) continue;
    const objection = held.has(fingerprint) ? await judge(command) : 'the plan holds no such change any more';
    if (objection === undefined) approvers.set(fingerprint, comment.author);
    else
      refusedApprovals.set(
        fingerprint,
        `The approval of ${fingerprint} by ${comment.author} does not count: ${objection}.`,
      );
  }
  const approved = withApprovals(plan, approvers);
  const isWaiting = approved.caused.some(awaitsApproval);
  return {
    ...approved,
    refusedApprovals: isWaiting
      ? [...refusedApprovals].filter(([key]) => !approvers.has(key)).map(([, text]) => text)
      : [],
  };
}

export function withApprovals(plan: Plan, approvers: ReadonlyMap<string, string>): Plan {
  const caused = plan.caused.map(({ hold, ...entry }) => ({
    ...entry,
    hold: hold && { ...hold, approvedBy: approvers.get(hold.fingerprint) },
  }));
  return { ...plan, caused };
}
