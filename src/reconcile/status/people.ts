import { idKey, parentsOf } from '../../core/id.ts';
import { canonical, own, type Json } from '../../core/json/value.ts';
import { memoize } from '../../core/memoize.ts';
import { isSecretRef, type Resource } from '../../core/resource.ts';
import type { People } from '../../report/status/events.ts';
import type { Ports } from '../context.ts';
import type { Pushed } from '../ports/queue.ts';
import type { Happening } from '../record/effects.ts';
import type { Intent, ResourceRecord, Write } from '../record/state.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { modify } from '../store/tables.ts';

// Who is behind a change. Where that is not certain, nobody is named, or all who may be.

const MOST_STEPS = 20;

export const NOBODY: People = { by: null, role: null, among: [] };

/** The Git host's word, from a webhook whose signature was good. */
export async function notePush({ state, now }: Ports, { commit, before, by }: Pushed): Promise<void> {
  await modify(state.provenance, commit, (known) => {
    const { pushes = [] } = known ?? {};
    if (pushes.some((push) => push.before === before)) return undefined;
    return { ...known, pushes: [...pushes, { before, by }], time: now() };
  });
}

const unpinned = ({ body }: Resource) =>
  JSON.stringify(JSON.parse(canonical(body)), (_, value: Json) =>
    isSecretRef(value) ? value.secret : value,
  );

/**
 * For each resource in a write, the tips with which its manifest last changed. The tip that is active may be a
 * later one, by someone else. A create may also come of its parent's replacement.
 */
export function changedIn(
  { places }: Snapshot,
  { id, owned }: ResourceRecord,
  { intent, applies, along = [], carries = [] }: Intent & Pick<Write, 'along' | 'carries'>,
): Record<string, readonly string[]> {
  const tipsOf = (each: string, does: Intent['intent']) => {
    const ids = does === 'create' ? [each, ...parentsOf(each)] : [each];
    return [idKey(each), [...new Set(ids.flatMap((one) => own(places, idKey(one))?.since ?? []))]] as const;
  };
  // It follows a new version of a secret, or a value of another resource.
  const isUnasked =
    intent === 'update' &&
    applies &&
    owned?.applied &&
    !owned.unconfirmed &&
    unpinned(applies) === unpinned(owned.applied);
  return Object.fromEntries([
    ...(isUnasked ? [] : [tipsOf(id, intent)]),
    ...along.map((other) => tipsOf(other.target.id, other.intent)),
    ...carries.map((child) => tipsOf(child.id, 'create')),
  ]);
}

/** An event of this snapshot. A hold or a failure is the doing of whoever changed the manifest, like the write itself. */
export function originIn({ commit, places }: Snapshot, { event, id = '' }: Happening) {
  const since = event === 'hold' || event === 'failure' ? own(places, idKey(id))?.since : undefined;
  return { commit, changedIn: since === undefined ? undefined : [since] };
}

interface Step {
  readonly by?: string;
  readonly role: People['role'];
}

const UNKNOWN: Step = { role: null };

/** Reads each commit once, however often it is asked for. */
export function peopleReader({ state }: Ports) {
  const seenOf = memoize(async (commit: string) => (await state.commits.get(commit))?.value);
  const provenanceOf = memoize(async (commit: string) => (await state.provenance.get(commit))?.value);

  /** How a commit had last become the tip, at that time. */
  async function arrivalOf(commit: string, time: number) {
    const { arrivals = [] } = (await seenOf(commit)) ?? {};
    const turn = Math.max(
      arrivals.findLastIndex((arrival) => arrival.time <= time),
      0,
    );
    return { from: arrivals[turn]?.from, isReturn: turn > 0 };
  }

  /** The merge or push that brought a commit, and the one that it came after: null for none, and absent if unknown. */
  async function stepTo(commit: string, from: string | undefined, isReturn: boolean) {
    const [seen, provenance] = [await seenOf(commit), await provenanceOf(commit)];
    const { mergedBy, author = seen?.author, pushes = [] } = provenance ?? {};
    const push = pushes.find(({ before }) => before === from) ?? (isReturn ? undefined : pushes[0]);
    const before = push ? (push.before ?? null) : seen?.arrivals && (seen.parent ?? null);
    const pushed: Step = { by: push?.by, role: 'pushed' };
    // To force the branch back to a commit is not the doing of who first brought it.
    if (isReturn) return { step: pushed, before };
    // A merge queue lands several people's pull requests in one push.
    if (push && push.by !== mergedBy && push.before !== seen?.parent) return { step: pushed, before };
    const authored: Step = { by: author, role: 'authored' };
    const step: Step = mergedBy === undefined ? (push ? pushed : authored) : { by: mergedBy, role: 'merged' };
    return { step, before };
  }

  /** All that came between the active commit and a new tip. One sync may find several merges or pushes. */
  async function stepsTo(tip: string, time: number): Promise<Step[]> {
    const { from, isReturn } = await arrivalOf(tip, time);
    const steps: Step[] = [];
    for (let commit: string | null | undefined = tip; commit && steps.length < MOST_STEPS;) {
      const { step, before } = await stepTo(commit, from, isReturn && commit === tip);
      steps.push(step);
      if (before === (from ?? null)) return steps;
      commit = before;
    }
    return [UNKNOWN];
  }

  function peopleIn(steps: readonly Step[] = []): People {
    const [first, names] = [steps[0], [...new Set(steps.flatMap(({ by }) => by ?? []))]];
    if (!first || steps.some(({ by }) => by === undefined)) return NOBODY;
    if (names.length > 1) return { ...NOBODY, among: names.sort() };
    // The weakest word among them.
    const role = (['authored', 'pushed', 'merged'] as const).find((each) =>
      steps.some((step) => step.role === each),
    );
    return { by: first.by ?? null, role: role ?? null, among: [] };
  }

  return {
    pullOf: async (commit: string) => (await provenanceOf(commit))?.pull,

    /** Who brought this one commit. */
    async ofCommit(commit: string, time = Infinity) {
      const { from, isReturn } = await arrivalOf(commit, time);
      return peopleIn([(await stepTo(commit, from, isReturn)).step]);
    },

    /** Who asked for a write. A parent's tip counts only if it came after the resource's own. */
    async ofWrite([tip, ...ofParents]: readonly string[], time: number) {
      if (tip === undefined) return peopleIn();
      const seenAt = async (commit: string) => (await seenOf(commit))?.time ?? 0;
      const steps = await stepsTo(tip, time);
      for (const other of ofParents)
        if ((await seenAt(other)) > (await seenAt(tip))) steps.push(...(await stepsTo(other, time)));
      return peopleIn(steps);
    },
  };
}
