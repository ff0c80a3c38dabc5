import { shortCommit } from '../../core/commit.ts';
import { enclosingGroupOf, plural } from '../describe.ts';
import { inert, type Colour, type Paint } from '../terminal.ts';
import { headlinesOf, type Headline } from './headline.ts';
import { badgeOf, mattersOf, noteOn, toneOf, type Matter } from './matters.ts';
import type { ResourceStatus, Status, Step, Tone } from './model.ts';
import { topicNameOf } from './topics.ts';
import {
  describeCommit,
  describeField,
  describeProposal,
  describeTime,
  listOf,
  nameFor,
  sidesOf,
  withValues,
} from './words.ts';

const PHASE_WIDTH = 9;
const MOST_FIELDS = 8;
/** Up to so many members are told one by one. */
const FEW = 3;
const MOST_PLANNED = 200;

const COLOURS: Readonly<Record<Tone, Colour>> = {
  bad: 'red',
  warn: 'yellow',
  busy: 'cyan',
  idle: 'dim',
  good: 'green',
};

const phaseOf = (resource: ResourceStatus, paint: Paint) =>
  paint(COLOURS[toneOf(resource)], inert(badgeOf(resource)).padEnd(PHASE_WIDTH));

const formatStep = ({ text, command }: Step, paint: Paint) =>
  inert(text) + (command === undefined ? '' : ` ${paint('bold', inert(command))}`);

const lineOf = (resource: ResourceStatus, name: string, why: string | null | undefined, paint: Paint) =>
  `${phaseOf(resource, paint)} ${inert(name)}${why ? `  ${paint('dim', inert(why))}` : ''}`;

function groupIn({ id }: ResourceStatus): string {
  const group = enclosingGroupOf(id);
  return group && ` in ${group}`;
}

const headingOf = ({ members, title, subject, cause }: Matter, paint: Paint) =>
  lineOf(members[0], `${title} ${subject}${members.length === 1 ? groupIn(members[0]) : ''}`, cause, paint);

const formatSynced = (resources: readonly ResourceStatus[], paint: Paint) =>
  resources.flatMap((each) => (topicNameOf(each) ? [] : lineOf(each, nameFor(each), each.reason, paint)));

function detailsOf(resource: ResourceStatus): string[] {
  const { source, proposal } = resource;
  const fields = withValues(resource.fields);
  return [
    noteOn(resource) ?? [],
    proposal ? [describeProposal(proposal), proposal.url ?? []].flat() : [],
    fields.slice(0, MOST_FIELDS).map((field) => describeField(field, sidesOf(resource))),
    fields.length > MOST_FIELDS ? `and ${plural(fields.length - MOST_FIELDS, 'more field')}` : [],
    source
      ? [
          `${source.file}:${source.line}, last changed in ${describeCommit(source.commit)}`,
          source.url ?? [],
        ].flat()
      : [],
  ].flat();
}

function membersOf({ members, topic }: Matter): string[] {
  const names = members.map(nameFor);
  if (!members.some(({ source }) => source)) return members.length > 1 ? [listOf(names)] : [];
  if (members.length === 1) return detailsOf(members[0]);
  // What one approval covers is shown whole, however much it is.
  const isListed = topic === 'observed' || topic === 'putOff' || members[0].proposal?.state === 'open';
  const count = topic === 'held' ? Infinity : isListed ? MOST_PLANNED : members.length > FEW ? 1 : FEW;
  const each = (resource: ResourceStatus) => [
    [count > FEW && resource.action, nameFor(resource) + groupIn(resource)].filter(Boolean).join(' '),
    ...detailsOf(resource).map((line) => `  ${line}`),
  ];
  const rest = names.length > count ? [`and ${listOf(names.slice(count))}`] : [];
  return [...members.slice(0, count).flatMap(each), ...rest];
}

function formatMatter(matter: Matter, paint: Paint): string[] {
  const lines = [
    ...[...membersOf(matter), matter.takes ?? []].flat().map(inert),
    ...matter.steps.map((step) => formatStep(step, paint)),
  ];
  return [headingOf(matter, paint), ...lines.map((line) => `${' '.repeat(PHASE_WIDTH)} ${line}`)];
}

function formatCorrections(resources: readonly ResourceStatus[]): string[] {
  const corrected = resources.filter(({ correctedAt }) => correctedAt);
  const last = corrected
    .map(({ correctedAt = '' }) => correctedAt)
    .sort()
    .at(-1);
  if (last === undefined) return [];
  const names = listOf(corrected.map(nameFor));
  return [
    inert(`Changed in Azure and corrected, last at ${describeTime(last)}: ${names}. See trueup history.`),
  ];
}

const formatHeadline = ({ tone, text, detail }: Headline, paint: Paint) =>
  [paint(COLOURS[tone], `${inert(text)}.`), detail && formatStep(detail, paint)].filter(Boolean).join(' ');

/** To follow progress by: what needs a person, and a line for all else that has come some way. */
export function formatProgress(status: Status, paint: Paint): { urgent: string[]; routine: string[] } {
  const matters = mattersOf(status.resources, status);
  const alarms = headlinesOf(status).filter(({ tone }) => tone === 'bad' || tone === 'warn');
  const applying = status.resources.filter(({ phase }) => phase === 'applying');
  return {
    urgent: [
      ...matters.flatMap((each) => (each.needsPerson ? formatMatter(each, paint).join('\n') : [])),
      ...matters.flatMap((each) => (isDelayed(each) ? headingOf(each, paint) : [])),
      ...alarms.map((each) => formatHeadline(each, paint)),
    ],
    routine: [
      ...formatSynced(status.resources, paint),
      ...applying.map((each) => lineOf(each, nameFor(each), each.reason, paint)),
    ],
  };
}

const isDelayed = ({ needsPerson, cause, members: [{ phase }] }: Matter) =>
  !needsPerson && cause !== '' && phase !== 'applying';

/** What matters most comes last, where the terminal shows it. */
export const formatStatus = (status: Status & { readonly commit: string | null }, paint: Paint): string =>
  [
    ...formatSynced(status.resources, paint),
    ...mattersOf(status.resources, status)
      .toReversed()
      .flatMap((matter) => formatMatter(matter, paint)),
    '',
    ...formatCorrections(status.resources),
    ...headlinesOf(status).map((each) => formatHeadline(each, paint)),
    ...(status.tip ? [inert(`The latest commit is ${describeCommit(status.tip)}.`)] : []),
    formatState(status, paint),
  ].join('\n');

export function formatState(
  { commit, state }: Pick<Status, 'state'> & { readonly commit: string | null },
  paint: Paint,
): string {
  const tone = state === 'success' ? 'good' : state === 'pending' ? 'idle' : 'bad';
  return `${commit === null ? 'No commit seen yet' : `Commit ${shortCommit(inert(commit))}`}: ${paint(COLOURS[tone], state)}`;
}
