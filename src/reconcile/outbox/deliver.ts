import { isError } from '../../core/diagnostic.ts';
import { labelOf } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import { plural } from '../../report/describe.ts';
import { HOUR, MINUTE, SECOND, type Context } from '../context.ts';
import { linkTo } from '../status/links.ts';
import { comeBackFor, exclusively } from '../store/mutex.ts';
import type { CommitStatus, Forge } from '../ports/forge.ts';
import type { Stored } from '../ports/store.ts';
import type { Announcement } from '../store/rows.ts';
import { modify, readHead } from '../store/tables.ts';
import type { Entry, Summary } from '../status/summary.ts';

type Verdict = Pick<CommitStatus, 'state' | 'description'>;

const APPLYING: Verdict = { state: 'pending', description: 'Making Azure match this commit' };
const NOTHING: Announcement = { wanted: [], posted: [] };
const FORGE_RETRY = 'forge-retry';
const GIVE_UP_AFTER = 7 * 24 * HOUR;
const DEFAULT_RETRY_SECONDS = 5;
/** `functionTimeout` in host.json. */
const LONGEST_INVOCATION = 10 * MINUTE;

const withStatus = (statuses: readonly CommitStatus[], status: CommitStatus) => [
  ...statuses.filter(({ context }) => context !== status.context),
  status,
];

const statusIn = (statuses: readonly CommitStatus[], context: string) =>
  statuses.find((status) => status.context === context);

/** Recorded before it is posted, so that it still arrives if the Git host is down. */
export async function announce(context: Context, commit: string, status: CommitStatus): Promise<void> {
  await modify(context.state.announcements, commit, (before) => ({
    ...(before ?? NOTHING),
    wanted: withStatus(before?.wanted ?? [], status),
  }));
  await deliver(context);
}

export async function announceTip({ state, queue, deployment }: Context, summary: Summary): Promise<void> {
  const { commit } = summary.head;
  if (commit === undefined) return;
  const [apply, drift] = [`${deployment.name}/apply`, `${deployment.name}/drift`];

  const earlier = await state.announcements.get(commit);
  const latest = await modify(state.announcements, commit, (before) => {
    const { wanted, ...rest } = before ?? NOTHING;
    const verdict = applyVerdict(summary);
    // Correcting drift would otherwise flip a finished commit back and forth, towards the host's limit.
    if (verdict.state === 'pending' && statusIn(wanted, apply)) return undefined;
    const statuses = withStatus(wanted, { context: apply, ...verdict });
    const drifted = summary.entries.filter(({ phase }) => phase === 'drifted');
    const tellsDrift = verdict.state !== 'pending' && (drifted.length > 0 || statusIn(wanted, drift));
    return {
      ...rest,
      wanted: tellsDrift ? withStatus(statuses, { context: drift, ...driftVerdict(drifted) }) : statuses,
    };
  });

  // Open pull requests have a new base, or merged ones an outcome.
  if (latest && latest.etag !== earlier?.etag) await queue.send({ type: 'scan-pulls' });

  const description = `Superseded by ${commit.slice(0, 7)} before it was fully applied`;
  for (const { key, value } of await state.announcements.list()) {
    if (key === commit || statusIn(value.wanted, apply)?.state !== 'pending') continue;
    await modify(
      state.announcements,
      key,
      (old) =>
        old && { ...old, wanted: withStatus(old.wanted, { context: apply, state: 'failure', description }) },
    );
  }
}

function applyVerdict({ state, head, entries }: Summary): Verdict {
  if (state === 'pending') return APPLYING;
  if (state === 'success') {
    const declared = entries.filter(({ isDeclared }) => isDeclared).length;
    return { state, description: `${plural(declared, 'resource')} applied and read back` };
  }
  const errors = head.diagnostics.filter(isError);
  const [error] = errors;
  if (error)
    return {
      state,
      description: `${plural(errors.length, 'error')}, nothing applied. ${error.file}:${error.line} ${error.message}`,
    };
  if (head.basis === undefined)
    return { state, description: `The commit could not be fetched: ${head.unreachable?.reason ?? ''}` };
  return { state, description: describeFirst(entries.filter(({ outlook }) => outlook === 'stuck')) };
}

function driftVerdict(drifted: readonly Entry[]): Verdict {
  return drifted.length === 0
    ? { state: 'success', description: 'No change made in Azure stands' }
    : { state: 'failure', description: describeFirst(drifted) };
}

