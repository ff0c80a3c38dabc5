import { own } from '../core/json/value.ts';
import type { Action } from '../core/plan/change.ts';
import { fieldAt, type Alike, type Column, type Departure, type Exception, type Shown } from './alike.ts';
import { RISK_IN_WORDS } from './describe.ts';

const MOST_DEPARTURES = 3;
const WORD = /[A-Z][a-z]+SQL|[A-Z]+(?![a-z])|[A-Z][a-z]+/g;
const SPELLINGS = { Azure: 'Azure', Cname: 'CNAME', Dns: 'DNS', Nat: 'NAT', Txt: 'TXT' };

/** `40 public IP addresses`. A kind that is more than words, such as an ARM type, is left to the members' names. */
export function countOf({ members }: Alike<unknown>): string {
  const [{ kind }] = members;
  const words = kind.match(WORD) ?? [];
  if (words.join('') !== kind) return `${members.length} resources`;
  const spelt = (word: string) =>
    own(SPELLINGS, word) ?? (/^.[a-z]+$/.test(word) ? word.toLowerCase() : word);
  const stem = words
    .map(spelt)
    .join(' ')
    .replace(/(?<![aeiou])y$/, 'ie')
    .replace(/(s|x)$/, '$1e');
  return `${members.length} ${stem}s`;
}

/** `update: the same change in 40 subnets`. */
export function titleOf(verb: string, group: Alike<unknown>, mark = (words: string) => words): string {
  const count = countOf(group);
  const [{ action }] = group.members;
  if (action === 'none' || action === 'unknown') return `${verb} ${mark(count)}`;
  return `${verb}: ${mark(`the same change in ${count}`)}${group.columns.length > 0 ? ', with different values' : ''}`;
}

/** `tags.owner after`. */
export function headingOf(
  { members: [first] }: Alike<unknown>,
  { at, side }: Column,
  quote: (path: string) => string,
): string {
  const when = first.action === 'create' ? '' : side === 'from' ? ' now' : ' after';
  return quote(fieldAt(first, at).path) + when;
}

const INSTEAD: Readonly<Record<Action, string>> = {
  none: 'no change',
  adopt: 'adopted',
  create: 'created',
  update: 'updated in place',
  replace: 'replaced',
  delete: 'deleted',
  orphan: 'left in Azure',
  blocked: 'cannot be applied',
  unknown: 'cannot be read',
};

function describeDeparture(
  departure: Departure,
  { action, risk = 'unrated' }: Shown,
  quote: (path: string) => string,
): string {
  const verb = action === 'create' ? 'set' : 'change';
  switch (departure.in) {
    case 'action':
      return INSTEAD[action];
    case 'risk':
      return `another risk (${RISK_IN_WORDS[risk]})`;
    case 'remarks':
      return 'another reason, hold, step or note';
    case 'extra':
      return `also ${verb}s ${quote(departure.path)}`;
    case 'missing':
      return `does not ${verb} ${quote(departure.path)}`;
    case 'from':
      return `another old value of ${quote(departure.path)}`;
    case 'to':
      return `another new value of ${quote(departure.path)}`;
    case 'rating':
      return `another risk or cause for ${quote(departure.path)}`;
  }
}

/** Which an exception is, and how it differs from its rule, in a line. */
export function describeException<T>(
  { group, departures }: Exception<T>,
  nameOf: (item: T) => string,
  quote: (path: string) => string,
): string {
  const [first, ...others] = group.members;
  const name = nameOf(first.item) + (others.length > 0 ? ` and ${others.length} more` : '');
  const clauses = departures
    .slice(0, MOST_DEPARTURES)
    .map((departure) => describeDeparture(departure, first, quote));
  const more = departures.length - clauses.length;
  const how = [...clauses, ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
  return `${name}: ${how || 'other values'}`;
}
