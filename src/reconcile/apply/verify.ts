import { parentOf } from '../../core/id.ts';
import { parsePath, valueAtPath } from '../../core/json/path.ts';
import { sameJson, type Json } from '../../core/json/value.ts';
import { bodyOf, type LiveResult, type ReadFailure } from '../../core/live-result.ts';
import type { Failure } from '../ports/arm.ts';
import type { Event } from '../record/events.ts';
import { workOf } from '../record/phase.ts';
import type { Write } from '../record/state.ts';
import { transitions } from '../record/transition.ts';
import { DAY, LONGEST_REQUEST, MINUTE } from '../time.ts';
import { replanOne, type Job } from './job.ts';
import { applyEvent, saveResult } from './save-result.ts';

export const LONGEST_OPERATION = DAY;
/** How long a resource may stay invisible although it is being made, or has been. */
const INVISIBLE = 2 * MINUTE;

/** What is missing for the write to count as done, and how long that is worth waiting for. */
type Doubt =
  { readonly waitUpTo: number; readonly otherwise: string; readonly mayBeDone?: boolean } | undefined;

const READS_FAILED = 'Azure took the write, but reports it as Failed.';
const UNENDING = { waitUpTo: LONGEST_OPERATION, otherwise: 'Its operation does not end.' };
const unreadable = ({ reason }: ReadFailure) => ({
  waitUpTo: INVISIBLE,
  otherwise: `It could not be read back: ${reason}`,
});

export const readBack = ({ ports, row }: Job, id = row.value.id): Promise<LiveResult> =>
  ports.arm.get(id, row.value.type.apiVersion);

/** The operation has ended, or nobody knows. Either way the resource itself has the last word. */
export async function verify(job: Job, write: Write): Promise<unknown> {
  const { id = write.address, intent = write.intent } = write.step?.sibling ?? {};
  const live = await readBack(job, id);
  const doubt = (await whileRestarting(job, write)) ?? doubtAbout(job, { ...write, intent }, live);
  if (!doubt) return accept(job, write, live);
  if (job.ports.now() - write.since >= doubt.waitUpTo)
    return doubt.mayBeDone
      ? accept(job, write, live)
      : giveUp(job, write, { class: 'transient', message: doubt.otherwise });
  const retryAfterSeconds = live.status === 'unknown' ? live.retryAfterSeconds : 0;
  return saveResult(job, { type: 'polled', write, retryAfterSeconds });
}

/** A restart shows on the parent alone. Giving up on one that still runs would send a second. */
async function whileRestarting(job: Job, { intent, stage }: Write): Promise<Doubt> {
  if (intent !== 'restart' || stage === 'done') return undefined;
  const id = parentOf(job.row.value.id) ?? '';
  const live = await readBack(job, id);
  if (live.status === 'unknown') return unreadable(live);
  return live.status === 'found' && job.catalog.findById(id)?.observe.health(live.body) === 'busy'
    ? UNENDING
    : undefined;
}

function doubtAbout({ catalog, row }: Job, { intent, stage, wasAccepted }: Write, live: LiveResult): Doubt {
  const { observe, setting, shape } = catalog.typeOf(row.value.type);
  const body = bodyOf(live);
  const isDone = stage === 'done';
  if (live.status === 'unknown') return unreadable(live);
  if (body && observe.health(body) === 'busy') return UNENDING;

  const unanswered = { waitUpTo: LONGEST_REQUEST, otherwise: `Azure did not confirm the ${intent}.` };
  if (intent === 'remove') {
    if (!body || setting?.isAtDefault(body)) return undefined;
    return isDone
      ? { waitUpTo: INVISIBLE, otherwise: 'Azure reported it removed, but it is still there.' }
      : unanswered;
  }
  // Some services never report the end of a write. No read confirms a hidden value, so a second yes has to do.
  const mayBeDone = shape.cautious && wasAccepted && row.value.owned?.unconfirmed !== undefined;
  if (body) return isDone || intent === 'create' ? undefined : { ...unanswered, mayBeDone };
  if (isDone) return { waitUpTo: INVISIBLE, otherwise: 'Azure reported success, but it cannot be found.' };
  return intent === 'create' && observe.hiddenWhileCreating
    ? { ...unanswered, waitUpTo: INVISIBLE }
    : unanswered;
}

