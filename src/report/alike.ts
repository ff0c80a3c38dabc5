import { canonical } from '../core/json/value.ts';
import type { Change, Difference } from '../core/plan/change.ts';
import { isAbridged } from './describe.ts';
import { byName, groupsOf } from './groups.ts';

/** Fewer changes than this are read more easily one by one. */
export const FEWEST_ALIKE = 4;
const MOST_COLUMNS = 8;
/** A value sorts changes into groups if so few variants of it cover so large a part of them. */
const [MOST_VARIANTS, COVERED] = [5, 3 / 4];
/** A group is at least this many times as large as an exception to it. */
const RULE_TO_EXCEPTION = 2;

const SIDES = ['from', 'to'] as const;
export type Side = (typeof SIDES)[number];

/** All that a reader is shown of a change. What is not shown must not be here, or groups would tell it. */
export interface Shown
  extends Pick<Change, 'id' | 'kind' | 'action' | 'fields'>, Partial<Pick<Change, 'risk'>> {
  /** What is said beside the fields, such as a reason. Changes are alike only if it is the same. */
  readonly remarks: string;
}

export interface Member<T> extends Shown {
  readonly item: T;
}

/** One side of the field at a position. */
export interface Column {
  readonly at: number;
  readonly side: Side;
}

/** Changes that differ only in their names and in `columns`, or one change by itself. */
export interface Alike<T> {
  /** Each has the same fields at the same positions. */
  readonly members: readonly [Member<T>, ...Member<T>[]];
  readonly columns: readonly Column[];
  /** Changes that are nearly the same. Each is in a group of its own, and not among the members. */
  readonly exceptions: Exception<T>[];
}

export interface Exception<T> {
  readonly group: Alike<T>;
  readonly departures: readonly Departure[];
}

export type Departure =
  | { readonly in: 'action' | 'risk' | 'remarks' }
  | { readonly in: Side | 'extra' | 'missing' | 'rating'; readonly path: string };

/** Puts each item into exactly one group. Members are sorted by name. Groups keep the order of the items, but exceptions follow their rule. */
export function groupAlike<T>(items: readonly T[], shownOf: (item: T) => Shown): Alike<T>[] {
  const positions = new Map(items.map((item, at) => [item, at]));
  const positionOf = ({ members }: Alike<T>) =>
    members.reduce((least, { item }) => Math.min(least, positions.get(item) ?? 0), Infinity);
  const members = items.map((item) => ({ ...shownOf(item), item })).sort(byName);
  const groups = groupsOf(members, shapeOf)
    .flatMap((same) => divide(same))
    .sort((a, b) => positionOf(a) - positionOf(b));

  const ruleFor = rulesAmong(groups);
  const rules = groups.filter((group) => {
    const found = ruleFor(group);
    found?.rule.exceptions.push({ group, departures: found.departures });
    return !found;
  });
  const withExceptions = (group: Alike<T>): Alike<T>[] => [
    group,
    ...group.exceptions.flatMap((exception) => withExceptions(exception.group)),
  ];
  return rules.flatMap(withExceptions);
}

export const varies = ({ columns }: Pick<Alike<unknown>, 'columns'>, at: number, side: Side): boolean =>
  columns.some((column) => column.at === at && column.side === side);

export function fieldAt({ fields }: Shown, at: number): Difference {
  const field = fields[at];
  if (!field) throw new RangeError(`There is no field at position ${at}.`);
  return field;
}

const ratingOf = ({ risk, restarts, drift, refusal }: Difference) =>
  [risk, Boolean(restarts), Boolean(drift), refusal !== undefined].join();
const slotOf = (field: Difference) => `${ratingOf(field)} ${Boolean(field.isNotable)} ${field.path}`;
const shapeOf = ({ kind, action, risk, remarks, fields }: Shown) =>
  JSON.stringify([kind, action, risk, remarks, fields.map(slotOf).sort()]);

const textOf = (field: Difference, side: Side) => (field[side] === undefined ? '' : canonical(field[side]));
/** A long list is shown by how it differs from the other side, so neither side can be shared alone. */
const valueOf = (field: Difference, side: Side) =>
  isAbridged(field) ? SIDES.map((each) => textOf(field, each)).join() : textOf(field, side);

