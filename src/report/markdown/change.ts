import { labelOf, parseId } from '../../core/id.ts';
import { isUndecided, type Action, type Change, type Difference, type Risk } from '../../core/plan/change.ts';
import type { Shown, Side } from '../alike.ts';
import { describeSides, describeUnapplied, enclosingGroupOf, plural } from '../describe.ts';
import type { PreviewedChange } from '../preview.ts';
import { code, folded, link, list, paragraphs, prose, table } from './text.ts';

const MOST_FIELDS = 60;
const MOST_NOTABLE = 8;
const LONGEST_NOTE = 500;
const SEE_BELOW = '_differs, see below_';

export const VERBS: Readonly<Record<Action, string>> = {
  create: '🟢 Create',
  update: '🟡 Update',
  replace: '🔴 Replace',
  delete: '🔴 Delete',
  adopt: '🔵 Adopt',
  orphan: '⚪ Leave in Azure',
  blocked: '⛔ Cannot apply',
  unknown: '❓ Cannot read',
  none: '⚪ No change to',
};

const RISK_NOTES: Readonly<Record<Risk, string>> = {
  safe: 'Safe',
  unrated: 'Not rated: judge it yourself',
  disruptive: '**Can cut traffic or access, or weaken a protection**',
  restart: '**Causes a restart**',
  irreversible: '**Cannot be undone**',
  destructive: '**Destroys it**',
};

export function nameInComment(subject: { readonly id: string; readonly kind: string }, url?: string): string {
  if (!parseId(subject.id)) return link(code(subject.id), url);
  const group = enclosingGroupOf(subject.id);
  return `${link(code(labelOf(subject)), url)}${group && ` in ${code(group)}`}`;
}

export function valueCells(field: Difference): [string, string] {
  const [from, to] = describeSides(field);
  return [
    field.from === undefined ? '_not set_' : code(from),
    field.to === undefined ? '_not set_' : code(to),
  ];
}

export const shortPath = (path: string): string => path.replace(/^properties\./, '');

/** Where one change stands for a group: what the rows of its members say instead. */
interface Varying {
  readonly differs: (field: Difference, side: Side) => boolean;
  readonly hasOwnHolds: boolean;
}

const NOTHING_VARIES: Varying = { differs: () => false, hasOwnHolds: false };

/** One resource's section of the comment. */
export const formatChange = (entry: PreviewedChange, isPublic: boolean): string =>
  paragraphs(
    `#### ${VERBS[entry.change.action]} ${nameInComment(entry.change, entry.urlOf(''))}`,
    formatBody(entry, isPublic, NOTHING_VARIES),
  );

/** What is below a section's heading. A public one has no column for live values. */
export function formatBody(entry: PreviewedChange, isPublic: boolean, varying: Varying): string {
  const isCreate = entry.change.action === 'create';
  return paragraphs(
    [formatLead(entry, varying.hasOwnHolds), isCreate && formatNotable(entry, varying)]
      .filter(Boolean)
      .join(' '),
    isCreate ? formatValues(entry, varying) : formatDifferences(entry, isPublic, varying),
    formatStepsAndNotes(entry.change),
  );
}

/** What `formatBody` shows, less the fingerprint, which each member of a group can have for itself. */
export function shownInComment(entry: PreviewedChange): Shown {
  const { id, kind, action, risk } = entry.change;
  const remarks = paragraphs(formatLead(entry, true), formatStepsAndNotes(entry.change));
  return { id, kind, action, risk, fields: fieldsShown(entry.change), remarks };
}

const fieldsShown = ({ action, fields }: Change) =>
  fields.filter(({ refusal }) => action !== 'blocked' || refusal !== undefined);

