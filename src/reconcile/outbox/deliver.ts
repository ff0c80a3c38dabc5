import { sameJson } from '../../core/json/value.ts';
import type { Ports } from '../context.ts';
import type { CommitStatus, Delivery, Forge } from '../ports/forge.ts';
import { linkTo } from '../status/links.ts';
import { exclusively, MUTEX_LASTS } from '../store/mutex.ts';
import type { Announcement, OutboxItem } from '../store/rows.ts';
import { modify, readBranch } from '../store/tables.ts';
import { DAY, HOUR, LONGEST_INVOCATION, SECOND } from '../time.ts';
import { isPublic } from './audience.ts';
import { backOff, isDue, queuedDelay } from './back-off.ts';
import { APPLYING, isSameCheck, statusIn, withStatus } from './enqueue.ts';

export const RATE_LIMIT = 'forge-retry';
const GIVE_UP_AFTER = 7 * DAY;
const LONGEST_DELAY = HOUR;

/** Posts each status that differs from what the Git host was last told. A slow host holds up nothing else. */
export async function deliver(ports: Ports<'forge'>): Promise<void> {
  const { forge } = ports;
  if (forge) await exclusively(ports, 'delivery', { type: 'deliver' }, () => postWhatIsNew(ports, forge));
}

/** Each commit backs off alone, since a host may fail for good on one, such as one that it has pruned. */
async function postWhatIsNew(ports: Ports, forge: Forge): Promise<void> {
  const { state, queue, now, deployment } = ports;
  const startedAt = now();
  if (!isDue(ports, (await state.timestamps.get(RATE_LIMIT))?.value.time)) return;

  const rows = await state.outbox.list();
  const { commit: tip } = await readBranch(state);
  for (const row of rows.toSorted((a, b) => (a.value.deferred?.last ?? 0) - (b.value.deferred?.last ?? 0))) {
    const { wanted, deferred, unanswered = [] } = row.value;
    const unposted = unpostedIn(doubting(row.value, now()), `${deployment.name}/apply`);
    const isFinal = wanted.every((status) => status.state !== 'pending') && unanswered.length === 0;
    if ((deferred && now() - deferred.first > GIVE_UP_AFTER) || (isFinal && unposted.length === 0)) {
      if (row.key !== tip) await state.outbox.remove(row);
      else if (deferred) await state.outbox.put({ ...row, value: { wanted, posted: wanted } });
    } else if (unposted.length > 0 && isDue(ports, deferred?.retryAt)) {
      if (now() - startedAt > MUTEX_LASTS / 2) return queue.send({ type: 'deliver' });
      if (!(await postAll(ports, forge, row.key, unposted, deferred?.first ?? now()))) return;
    }
  }
}

/** Tells whether the host will take more calls at present. */
async function postAll(
  ports: Ports,
  forge: Forge,
  commit: string,
  statuses: readonly Announcement[],
  first: number,
) {
  const { state, queue, now } = ports;
  const putOff = new Map<string, Extract<Delivery, { outcome: 'deferred' }>>();
  let isRateLimited = false;
  for (const status of statuses) {
    if (putOff.has(status.context) || isRateLimited) continue;
    const delivery = await post(ports, forge, commit, status);
    if (delivery?.outcome !== 'deferred') continue;
    putOff.set(status.context, delivery);
    isRateLimited = delivery.isRateLimited === true;
  }
  if (putOff.size === 0) return true;

  const asked = Math.max(
    ...[...putOff.values()].map(({ retryAfterSeconds = 0 }) => retryAfterSeconds * SECOND),
  );
  const deferred = backOff(ports, first, asked, LONGEST_DELAY);
  await modify(state.outbox, commit, (item) => item && { ...item, deferred });
  if (isRateLimited) await modify(state.timestamps, RATE_LIMIT, () => ({ time: now() + asked }));
  const seconds = queuedDelay(deferred.retryAt - deferred.last);
  if (seconds !== undefined) await queue.send({ type: 'deliver' }, seconds);
  return !isRateLimited;
}

/** Recorded first: a sender that stalls past its mutex posts on top of a newer status, and may never say so. */
async function post(ports: Ports, forge: Forge, commit: string, status: Announcement) {
  const { state, now, log } = ports;
  // A plan's details are in its comment. The page shows what was applied.
  const link = status.context.endsWith('/plan') ? undefined : (status.link ?? (await linkTo(ports, commit)));
  // Decided as it is sent, since the repository may have been opened while the status waited.
  const isForAnyone = status.inPublic !== undefined && (await isPublic({ ...ports, forge }));
  const wordsOf = ({ inPublic, ...full }: Announcement): CommitStatus =>
    isForAnyone ? { ...full, ...inPublic } : full;
  const attempt = { context: status.context, since: now() };
  const recorded = await modify(state.outbox, commit, (item) => {
    const known = item && doubting(item, now());
    return known && { ...known, unanswered: [...(known.unanswered ?? []), attempt] };
  });
  if (!recorded) return undefined;

  const last = recorded.value.posted.find((other) => isSameCheck(other, status));
  const delivery: Delivery =
    last && sameJson(wordsOf(last), wordsOf(status))
      ? { outcome: 'delivered' }
      : await forge.setStatus(commit, { ...wordsOf(status), link }, recorded.value.deferred !== undefined);
  if (delivery.outcome !== 'delivered') log('warn', `Status not posted: ${delivery.reason}`, { commit });
  await modify(state.outbox, commit, (item) => {
    const answered = item && {
      ...item,
      unanswered: item.unanswered?.filter((other) => !sameJson(other, attempt)),
    };
    if (!answered || delivery.outcome === 'deferred') return answered;
    return { ...answered, posted: withStatus(answered.posted, status), deferred: undefined };
  });
  return delivery;
}

/** Once the sender of an unanswered post is surely dead, what the Git host shows is unknown, so it is told again. */
function doubting({ posted, unanswered = [], ...rest }: OutboxItem, now: number): OutboxItem {
  const lost = unanswered.filter(({ since }) => now - since > LONGEST_INVOCATION);
  const isDoubtful = (status: CommitStatus) => lost.some(({ context }) => context === status.context);
  return {
    ...rest,
    posted: posted.map((status) =>
      isDoubtful(status) ? { ...status, description: '', inPublic: undefined } : status,
    ),
    unanswered: unanswered.filter((attempt) => !lost.includes(attempt)),
  };
}

/** A commit's status always starts as pending, also when there was nothing to do. */
function unpostedIn({ wanted, posted }: OutboxItem, apply: string): Announcement[] {
  const unposted = wanted.filter((status) => !posted.some((other) => sameJson(status, other)));
  const skipsPending =
    !statusIn(posted, apply) && (statusIn(wanted, apply)?.state ?? 'pending') !== 'pending';
  return skipsPending ? [{ context: apply, ...APPLYING }, ...unposted] : unposted;
}
