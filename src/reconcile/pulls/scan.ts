import { ForgeError, type Forge, type PullRequest } from '../ports/forge.ts';
import type { MergeGroupRequest, PullRequestLook } from '../ports/queue.ts';
import { digestOf } from '../../planning/digest.ts';
import { isPublic } from '../outbox/audience.ts';
import { statusIn } from '../outbox/enqueue.ts';
import { watchProposal, watchProposals } from '../proposals/watch.ts';
import { exclusively } from '../store/mutex.ts';
import type { PullRecord } from '../store/rows.ts';
import { readBranch } from '../store/tables.ts';
import { DAY } from '../time.ts';
import { followMerge } from './after-merge.ts';
import { LONGEST_RETRY_SECONDS } from './attempt.ts';
import { askAgain, messageFor, staleMergeGroups, updateMergeGroup } from './merge-queue.ts';
import { abandon, updateOpenPull, type Circumstances } from './open.ts';
import type { PullPorts } from '../context.ts';

const REMEMBERED_AFTER_MERGE = 7 * DAY;
const FIRST_RETRY_SECONDS = 2;

/** Brings one pull request's check and comment up to date. Like a push, its webhook only says "look". */
export async function preview(ports: PullPorts, number: number, failures?: number): Promise<void> {
  const message = { type: 'preview', pull: number } as const;
  const failure = await askingTheHost(ports, (forge) =>
    exclusively(ports, `pull-${number}`, message, () => update(ports, forge, number)),
  );
  if (failure) await retry(ports, { ...message, failures }, failure);
}

/** The same for each that comes from a branch. */
export async function previewFrom(ports: PullPorts, from: string, failures?: number): Promise<void> {
  const failure = await askingTheHost(ports, async (forge) => {
    for (const { number } of await forge.openPulls(ports.deployment.branch, from))
      await ports.queue.send({ type: 'preview', pull: number });
  });
  if (failure) await retry(ports, { type: 'scan-pulls', from, failures }, failure);
}

/** After the wait that the host names, or else soon and a few times. The rest is left to the timer. */
async function retry({ queue }: PullPorts, { failures = 0, ...message }: PullRequestLook, error: ForgeError) {
  const seconds = error.retryAfterSeconds ?? FIRST_RETRY_SECONDS * 4 ** failures;
  if (seconds < LONGEST_RETRY_SECONDS) await queue.send({ ...message, failures: failures + 1 }, seconds);
}

/** The same for the check of a merge queue's commit. */
export async function previewMergeGroup(ports: PullPorts, group: MergeGroupRequest): Promise<void> {
  const message = messageFor(group);
  const failure = await askingTheHost(ports, (forge) =>
    exclusively(ports, `group-${group.commit}`, message, () => updateMergeGroup(ports, forge, group)),
  );
  if (failure) await askAgain(ports, group, failure);
}

async function update(ports: PullPorts, forge: Forge, number: number): Promise<void> {
  const { state, deployment } = ports;
  const [pull, row] = await Promise.all([forge.pull(number), state.pulls.get(String(number))]);
  const record = row?.value;
  if (pull) await watchProposal(ports, pull);
  if (pull?.state !== 'open' || pull.base !== deployment.branch)
    await abandon(ports, number, record, 'It was closed or moved before it was planned');
  if (!pull || pull.state === 'closed' || pull.base !== deployment.branch) {
    if (row) await state.pulls.remove(row);
    return;
  }
  const view = { forge, pull, row, comments: await forge.comments(number) };
  if (pull.state === 'merged') return followMerge(ports, view);
  // A merge is never undone, so a host that calls it open is behind.
  if (!record?.merged) await updateOpenPull(ports, view, await circumstancesOf(ports));
}

async function circumstancesOf(ports: PullPorts): Promise<Circumstances> {
  const { state, deployment, now } = ports;
  const [{ commit = '' }, pauses, isForAnyone] = await Promise.all([
    readBranch(state),
    state.pauses.list(),
    isPublic(ports),
  ]);
  const item = commit === '' ? undefined : await state.outbox.get(commit);
  const applied = statusIn(item?.value.wanted ?? [], `${deployment.name}/apply`);
  const fared = applied?.state ?? 'pending';
  const paused = pauses.map(({ value }) => value).filter(({ until = Infinity }) => until > now());
  const parts = [
    commit,
    fared,
    // Names what is stuck, without Azure's words, which may differ at each try.
    applied?.inPublic && digestOf(applied.inPublic),
    paused.length > 0 && digestOf(paused),
    isForAnyone && 'public',
  ];
  return {
    key: parts.filter(Boolean).join(' '),
    appliedCommit: fared === 'pending' ? undefined : commit,
    isPublic: isForAnyone,
  };
}

/** Finds the pull requests whose base has moved, and those and the merge groups whose webhook or message was lost. */
export async function scanPulls(ports: PullPorts): Promise<void> {
  const { state, queue, deployment, now } = ports;
  await askingTheHost(ports, async (forge) => {
    const [open, rows] = await Promise.all([forge.openPulls(deployment.branch), state.pulls.list()]);
    await watchProposals(ports, open);
    const against = open.length > 0 ? (await circumstancesOf(ports)).key : undefined;
    const records = new Map<number, PullRecord>();
    for (const row of rows) {
      if (row.value.merged && now() - row.value.merged.at > REMEMBERED_AFTER_MERGE)
        await state.pulls.remove(row);
      else records.set(Number(row.key), row.value);
    }

    const isCurrent = (record: PullRecord | undefined, { head, statusTarget }: PullRequest) =>
      record?.head === head &&
      record.statusTarget === statusTarget &&
      record.against === against &&
      record.planInputsDigest !== undefined &&
      // A comment may have been written or taken back, and its webhook lost.
      !record.awaitsPerson &&
      !record.approvals?.length;
    const openNumbers = new Set(open.map(({ number }) => number));
    const stale = open
      .filter((pull) => !isCurrent(records.get(pull.number), pull))
      .map(({ number }) => number);
    const ended = [...records].filter(
      ([number, { merged, plan }]) => !openNumbers.has(number) && (!merged || plan),
    );
    for (const pull of [...stale, ...ended.map(([number]) => number)])
      await queue.send({ type: 'preview', pull });

    // Only an open pull request can be in the merge queue.
    const queued = open.length > 0 ? await forge.mergeGroups(deployment.branch) : [];
    for (const group of await staleMergeGroups(ports, queued)) await queue.send(messageFor(group));
  });
}

/** A Git host that is down or has had enough of us is no failure of ours. The timer comes back to it in any case. */
async function askingTheHost(
  ports: PullPorts,
  work: (forge: Forge) => Promise<unknown>,
): Promise<ForgeError | undefined> {
  try {
    if (ports.forge) await work(ports.forge);
    return undefined;
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    ports.log('warn', `The Git host could not be asked: ${error.message}`);
    return error;
  }
}
