import type { Action, Change, Difference, Risk, Unapplied } from '../core/plan/change.ts';
import { groupNameOf, looksLikeId, nameOf, scopeOf, subscriptionNameOf } from '../core/id.ts';
import { canonical, isList, isObject, sameJson, type Json } from '../core/json/value.ts';

const LONGEST_VALUE = 200;
/** What a plan shows in place of a value. */
const STAND_IN = /^\((known after apply|not shown|secret [\w, -]+)\)$/;

export function describeValue(value: Json | undefined): string {
  if (value === undefined) return '(not set)';
  const text = typeof value === 'string' && STAND_IN.test(value) ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** Whether both sides are lists, and too long to show whole. */
export const isAbridged = ({ from, to }: Pick<Difference, 'from' | 'to'>): boolean =>
  isList(from) && isList(to) && Math.max(canonical(from).length, canonical(to).length) > LONGEST_VALUE;

/** Both sides of a difference, made short in ways that never hide what differs. */
export function describeSides({ from, to }: Pick<Difference, 'from' | 'to'>): [string, string] {
  if (isList(from) && isList(to) && isAbridged({ from, to })) {
    const [before, after] = [new Set(from.map(canonical)), new Set(to.map(canonical))];
    const [gone, added] = [
      from.filter((entry) => !after.has(canonical(entry))),
      to.filter((entry) => !before.has(canonical(entry))),
    ];
    const shared = ` and ${from.length - gone.length} on both sides`;
    if (gone.length + added.length > 0) return [describeValue(gone) + shared, describeValue(added) + shared];
  }
  const [before, after] = [withShortIds(from), withShortIds(to)];
  return sameJson(before, after)
    ? [describeValue(from), describeValue(to)]
    : [describeValue(before), describeValue(after)];
}

/** The name of the group that a resource is in. Empty for a group, and outside of any. */
export const enclosingGroupOf = (id: string): string => groupNameOf(scopeOf(id) ?? '');

/** The name of the group that an id is or lies in, or else of its subscription or management group. */
export const homeOf = (id: string): string =>
  groupNameOf(id) || subscriptionNameOf(id) || nameOf(scopeOf(id) ?? '') || 'the tenant';

/** A reference as its group, type and name. */
function withShortIds(value: Json | undefined): Json | undefined {
  const isReference = isObject(value) && Object.keys(value).length === 1;
  const id = isReference ? value.id : value;
  if (typeof id !== 'string' || !looksLikeId(id)) return value;
  return id.replace(/^\/subscriptions\/[^/]+\/resourceGroups\/([^/]+)\/providers\/[^/]+/i, '…/$1/…');
}

export function describeUnapplied({ why, path, from, to }: Unapplied): string {
  if (path === '') return why === 'contested' ? 'something keeps deleting it' : 'it was deleted in Azure';
  const [live, desired] = [describeValue(from), describeValue(to)];
  switch (why) {
    case 'ignored':
      return `${path}: sent ${desired}, but Azure kept ${live}`;
    case 'contested':
      return `${path}: something keeps changing ${desired} to ${live}, so it is no longer corrected`;
    case 'undeclared':
      return `${path} was added in Azure: declare it, remove it, or put it under lifecycle.ignore`;
    case 'reported':
    case 'proposed':
      return `${path}: Git says ${desired} and Azure has ${live}`;
  }
}

/** Joins clauses into one reason. Nothing, if there are none. */
export const sentences = (clauses: readonly string[]): string | undefined =>
  clauses.length > 0 ? `${clauses.join('; ')}.` : undefined;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Why a change is what it is, or what is worth knowing of one that is none. */
export function reasonFor({ reason, unapplied, notes }: Change): string | undefined {
  const parts = [reason, sentences([...unapplied.map(describeUnapplied), ...notes])].filter(Boolean);
  return parts.length > 0 ? parts.join(' ') : undefined;
}

const COUNTED: readonly (readonly [Action, string])[] = [
  ['create', 'to create'],
  ['update', 'to update'],
  ['replace', 'to replace'],
  ['delete', 'to delete'],
  ['adopt', 'to adopt'],
  ['orphan', 'to leave behind'],
  ['blocked', 'blocked'],
  ['unknown', 'unreadable'],
  ['none', 'unchanged'],
];

/** `2 to create, 1 to update, 9 unchanged`. */
export function countActions(changes: readonly Pick<Change, 'action'>[]): string {
  const counts = COUNTED.map(
    ([action, words]) => [changes.filter((change) => change.action === action).length, words] as const,
  );
  return (
    counts
      .filter(([count]) => count > 0)
      .map((count) => count.join(' '))
      .join(', ') || 'no resources'
  );
}

export const RISK_IN_WORDS: Readonly<Record<Risk, string>> = {
  safe: 'safe',
  unrated: 'risk not rated',
  disruptive: 'can cut traffic or access, or weaken a protection',
  restart: 'restarts it',
  irreversible: 'cannot be undone',
  destructive: 'destroys it',
};