/** Closes a write that failed or cannot be confirmed. The next step starts over from a fresh read. */
export function giveUp(job: Job, write: Write, cause: Failure): Promise<unknown> {
  const resourceType = job.catalog.find(job.row.value.type.kind);
  return saveResult(job, { type: 'gaveUp', write, cause, resourceType });
}

/** Closes a write that went through, and holds what Azure now has against Git. */
export async function accept(job: Job, write: Write, live: LiveResult): Promise<unknown> {
  const { ports, catalog, snapshot, row } = job;
  const { id } = row.value;
  const type = catalog.typeOf(row.value.type);
  const body = bodyOf(live);
  const isGone = write.intent === 'remove' && !body;
  // A sibling may have been refused the range or priority that this has just given up.
  const freesPlace = type.child?.inline !== undefined && write.fields.some(({ drift }) => !drift);
  // If its outcome was never heard, only another attempt can tell whether the failure lasts.
  // Without a profile, this state may be the only way in which the type reports any failure, passing ones too.
  const isFinal = write.stage === 'done' && type.level === 'profiled';
  const reported: Failure = { class: isFinal ? 'final' : 'transient', message: READS_FAILED };
  const failure = body && type.observe.health(body) === 'failed' ? reported : undefined;
  // Whatever takes a tag that changes has been planned with it.
  const isOfTags =
    write.intent === 'update' && write.fields.every(({ path }) => parsePath(path)?.[0] === 'tags');
  const affectsOthers = isGone || freesPlace || (!isOfTags && snapshot.takersOf(id).length > 0);
  const isUnseen = isUnseenRemoval(job, write, body);
  const closed: Event = {
    type: 'readBack',
    write,
    isGone,
    isUnseen,
    affectsOthers,
    failure,
    resourceType: type,
  };

  if (isGone && !snapshot.find(id)) return saveResult(job, closed, { type: 'gone' });
  // A replacement took the children along, with the approval that it was given. They are new again, not vanished.
  const taken = isGone
    ? [...snapshot.childrenOf(id).map((child) => child.id), ...(workOf(row.value.state)?.takes ?? [])]
    : [];
  for (const child of new Set(taken)) await applyEvent(ports, child, { type: 'deletedWithParent' });
  return saveResult(job, closed, ...(isGone || failure ? [] : await compare(job, closed, write, live)));
}

/**
 * A write that was taken back, or a read that lags, leaves every field as it was. What the write was to remove then
 * stays ours, or no later plan would show it. A value that outlasts two writes is Azure's own, such as a default.
 */
function isUnseenRemoval({ row }: Job, { intent, applies, fields }: Write, body: Json | undefined): boolean {
  if (intent !== 'update' || !applies) return false;
  const { owned, loopGuard } = row.value;
  const at = (value: Json | undefined, path: string) => valueAtPath(value, parsePath(path) ?? []);
  const isLeftOver = (path: string) =>
    at(owned?.applied?.body, path) !== undefined &&
    at(applies.body, path) === undefined &&
    at(body, path) !== undefined;
  return (
    fields.every(({ path, from }) => sameJson(at(body, path), from)) &&
    fields.some(({ path }) => isLeftOver(path) && !loopGuard?.unkept.some((sent) => sent.path === path))
  );
}

async function compare(job: Job, closed: Event, write: Write, live: LiveResult): Promise<Event[]> {
  async function planAfter(...events: Event[]) {
    const { record } = transitions(job.row.value, [closed, ...events], job.ports.now());
    const isOurs = record?.state.is === 'ready' && job.snapshot.isCurrent(record);
    return isOurs ? (await replanOne(job, record, write.step?.sibling ? undefined : live)).event : undefined;
  }
  const first = await planAfter();
  if (!first) return [];
  const { change, live: found } = first.planned;
  if (found.status === 'unknown') return [{ type: 'failed', cause: found }];

  // What the loop guard learns here may change the plan.
  const compared: Event = { type: 'compared', write, change };
  const differs = change.fields.length + change.unapplied.length > 0;
  return [compared, (differs ? await planAfter(compared) : undefined) ?? first];
}
