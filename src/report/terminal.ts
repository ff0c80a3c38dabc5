import { atCommit } from '../core/commit.ts';
import type { Action, Change, Difference } from '../core/plan/change.ts';
import { isError, type Diagnostic } from '../core/diagnostic.ts';
import { labelOf } from '../core/id.ts';
import { describeException, headingOf, titleOf } from './alike-words.ts';
import { fieldAt, groupAlike, varies, type Alike, type Side } from './alike.ts';
import { countActions, describeUnapplied, describeValue, plural, RISK_IN_WORDS, homeOf } from './describe.ts';

export type Colour = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';
export type Paint = (colour: Colour, text: string) => string;

/** Text from a manifest or from Azure must not move the cursor, recolour the screen or forge a line. */
export const inert = (text: string): string =>
  text.replaceAll('\t', ' ').replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');

const LONGEST_FRAME_LINE = 200;

export function formatDiagnostic(diagnostic: Diagnostic, paint: Paint): string {
  const { severity, code, message, file, line, column, commit, frame } = diagnostic;
  const colour = severity === 'error' ? 'red' : 'yellow';
  const place = file === '' ? '' : `${paint('bold', `${inert(file)}:${line}:${column}`)}${atCommit(commit)} `;
  const heading = `${place}${paint(colour, severity)} ${inert(message)} ${paint('dim', `[${code}]`)}`;
  if (!frame) return heading;

  const width = String(frame.firstLine + frame.lines.length).length;
  const gutter = (label: string) => paint('dim', `  ${label.padStart(width)} |`);
  const rows = frame.lines.flatMap((text, offset) => {
    const number = frame.firstLine + offset;
    const row = `${gutter(String(number))} ${inert(text).slice(0, LONGEST_FRAME_LINE)}`.trimEnd();
    const isPointedAt = number === line && column <= LONGEST_FRAME_LINE;
    return isPointedAt ? [row, `${gutter('')} ${' '.repeat(column - 1)}${paint(colour, '^')}`] : [row];
  });
  return [heading, ...rows, ''].join('\n');
}

export function countDiagnostics(diagnostics: readonly Diagnostic[]): string {
  const errors = diagnostics.filter(isError).length;
  return `${plural(errors, 'error')}, ${plural(diagnostics.length - errors, 'warning')}`;
}

const SIGNS: Readonly<Record<Action, readonly [string, Colour]>> = {
  none: ['=', 'dim'],
  adopt: ['=', 'cyan'],
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  replace: ['±', 'red'],
  delete: ['-', 'red'],
  orphan: ['○', 'cyan'],
  blocked: ['!', 'red'],
  unknown: ['?', 'red'],
};

export function formatPlan(changes: readonly Change[], paint: Paint): string {
  const worthShowing = changes.filter(
    ({ action, unapplied, notes }) => action !== 'none' || unapplied.length + notes.length > 0,
  );
  const groups = groupAlike(worthShowing, (change) => ({
    ...change,
    remarks: remarksOn(change, paint).join('\n'),
  }));
  return [
    ...groups.map((group) => formatGroup(group, paint)),
    paint('bold', `Plan: ${countActions(changes)}.`),
  ].join('\n\n');
}

const remarksOn = ({ reason, steps = [], unapplied, notes }: Change, paint: Paint) => [
  ...(reason === undefined ? [] : [inert(reason)]),
  ...steps.map((step, at) => `step ${at + 1}: ${inert(step)}`),
  ...[...unapplied.map(describeUnapplied), ...notes].map((note) => paint('dim', `note: ${inert(note)}`)),
];

const placeOf = (change: Change) => inert(`${labelOf(change)} in ${homeOf(change.id)}`);

function formatGroup(group: Alike<Change>, paint: Paint): string {
  const [{ item: change, action, fields }, ...others] = group.members;
  const { id, risk } = change;
  const [sign, colour] = SIGNS[action];
  const verb = paint(colour, `${sign} ${action}`);
  const title =
    others.length > 0
      ? titleOf(verb, group, (count) => paint('bold', count))
      : `${verb} ${paint('bold', inert(labelOf(change)))} ${paint('dim', `in ${inert(homeOf(id))}`)}`;
  const warning =
    risk === 'safe' || action === 'blocked'
      ? ''
      : paint(risk === 'unrated' ? 'yellow' : 'red', ` (${RISK_IN_WORDS[risk]})`);
  const details = [
    ...fields.map((field, at) => formatField(field, action, (side) => varies(group, at, side), paint)),
    ...remarksOn(change, paint),
    ...(others.length > 0 ? formatMembers(group, paint) : []),
    ...group.exceptions.map(
      (each) => `${paint('yellow', 'exception, shown below:')} ${describeException(each, placeOf, inert)}`,
    ),
  ];
  return [title + warning, ...details.map((detail) => `    ${detail}`)].join('\n');
}

/** Every member, with the values that differ in columns. */
function formatMembers(group: Alike<Change>, paint: Paint): string[] {
  const { members, columns } = group;
  const headings = ['resources:', ...columns.map((column) => headingOf(group, column, inert))];
  const rows = members.map((member) => [
    `  ${placeOf(member.item)}`,
    ...columns.map(({ at, side }) => inert(describeValue(fieldAt(member, at)[side]))),
  ]);
  const widths = headings.map(({ length }, at) =>
    rows.reduce((widest, cells) => Math.max(widest, cells[at]?.length ?? 0), length),
  );
  const lineOf = (cells: readonly string[]) =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  return [paint('dim', lineOf(headings)), ...rows.map(lineOf)];
}

function formatField(
  field: Difference,
  action: Action,
  differs: (side: Side) => boolean,
  paint: Paint,
): string {
  const { path, risk } = field;
  const valueOf = (side: Side) => (differs(side) ? '(differs)' : describeValue(field[side]));
  const values = action === 'create' ? valueOf('to') : `${valueOf('from')} → ${valueOf('to')}`;
  return (
    inert(`${path}: ${values}`) + (risk === 'safe' || action === 'blocked' ? '' : paint('dim', `  ${risk}`))
  );
}
