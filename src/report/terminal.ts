import { atCommit } from '../core/commit.ts';
import type { Action, Change, Difference } from '../core/plan/change.ts';
import { isError, type Diagnostic } from '../core/diagnostic.ts';
import { labelOf } from '../core/id.ts';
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
  return [
    ...worthShowing.map((change) => formatChange(change, paint)),
    paint('bold', `Plan: ${countActions(changes)}.`),
  ].join('\n\n');
}

function formatChange(change: Change, paint: Paint): string {
  const { id, action, risk, reason, fields, unapplied, notes, steps = [] } = change;
  const [sign, colour] = SIGNS[action];
  const where = paint('dim', `in ${inert(homeOf(id))}`);
  const warning =
    risk === 'safe' || action === 'blocked'
      ? ''
      : paint(risk === 'unrated' ? 'yellow' : 'red', ` (${RISK_IN_WORDS[risk]})`);
  const details = [
    ...fields.map((field) => formatField(field, action, paint)),
    ...(reason === undefined ? [] : [inert(reason)]),
    ...steps.map((step, at) => `step ${at + 1}: ${inert(step)}`),
    ...[...unapplied.map(describeUnapplied), ...notes].map((note) => paint('dim', `note: ${inert(note)}`)),
  ];
  const heading = `${paint(colour, `${sign} ${action}`)} ${paint('bold', inert(labelOf(change)))} ${where}${warning}`;
  return [heading, ...details.map((detail) => `    ${detail}`)].join('\n');
}

function formatField({ path, from, to, risk }: Difference, action: Action, paint: Paint): string {
  const values = action === 'create' ? describeValue(to) : `${describeValue(from)} → ${describeValue(to)}`;
  return (
    inert(`${path}: ${values}`) + (risk === 'safe' || action === 'blocked' ? '' : paint('dim', `  ${risk}`))
  );
}