/** Manifests that were written by hand may have the same fields in another order. */
function inOrderOf<T>(model: Shown, member: Member<T>): Member<T> {
  const slots = new Map(groupsOf(member.fields, slotOf).map((same) => [slotOf(same[0]), same]));
  return { ...member, fields: model.fields.flatMap((field) => slots.get(slotOf(field))?.shift() ?? []) };
}

const alone = <T>(member: Member<T>): Alike<T> => ({ members: [member], columns: [], exceptions: [] });

/** Of changes to the same fields: a value that many or most share makes a group, and one that few share makes a column. */
function divide<T>(members: readonly Member<T>[], fewest = FEWEST_ALIKE): Alike<T>[] {
  const [first, ...others] = members;
  if (!first || members.length < fewest) return members.map(alone);
  const isMost = ({ length }: readonly Member<T>[]) => length > members.length / 2;
  const aligned = [first, ...others.map((member) => inOrderOf(first, member))] as const;
  const columns: Column[] = [];
  for (const column of first.fields.flatMap((_, at) => SIDES.map((side) => ({ at, side })))) {
    const variants = groupsOf(aligned, (member) => valueOf(fieldAt(member, column.at), column.side));
    if (variants.length === 1) continue;
    const common = variants
      .filter((same) => same.length >= FEWEST_ALIKE || isMost(same))
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_VARIANTS);
    const covered = new Set(common.flat());
    if (common.some(isMost) || covered.size >= members.length * COVERED)
      return [
        // Three of four stay together, so that the fourth is named as their exception.
        ...common.flatMap((same) => divide(same, FEWEST_ALIKE - 1)),
        ...divide(aligned.filter((member) => !covered.has(member))),
      ];
    columns.push(column);
  }
  return columns.length > MOST_COLUMNS ? members.map(alone) : [{ members: aligned, columns, exceptions: [] }];
}

/** Finds the much larger group, of the same kind and with a field in common, that a group departs from least. */
function rulesAmong<T>(groups: readonly Alike<T>[]) {
  const keysOf = ({ members: [{ kind, action, fields }] }: Alike<T>) =>
    fields.flatMap((field) => {
      const key = JSON.stringify([kind, action === 'create', field.path]);
      return [key, key + textOf(field, 'to')];
    });
  const largest = new Map<string, Alike<T>>();
  for (const group of groups.filter(({ members }) => members.length > 1))
    for (const key of keysOf(group))
      if (group.members.length > (largest.get(key)?.members.length ?? 0)) largest.set(key, group);

  return (group: Alike<T>) =>
    [...new Set(keysOf(group).flatMap((key) => largest.get(key) ?? []))]
      .filter((rule) => rule.members.length >= group.members.length * RULE_TO_EXCEPTION)
      .map((rule) => ({ rule, departures: departuresOf(group, rule) }))
      .sort((a, b) => a.departures.length - b.departures.length)
      .at(0);
}

/** Only what holds for every member of the group. */
function departuresOf<T>(group: Alike<T>, rule: Alike<T>): Departure[] {
  const [[own], [usual]] = [group.members, rule.members];
  if (own.action !== usual.action) return [{ in: 'action' }];
  const positions = new Map(usual.fields.map(({ path }, at) => [path, at]));
  const paths = new Set(own.fields.map(({ path }) => path));
  const inFields = own.fields.flatMap((field, ownAt): Departure[] => {
    const { path } = field;
    const at = positions.get(path);
    if (at === undefined) return [{ in: 'extra', path }];
    const model = fieldAt(usual, at);
    const departs = (side: Side) =>
      !varies(rule, at, side) &&
      group.members.every((member) => textOf(fieldAt(member, ownAt), side) !== textOf(model, side));
    const sides = SIDES.filter(departs).map((side) => ({ in: side, path }));
    const isRatedOtherwise = own.risk === usual.risk && ratingOf(field) !== ratingOf(model);
    return sides.length === 0 && isRatedOtherwise ? [{ in: 'rating', path }] : sides;
  });
  // A blocked change may show only the fields that block it.
  const missing = own.action === 'blocked' ? [] : usual.fields.filter(({ path }) => !paths.has(path));
  const departures: Departure[] = [
    ...(own.risk === usual.risk ? [] : [{ in: 'risk' } as const]),
    ...inFields,
    ...missing.map(({ path }) => ({ in: 'missing', path }) as const),
  ];
  return departures.length === 0 && own.remarks !== usual.remarks ? [{ in: 'remarks' }] : departures;
}
