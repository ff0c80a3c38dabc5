import { countOf, describeException, headingOf, titleOf } from '../alike-words.ts';
import { fieldAt, varies, type Alike, type Column, type Exception, type Member } from '../alike.ts';
import { plural } from '../describe.ts';
import { awaitsApproval, type PreviewedChange } from '../preview.ts';
import { formatBody, nameInComment, shortPath, valueCells, VERBS } from './change.ts';
import type { Section } from './sections.ts';
import { code, folded, link, list, paragraphs, row, table } from './text.ts';

export const MOST_UNFOLDED_NAMES = 10;
const MOST_UNFOLDED_ROWS = 50;

type Group = Alike<PreviewedChange>;

interface Cells {
  readonly heading: string;
  readonly cellOf: (member: Member<PreviewedChange>) => string;
}

/** Changes that are alike: what they share, the exceptions, and a row for each. What is grave is never folded, nor are values that carry a risk. */
export function sectionOfGroup(
  group: Group,
  { isPublic, isGrave }: { isPublic: boolean; isGrave: boolean },
): Section {
  const { members } = group;
  const [{ item: first, fields, action }] = members;
  const url = sharedUrl(group, '');
  const nameOf = ({ item }: Member<PreviewedChange>) =>
    nameInComment(item.change, url ? undefined : item.urlOf(''));
  const holds = holdsOf(group);
  const columns = [...group.columns.map((column) => valuesOf(group, column)), ...holds];
  const isTable = columns.length > 0;
  const isRisky = group.columns.some(({ at }) => fieldAt(members[0], at).risk !== 'safe');
  const isFolded =
    !isGrave && !isRisky && members.length > (isTable ? MOST_UNFOLDED_ROWS : MOST_UNFOLDED_NAMES);

  const above = paragraphs(
    `#### ${titleOf(VERBS[action], group, (count) => link(count, url))}`,
    formatBody(first, isPublic, {
      differs: (field, side) => varies(group, fields.indexOf(field), side),
      hasOwnHolds: holds.length > 0,
    }),
  );
  const below = formatExceptions(group);
  return {
    isGrave,
    rows: members.map((member) =>
      isTable ? row([nameOf(member), ...columns.map(({ cellOf }) => cellOf(member))]) : `- ${nameOf(member)}`,
    ),
    textWith(rows) {
      const head = isTable ? [table(['Resource', ...columns.map(({ heading }) => heading)], [])] : [];
      const left = members.length - rows.length;
      const names = paragraphs(
        [...head, ...rows].join('\n'),
        left > 0 && `_And ${left} more, for lack of space. Run \`trueup plan\` to see all._`,
      );
      const summary = `The ${countOf(group)}${isTable ? ' and what differs' : ''}`;
      return paragraphs(above, isFolded ? folded(summary, names) : names, below);
    },
  };
}

/** What comes from a loop is all written on one line, which is then linked once. */
function sharedUrl({ members }: Group, path: string): string | undefined {
  const url = members[0].item.urlOf(path);
  return members.every(({ item }) => item.urlOf(path) === url) ? url : undefined;
}

function valuesOf(group: Group, column: Column): Cells {
  const { at, side } = column;
  const { path } = fieldAt(group.members[0], at);
  const url = sharedUrl(group, path);
  return {
    heading: headingOf(group, column, (whole) => link(code(shortPath(whole)), url)),
    cellOf(member) {
      const [from, to] = valueCells(fieldAt(member, at));
      return side === 'from' ? from : link(to, url ? undefined : member.item.urlOf(path));
    },
  };
}

function holdsOf({ members }: Group): Cells[] {
  const fingerprintOf = ({ item }: Member<PreviewedChange>) => item.approvalNeeded?.fingerprint ?? '';
  return awaitsApproval(members[0].item) && new Set(members.map(fingerprintOf)).size > 1
    ? [{ heading: 'Held as', cellOf: (member) => code(fingerprintOf(member)) }]
    : [];
}

function formatExceptions({ exceptions }: Group): string | false {
  const count = exceptions.reduce((sum, { group }) => sum + group.members.length, 0);
  const describe = (exception: Exception<PreviewedChange>) =>
    `${describeException(exception, ({ change }) => nameInComment(change), code)}.`;
  return (
    count > 0 &&
    paragraphs(`⚠️ **${plural(count, 'exception')}**, shown separately:`, list(exceptions.map(describe)))
  );
}
