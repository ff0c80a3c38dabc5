import type { Preview } from '../../report/preview.ts';
import { announce } from '../outbox/deliver.ts';
import { HOUR, messageOf, type Context } from '../context.ts';
import { comeBackFor, exclusively } from '../store/mutex.ts';
import { ForgeError, type Forge } from '../ports/forge.ts';
import type { Message } from '../ports/queue.ts';
import type { PullRecord } from '../store/rows.ts';
import { readHead } from '../store/tables.ts';
import { examine } from './plan.ts';
import { followMerge } from './after-merge.ts';
import { abandon, planContextOf, planPull, statusOf, withApprovals } from './open.ts';

const REMEMBERED_AFTER_MERGE = 7 * 24 * HOUR;
const LONGEST_RETRY_SECONDS = 300;

/** Brings one pull request's check and comment up to date. Like a push, its webhook only says "look". */
export async function preview(context: Context, number: number): Promise<void> {
  const message = { type: 'preview', pull: number } as const;
  await askingTheHost(context, message, async (forge) => {
    const ran = await exclusively(context, `pull-${number}`, () => lookAt(context, forge, number));
    if (!ran) await comeBackFor(context, `pull-${number}`, message);
  });
}

async function lookAt(context: Context, forge: Forge, number: number): Promise<void> {
  const { state, deployment } = context;
  const [pull, row] = await Promise.all([forge.pull(number), state.pulls.get(String(number))]);
  const record = row?.value;
  if (pull?.state !== 'open' || pull.base !== deployment.branch)
    await abandon(context, record, 'It was closed or moved before it was planned');
  if (!pull || pull.state === 'closed' || pull.base !== deployment.branch) {
    if (row) await state.pulls.remove(row);
    return;
  }
  const occasion = { forge, pull, record, comments: await forge.comments(number) };
  return pull.state === 'merged'
    ? followMerge(context, occasion)
    : planPull(context, occasion, await baseState(context));
}

/** Changes when the base moves, and again when it has been applied. */
async function baseState({ state, deployment }: Context): Promise<string> {
  const { commit = '' } = await readHead(state);
  const told = commit === '' ? undefined : await state.announcements.get(commit);
  return `${commit} ${told?.value.wanted.find(({ context }) => context === `${deployment.name}/apply`)?.state ?? 'pending'}`;
}

/** Finds the pull requests whose base has moved or whose webhook was lost. */
export async function scanPulls(context: Context): Promise<void> {
  const { state, queue, deployment, now } = context;
  await askingTheHost(context, undefined, async (forge) => {
    const [open, rows, against] = await Promise.all([
      forge.openPulls(deployment.branch),
      state.pulls.list(),
      baseState(context),
    ]);
    const records = new Map<number, PullRecord>();
    for (const row of rows) {
      if (row.value.merged && now() - row.value.merged.at > REMEMBERED_AFTER_MERGE)
        await state.pulls.remove(row);
      else records.set(Number(row.key), row.value);
    }

    const isCurrent = (record: PullRecord | undefined, head: string) =>
      record?.head === head &&
      record.against === against &&
      record.basis !== undefined &&
      !record.awaitsPerson;
    const openNumbers = new Set(open.map(({ number }) => number));
    const stale = open
      .filter(({ number, head }) => !isCurrent(records.get(number), head))
      .map(({ number }) => number);
    const ended = [...records].filter(
      ([number, { merged, plan }]) => !openNumbers.has(number) && (!merged || plan),
    );
    for (const pull of [...stale, ...ended.map(([number]) => number)])
      await queue.send({ type: 'preview', pull });
  });
}

/** A merge queue's commit is the merge already. It counts the approvals given on the pull requests in it. */
export async function previewMergeGroup(context: Context, commit: string, ref: string): Promise<void> {
  const { source, state, deployment, forge } = context;
  if (!forge) return;
  await announce(context, commit, {
    context: planContextOf(context),
    state: 'pending',
    description: 'Planning',
  });
  const plan = async (): Promise<Preview> => {
    const base = await source.fetch(`refs/heads/${deployment.branch}`);
    const head = await source.fetch(ref);
    if (head.commit !== commit) throw new Error('The merge queue has moved on.');
    const { preview } = await examine(context, forge, {
      ancestor: base,
      base,
      head,
      isTrusted: () => Promise.resolve(true),
    });
    const approvals = (await state.pulls.list()).flatMap(({ value }) =>
      value.merged ? [] : (value.approvals ?? []),
    );
    return preview.type === 'planned'
      ? withApprovals(preview, new Map(approvals.map(({ fingerprint, by }) => [fingerprint, by])))
      : preview;
  };
  const result = await plan().catch((error: unknown): Preview => ({
    type: 'error',
    reason: messageOf(error),
  }));
  await announce(context, commit, statusOf(context, result));
}

/** A Git host that is down or has had enough of us is no failure of ours. The timer comes back to it in any case. */
async function askingTheHost(
  context: Context,
  retry: Message | undefined,
  work: (forge: Forge) => Promise<void>,
): Promise<void> {
  if (!context.forge) return;
  try {
    await work(context.forge);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    context.log('warn', `The Git host could not be asked: ${error.message}`);
    const seconds = error.retryAfterSeconds;
    if (retry && seconds !== undefined && seconds < LONGEST_RETRY_SECONDS)
      await context.queue.send(retry, seconds);
  }
}
