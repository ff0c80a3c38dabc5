import type { Field } from './model.ts';
import { describeRefusal } from './refusal.ts';
import { listOf, sidesOf, type Sides } from './words.ts';

/** Who is behind an event. */
export interface People {
  readonly by: string | null;
  /** How they brought its commit. The Git host vouches for all but `authored`. */
  readonly role: 'merged' | 'pushed' | 'authored' | null;
  /** In place of `by`, where the commits of several people arrived in one sync. */
  readonly among: readonly string[];
}

export function describePeople({ by, role, among = [] }: Partial<People>): string | null {
  if (among.length > 0) return `by one of ${listOf(among)}`;
  if (!by) return null;
  if (role === 'authored') return `authored by ${by} (who merged or pushed it is not known)`;
  return role ? `${role} by ${by}` : `by ${by}`;
}

interface Event extends Partial<People> {
  readonly event: string;
  readonly id: string | null;
  readonly by: string | null;
  readonly detail: string | null;
  readonly fields: readonly Field[];
}

function whatHappened({ event, by, detail, fields }: Event): string | null {
  const isWhole = fields.some(({ path }) => path === '');
  const inAzure = `${isWhole ? 'Deleted' : 'Changed'} in Azure${by === null ? '' : ` by ${by}`}`;
  if (event === 'correction')
    return [`${inAzure}, and ${isWhole ? 'created again' : 'corrected'}.`, detail].filter(Boolean).join(' ');
  if (event === 'drift') return `${inAzure}, and left as it is.`;
  if (event === 'proposal') return `The change made in Azure is offered to Git. ${detail ?? ''}`.trim();
  if (event === 'decline') return `The change made in Azure is declined. ${detail ?? ''}`.trim();
  return event === 'failure' && detail !== null ? describeRefusal(detail) : detail;
}

function sidesIn({ event, id }: Event): Sides {
  if (event === 'drift') return ['Git', 'Azure'];
  if (event === 'correction') return ['Azure had', 'Git'];
  return event === 'update' ? ['Before', 'After'] : sidesOf({ id: id ?? '' });
}

/** An entry of the history in words. `by` is left only where the words do not say it. */
export function describeEvent(entry: Event) {
  const { event } = entry;
  return {
    text: whatHappened(entry),
    by: event === 'correction' || event === 'drift' ? null : describePeople(entry),
    sides: sidesIn(entry),
    /** For an event that has no resource. */
    subject: event === 'rejection' ? 'The commit' : 'Everything',
  };
}
