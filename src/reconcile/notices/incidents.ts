import { own } from '../../core/json/value.ts';
import type { Topic } from '../../report/notices/model.ts';
import { HOUR, MINUTE, SECOND } from '../time.ts';
import type { Condition } from './conditions.ts';
import type { Gathering, Incident, Member } from './rows.ts';

// What is news, when it is told and when it has cleared. No I/O.

/** What comes back within this time was never really over. */
export const FLAPS_WITHIN = 30 * MINUTE;
/** A sweep through the portal is one piece of news, although each change in it is found by itself. */
export const SWEEP_ENDS_AFTER = 30 * SECOND;
export const LONGEST_GATHERING = 5 * MINUTE;
const JOINS_WITHIN = HOUR;

export interface Moment {
  readonly now: number;
  readonly commit?: string;
  readonly isCompared: boolean;
  readonly isAtRest: boolean;
}

type News = ReadonlyMap<string, readonly string[]>;

/** Each hold needs an approval of its own, however soon it follows the last. */
const memoryOf = (topic: Topic) => (topic === 'held' ? 0 : FLAPS_WITHIN);

export const isOpen = ({ clearedAt }: Incident): boolean => clearedAt === undefined;

export const isForgotten = ({ topic, clearedAt = Infinity }: Incident, now: number): boolean =>
  now - clearedAt >= memoryOf(topic);

/** An open incident as it stands now. It clears once all its members are well. */
export function follow(incident: Incident, { wrong, isWell }: Condition, now: number): Incident {
  const hasRecovered = ({ wellSince = Infinity }: Member) => now - wellSince >= memoryOf(incident.topic);
  const members = Object.entries(incident.members).flatMap(([key, member]): [string, Member][] => {
    if (!wrong.has(key)) return [[key, isWell(key) ? { wellSince: now, ...member } : member]];
    // Its new trouble is not this incident's.
    return hasRecovered(member) ? [] : [[key, { causes: member.causes }]];
  });
  const isOver = members.every(([key, member]) =>
    incident.isFlapping ? isWell(key) && hasRecovered(member) : isWell(key),
  );
  return { ...incident, members: Object.fromEntries(members), clearedAt: isOver ? now : undefined };
}

/** What is wrong, and has not been told in any of these incidents. */
export function newsIn({ wrong }: Condition, incidents: readonly Incident[]): News {
  const isTold = (key: string, cause: string) =>
    incidents.some(({ members }) => own(members, key)?.causes.includes(cause));
  return new Map([...wrong].filter(([key, causes]) => !causes.every((cause) => isTold(key, cause))));
}

const membersOf = (news: Iterable<readonly [string, readonly string[]]>) =>
  Object.fromEntries(Array.from(news, ([key, causes]) => [key, { causes }]));

/** A large commit may fail for longer than news is kept back. More of the same is no news. */
export function withLatecomers(incident: Incident, news: News, { now, commit }: Moment): Incident {
  if (!incident.isEarly || incident.commit !== commit || now - incident.toldAt > JOINS_WITHIN)
    return incident;
  const told = new Set(Object.values(incident.members).flatMap(({ causes }) => causes));
  const late = [...news].filter(([, causes]) => causes.every((cause) => told.has(cause)));
  return { ...incident, members: { ...membersOf(late), ...incident.members } };
}

/** A failure that is being tried again is not wrong for the moment, so its wait ends only when the work does. */
export function gather(before: Gathering | undefined, { size: count }: News, { now, isAtRest }: Moment) {
  if (count === 0) return isAtRest ? undefined : before;
  return { count, first: before?.first ?? now, last: before && count <= before.count ? before.last : now };
}

/** When there is no more to come, or it has waited long enough. A hold waits only for its sync to save them all. */
export function tellAt(topic: Topic, { first, last }: Gathering, { isCompared, isAtRest }: Moment): number {
  const isWhole = { source: true, errors: true, held: isCompared, failed: isAtRest, drift: isAtRest }[topic];
  const whenQuiet = topic === 'drift' ? last + SWEEP_ENDS_AFTER : last;
  return Math.min(isWhole ? whenQuiet : Infinity, first + LONGEST_GATHERING);
}

/** `cleared` are the incidents of its topic that have lately cleared. */
export function openIncident(
  topic: Topic,
  news: News,
  cleared: readonly Incident[],
  { now, commit, isAtRest }: Moment,
): Omit<Incident, 'subject'> {
  const isBack = (key: string) => cleared.some((each) => each.commit === commit && own(each.members, key));
  return {
    topic,
    commit,
    toldAt: now,
    members: membersOf(news),
    isEarly: (topic === 'failed' && !isAtRest) || undefined,
    isFlapping: [...news.keys()].some(isBack) || undefined,
  };
}