function describeFirst([first, ...rest]: readonly Entry[]): string {
  if (!first) return 'Not everything was applied';
  const more = rest.length > 0 ? ` (and ${rest.length} more)` : '';
  return `${labelOf(first)} ${first.phase}${first.fingerprint ? ` as ${first.fingerprint}` : ''}${more}: ${first.reason ?? ''}`;
}

/** Posts each status that differs from what the Git host was last told. A slow host holds up nothing else. */
export async function deliver(context: Context): Promise<void> {
  const ran = await exclusively(context, 'delivery', () => postWhatIsNew(context));
  if (!ran) await comeBackFor(context, 'delivery', { type: 'deliver' });
}

async function postWhatIsNew(context: Context): Promise<void> {
  const { state, queue, forge, now } = context;
  if (!forge) return;
  const retry = await state.marks.get(FORGE_RETRY);
  if (retry && retry.value.time - now() > SECOND) return;

  const rows = await state.announcements.list();
  const { commit: tip } = await readHead(state);
  // A host may fail for good on one commit, such as one that it has pruned. That must not keep the others waiting.
  const lastTried = ({ value }: Stored<Announcement>) => value.deferred?.last ?? 0;
  for (const row of rows.toSorted((a, b) => lastTried(a) - lastTried(b))) {
    if (row.key !== tip && now() - (row.value.deferred?.first ?? now()) > GIVE_UP_AFTER) {
      await state.announcements.remove(row);
      continue;
    }
    const { wanted, unanswered = [] } = row.value;
    const unposted = unpostedIn(doubting(row.value, now()), `${context.deployment.name}/apply`);
    for (const status of unposted) {
      const delivery = await post(context, forge, row.key, status);
      if (delivery?.outcome !== 'deferred') continue;
      const seconds = delivery.retryAfterSeconds ?? DEFAULT_RETRY_SECONDS;
      await modify(state.marks, FORGE_RETRY, () => ({ time: now() + seconds * SECOND }));
      return queue.send({ type: 'deliver' }, seconds);
    }
    const isFinal = wanted.every((status) => status.state !== 'pending') && unanswered.length === 0;
    if (row.key !== tip && isFinal && unposted.length === 0) await state.announcements.remove(row);
  }
}

/** Recorded first: a sender that stalls past its lock posts on top of a newer status, and may never say so. */
async function post(context: Context, forge: Forge, commit: string, status: CommitStatus) {
  const { state, now, log } = context;
  // A plan's details are in its comment. The page shows what was applied.
  const link = status.context.endsWith('/plan') ? undefined : await linkTo(context, commit);
  const attempt = { context: status.context, since: now() };
  const recorded = await modify(state.announcements, commit, (old) => {
    const known = old && doubting(old, now());
    return known && { ...known, unanswered: [...(known.unanswered ?? []), attempt] };
  });
  if (!recorded) return undefined;

  const delivery = await forge.setStatus(commit, { ...status, link });
  if (delivery.outcome !== 'delivered') log('warn', `Status not posted: ${delivery.reason}`, { commit });
  await modify(
    state.announcements,
    commit,
    (old) =>
      old && {
        ...old,
        posted: delivery.outcome === 'deferred' ? old.posted : withStatus(old.posted, status),
        deferred:
          delivery.outcome === 'deferred' ? { first: old.deferred?.first ?? now(), last: now() } : undefined,
        unanswered: old.unanswered?.filter((other) => !sameJson(other, attempt)),
      },
  );
  return delivery;
}

/** Once the sender of an unanswered post is surely dead, what the Git host shows is unknown, so it is told again. */
function doubting({ wanted, posted, unanswered = [] }: Announcement, now: number): Announcement {
  const lost = unanswered.filter(({ since }) => now - since > LONGEST_INVOCATION);
  const isDoubtful = (status: CommitStatus) => lost.some(({ context }) => context === status.context);
  return {
    wanted,
    posted: posted.map((status) => (isDoubtful(status) ? { ...status, description: '' } : status)),
    unanswered: unanswered.filter((attempt) => !lost.includes(attempt)),
  };
}

/** A commit's status always starts as pending, also when there was nothing to do. */
function unpostedIn({ wanted, posted }: Announcement, apply: string): CommitStatus[] {
  const unposted = wanted.filter((status) => !sameJson(status, statusIn(posted, status.context)));
  const skipsPending =
    !statusIn(posted, apply) && (statusIn(wanted, apply)?.state ?? 'pending') !== 'pending';
  return skipsPending ? [{ context: apply, ...APPLYING }, ...unposted] : unposted;
}
