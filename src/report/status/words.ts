import { shortCommit } from '../../core/commit.ts';
import { labelOf } from '../../core/id.ts';
import { describeSides, plural } from '../describe.ts';
import type { Commit, Field, ProposalStatus, ResourceStatus } from './model.ts';

export const describeTime = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;

export const describeCommit = ({ id, subject, author }: Commit): string =>
  [shortCommit(id), subject && `“${subject}”`, author && `by ${author}`].filter(Boolean).join(' ');

export function describeProposal({ state, number, reason }: ProposalStatus): string {
  const name = number === undefined ? 'Its pull request' : `Pull request ${number}`;
  const sentence = {
    open: `${name} offers it to Git.`,
    declined: `${name} was closed, so it is not offered again.`,
    merged: `${name} was merged, but Git still differs. Edit Git to keep the change, or undo it in Azure.`,
    none: 'No pull request offers it to Git.',
  }[state];
  return reason === undefined ? sentence : `${sentence} ${reason}`;
}

/** The policy is no ARM resource, but is held like one. */
export const isPolicy = ({ id }: Pick<ResourceStatus, 'id'>): boolean => id === 'trueup.yaml';

/** One by its name, and more by their number. */
export const subjectOf = (resources: readonly ResourceStatus[]): string =>
  resources.length === 1 && resources[0] ? nameFor(resources[0]) : plural(resources.length, 'resource');

export const nameFor = (resource: ResourceStatus): string =>
  isPolicy(resource) ? 'the policy' : labelOf(resource);

/** `a, b, c and 45 more`. */
export function listOf(names: readonly string[], most = 3): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return new Intl.ListFormat('en-GB').format(shown);
}

/** As one word of a shell command. */
export const quoted = (text: string): string =>
  /^[\w./@-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Whose values a field's `from` and `to` are. */
export type Sides = readonly [from: string, to: string];

export const sidesOf = (resource: Pick<ResourceStatus, 'id'>): Sides =>
  isPolicy(resource) ? ['In force', 'Proposed'] : ['Azure', 'Git'];

/** A field without a path stands for the resource being there or not, which titles say in words. */
export const withValues = (fields: readonly Field[] = []): Field[] =>
  fields.filter(({ path }) => path !== '');

export function describeField(field: Field, sides: Sides): string {
  const [from, to] = describeSides(field);
  return `${field.path}: ${from} (${sides[0]}) → ${to} (${sides[1]})`;
}
