import type { Notice } from '../../report/notices/model.ts';
import { describeDelay, ofMissed, WITHOUT_DETAILS } from '../../report/notices/words.ts';
import type { Ports } from '../context.ts';
import { backOff, isDue, queuedDelay } from '../outbox/back-off.ts';
import type { Channel, ChatMessage } from '../ports/channel.ts';
import type { Delivery } from '../ports/forge.ts';
import { linkTo } from '../status/links.ts';
import { exclusively, sendOnce } from '../store/mutex.ts';
import { modify } from '../store/tables.ts';
import { CLOCK_TOLERANCE, HOUR, MINUTE, SECOND } from '../time.ts';
import { isOpen } from './incidents.ts';
import type { ChannelState, NoticeLog } from './rows.ts';

export const LOG = 'log';

/** Slack takes one message a second. */
const PACE = SECOND + CLOCK_TOLERANCE;
const LONGEST_DELAY = 10 * MINUTE;
/** After this, a failure that looked like the channel's may be the message's. */
const DOUBTED_AFTER = 10 * MINUTE;
const LATE_AFTER = 5 * MINUTE;

/** Where a channel stands in the log. What was seen at another address, or before it was last set, is void. */
export async function readChannel(
  { state }: Pick<Ports, 'state'>,
  { name, addressTag }: Channel,
  log: NoticeLog,
) {
  const stored = (await state.channels.get(name))?.value;
  const next = Math.max(stored?.next ?? 0, log.starts[name] ?? log.next);
  const { failure, deliveredAt } = stored?.addressTag === addressTag && stored.next === next ? stored : {};
  const dueAt = failure?.retryAt ?? (deliveredAt ?? 0) + PACE;
  return { next, waiting: log.next - next, failure, deliveredAt, dueAt };
}

/** The notices that some channel has yet to get. */
export async function undelivered(ports: Ports, log: NoticeLog): Promise<Notice[]> {
  const channels = await Promise.all(ports.channels.map((channel) => readChannel(ports, channel, log)));
  const most = Math.max(...channels.map(({ waiting }) => waiting));
  return most > 0 ? log.notices.slice(-most) : [];
}

async function wake(ports: Ports, channel: Channel, log: NoticeLog): Promise<void> {
  const { waiting, dueAt } = await readChannel(ports, channel, log);
  const seconds = queuedDelay(dueAt - ports.now());
  if (waiting <= 0 || seconds === undefined) return;
  const message = { type: 'notify', channel: channel.name } as const;
  if (isDue(ports, dueAt)) return ports.queue.send(message);
  // By address, so that a new one does not wait for the retry of the old.
  const key = `notify-${channel.name}-${channel.addressTag}`;
  await sendOnce(ports, key, message, seconds, seconds * SECOND - CLOCK_TOLERANCE);
}

/** Queues a delivery for each channel that has notices waiting. */
export async function wakeChannels(ports: Ports, log: NoticeLog): Promise<void> {
  for (const channel of log.notices.length > 0 ? ports.channels : []) await wake(ports, channel, log);
}

/** Posts one notice. Each channel has its own messages and mutex, so a slow one holds up nothing else. */
export async function notify(ports: Ports<'forge'>, name: string): Promise<void> {
  const channel = ports.channels.find((each) => each.name === name);
  if (!channel) return;
  await exclusively(ports, `channel-${name}`, { type: 'notify', channel: name }, async () => {
    const log = (await ports.state.notices.get(LOG))?.value;
    if (!log) return;
    await postNext(ports, channel, log);
    await wake(ports, channel, log);
  });
}

async function postNext(ports: Ports<'forge'>, channel: Channel, log: NoticeLog): Promise<void> {
  const { state, now } = ports;
  const { next, waiting, failure, dueAt } = await readChannel(ports, channel, log);
  if (waiting <= 0 || !isDue(ports, dueAt)) return;
  const missed = Math.max(waiting - log.notices.length, 0);
  const notice = log.notices.at(-waiting) ?? summaryOf(log, missed, now());
  const message = await messageOf(ports, notice);
  const delivery = await channel.post(
    failure?.isBriefNext ? { ...message, lines: [WITHOUT_DETAILS] } : message,
  );

  if (delivery.outcome !== 'delivered') ports.log('warn', `Notice not posted: ${delivery.reason}`);
  const { name, addressTag } = channel;
  await modify(state.channels, name, (latest): ChannelState | undefined => {
    // A sender that stalled past its mutex must not move the channel back.
    if (latest && latest.next > next) return undefined;
    return delivery.outcome === 'delivered'
      ? { next: next + Math.max(missed, 1), addressTag, deliveredAt: now() }
      : { next, addressTag, failure: afterFailure(ports, failure, delivery) };
  });
}

/**
 * No answer tells for sure whether the message or the channel is at fault: a Teams workflow that is off answers 400.
 * So nothing is dropped. The title alone is tried, and if that arrives, the notice counts as sent.
 */
function afterFailure(
  ports: Ports,
  before: ChannelState['failure'],
  delivery: Exclude<Delivery, { outcome: 'delivered' }>,
): ChannelState['failure'] {
  const { retryAfterSeconds = 0 } = delivery.outcome === 'deferred' ? delivery : {};
  const asked = Math.min(retryAfterSeconds * SECOND, HOUR);
  const deferred = backOff(ports, before?.first ?? ports.now(), asked, LONGEST_DELAY);
  const failure = { ...deferred, reason: delivery.reason };
  const isDoubted = delivery.outcome === 'refused' || deferred.last - deferred.first >= DOUBTED_AFTER;
  return isDoubted && asked === 0 && !before?.isBriefNext
    ? { ...failure, retryAt: deferred.last + PACE, isBriefNext: true }
    : failure;
}

function summaryOf({ notices: [oldest], incidents }: NoticeLog, missed: number, now: number): Notice {
  const keptFrom = oldest?.time ?? now;
  const standing = incidents.filter((each) => isOpen(each) && each.toldAt <= keptFrom);
  return { ...ofMissed(missed, standing), commit: oldest?.commit, time: now };
}

async function messageOf(ports: Ports<'forge'>, notice: Notice): Promise<ChatMessage> {
  const { tone, title, lines, links = [], commit, time } = notice;
  const page = commit && (await linkTo(ports, commit));
  const url = page ?? (commit && ports.forge?.commitUrl(commit));
  return {
    tone,
    title: `[${ports.deployment.name}] ${title}`,
    lines: ports.now() - time > LATE_AFTER ? [describeDelay(time), ...lines] : lines,
    links: url ? [...links, { label: page ? 'Open the status page' : 'Open the commit', url }] : links,
  };
}
