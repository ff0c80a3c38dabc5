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
export function follow(incident: Incident, { wrong, isWell }: Condition, { now, commit }: Moment): Incident {
  const hasRecovered = ({ wellSince = Infinity }: Member) => now - wellSince >= memoryOf(incident.topic);
  const members = Object.entries(incident.members).map(([key, member]): [string, Member] => {
    if (!wrong.has(key)) return [key, isWell(key) ? { wellSince: now, ...member } : member];
    // A new trouble is news. It stays a member, or the message that clears the others would name it too.
    const isNew = hasRecovered(member) || (member.wellSince !== undefined && commit !== incident.commit);
    return [key, { causes: isNew ? [] : member.causes }];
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

/** When there is no more to come, or it has waited long enough. Work on other resources may take an hour, so that is not awaited. */
export function tellAt(topic: Topic, { first, last }: Gathering, { isCompared, isAtRest }: Moment): number {
  if (topic === 'source' || topic === 'errors') return last;
  const mayGrow = topic === 'drift' || (topic === 'failed' && !isAtRest);
  const whenQuiet = mayGrow ? last + SWEEP_ENDS_AFTER : last;
  // The sync that is saving its findings may have more of them.
  return Math.min(isCompared ? whenQuiet : Infinity, first + LONGEST_GATHERING);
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