function formatLead(entry: PreviewedChange, hasOwnHolds: boolean): string {
  const { change, approvalNeeded: needed, waits, isReleased } = entry;
  const { action, reason, risk } = change;
  const saysRisk = (action === 'create' && !(needed && risk === 'safe')) || isRiskUnsaid(change);
  const knowing = needed?.reason === undefined ? '' : `, knowing that ${prose(needed.reason)}`;
  const lead = [
    isReleased && '**This was waiting already, and merging sets it off.**',
    reason && prose(reason),
    saysRisk && `${RISK_NOTES[risk]}.`,
    waits && (waits.for === 'obstacle' ? `**${prose(waits.reason)}**` : 'It will wait.'),
    needed &&
      (needed.approvedBy === undefined
        ? `Held ${hasOwnHolds ? 'for approval' : `as ${code(needed.fingerprint)}`}.`
        : `**Approved** by ${code(needed.approvedBy)}${knowing}.`),
  ];
  return lead.filter(Boolean).join(' ');
}

function formatStepsAndNotes({ steps = [], unapplied, notes }: Change): string {
  const short = (text: string) => prose(text.slice(0, LONGEST_NOTE));
  return paragraphs(
    steps.length > 0 &&
      paragraphs('In this order:', steps.map((step, at) => `${at + 1}. ${short(step)}`).join('\n')),
    list([...unapplied.map(describeUnapplied), ...notes].map(short)),
  );
}

/** Whether the change is graver than its verb or any of its rows tell. */
const isRiskUnsaid = (change: Change) =>
  change.risk !== 'safe' &&
  change.risk !== 'destructive' &&
  !isUndecided(change) &&
  change.fields.every(({ risk }) => risk !== change.risk);

function fieldTable(
  headings: readonly string[],
  fields: readonly Difference[],
  cells: (field: Difference) => string[],
): string {
  const left = fields.length - MOST_FIELDS;
  return paragraphs(
    fields.length > 0 && table(headings, fields.slice(0, MOST_FIELDS).map(cells)),
    left > 0 && `_And ${plural(left, 'more field')}._`,
  );
}

function sharedCells(field: Difference, { differs }: Varying): [string, string] {
  const [from, to] = valueCells(field);
  return [differs(field, 'from') ? SEE_BELOW : from, differs(field, 'to') ? SEE_BELOW : to];
}

function formatNotable({ change, urlOf }: PreviewedChange, { differs }: Varying): string {
  const notable = change.fields.filter((field) => field.isNotable && !differs(field, 'to'));
  const inline = (field: Difference) =>
    `${link(prose(shortPath(field.path)), urlOf(field.path))} ${valueCells(field)[1]}`;
  return notable.slice(0, MOST_NOTABLE).map(inline).join(' · ');
}

function formatValues({ change, urlOf }: PreviewedChange, varying: Varying): string | false {
  const fields = change.fields.filter((field) => !varying.differs(field, 'to'));
  const cells = (field: Difference) => [link(code(field.path), urlOf(field.path)), valueCells(field)[1]];
  const summary = plural(fields.length, varying === NOTHING_VARIES ? 'field' : 'shared field');
  return fields.length > 0 && folded(summary, fieldTable(['Field', 'Value'], fields, cells));
}

function formatDifferences(
  { change, isReleased, urlOf }: PreviewedChange,
  isPublic: boolean,
  varying: Varying,
): string {
  return fieldTable(
    ['Field', ...(isPublic ? [] : ['Now']), 'After', 'Risk'],
    fieldsShown(change),
    (field) => [
      link(code(field.path), urlOf(field.path)),
      ...sharedCells(field, varying).slice(isPublic ? 1 : 0),
      riskOf(field, change) + (field.drift && !isReleased ? ' (was due anyway)' : ''),
    ],
  );
}

function riskOf({ risk, restarts, refusal }: Difference, change: Change): string {
  if (change.action === 'replace')
    return refusal === undefined ? 'Comes with the replacement' : '**Forces the replacement**';
  if (refusal !== undefined) return '**Cannot change**';
  if (restarts && risk !== 'restart')
    return risk === 'safe' || risk === 'unrated'
      ? RISK_NOTES.restart
      : `${RISK_NOTES[risk]}. ${RISK_NOTES.restart}`;
  return risk === 'safe' && (isRiskUnsaid(change) || change.action === 'delete')
    ? 'As above'
    : RISK_NOTES[risk];
}
