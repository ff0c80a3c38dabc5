import { isWrite, restartsSomething, type Change } from '../../core/plan/change.ts';
import { refusalsIn } from '../../core/plan/edits.ts';
import { indexById } from '../../core/plan/order.ts';
import { idKey } from '../../core/id.ts';
import { canonical, sameJson } from '../../core/json/value.ts';
import { withoutLoosening, type Policy } from '../../core/policy.ts';
import type { Resource } from '../../core/resource.ts';
import { whenToWrite } from '../record/transition.ts';
import type { Context } from '../context.ts';
import { digestOf } from '../digest.ts';
import { gateAll, gatePolicy, type Gated, type Hold } from '../../planning/approval-rules.ts';
import { readPauses } from '../controls/pauses.ts';
import type { AvailabilityCheck } from '../ports/availability.ts';
import type { Arm } from '../ports/arm.ts';
import { restraintsOf, type Restraints } from '../controls/windows.ts';
import { survey } from '../../planning/index.ts';

interface Side {
  readonly resources: readonly Resource[];
  readonly policy: Policy;
}

const essenceOf = ({ action, fields }: Change) =>
  canonical([action, fields.map(({ path, to }) => [path, to])]);
const isNoteworthy = ({ action, unapplied }: Change) => action !== 'none' || unapplied.length > 0;

/** Plans the base and the merge against one reading of Azure. What differs between the two is the pull request's doing. */
export async function compareWithAzure(context: Context, base: Side, merged: Side, policy: Policy) {
  const { owner } = context.deployment;
  const azure = { arm: readingOnce(context.arm), availability: askingOnce(context.availability) };
  const memories = new Map(
    (await context.state.resources.list()).map(({ value }) => [idKey(value.id), value]),
  );
  const planOf = ({ resources }: Side) => survey(azure, { resources, memories, owner });
  const [before, after] = await Promise.all([planOf(base), planOf(merged)]);
  const gated = gateAll(after, memories, { policy: withoutLoosening(policy, merged.policy), owner });

  const due = indexById(before.map(({ change }) => change));
  const [inBase, inMerge] = [indexById(base.resources), indexById(merged.resources)];
  const isEdited = (key: string) => !sameJson(inBase.get(key)?.body, inMerge.get(key)?.body);
  const isCaused = ({ change }: Gated) => {
    const key = idKey(change.id);
    const already = due.get(key);
    const isUndecided = change.action === 'unknown' || change.action === 'blocked';
    return !already || essenceOf(already) !== essenceOf(change) || (isUndecided && isEdited(key));
  };

  const own = gated.filter(isCaused);
  const loosening = sameJson(base.policy, merged.policy) ? undefined : gatePolicy(policy, merged.policy);
  const restraints = restraintsOf(
    context,
    policy,
    await readPauses(context),
    new Map(after.map(({ change, live }) => [idKey(change.id), live])),
  );
  const shown = (entry: Gated) => {
    const declared = inMerge.get(idKey(entry.change.id));
    const change = withDelayNoted(context, restraints, asShown(entry, inBase, due));
    return { change, hold: entry.hold, digest: declared && digestOf(declared) };
  };
  const caused: { change: Change; hold?: Hold; digest?: string }[] = [
    ...(loosening ? [loosening] : []),
    ...own.map(shown).filter(({ change }) => isNoteworthy(change)),
  ];
  return {
    caused,
    alreadyInBase: gated
      .filter((entry) => !isCaused(entry) && entry.change.action !== 'orphan')
      .map(({ change }) => change)
      .filter(isNoteworthy),
    findings: own.flatMap(({ change, findings = [] }) => [...refusalsIn(change), ...findings]),
    departed: own.filter(({ isLeaving }) => isLeaving).map(({ resource }) => resource),
  };
}

function withDelayNoted({ deployment }: Context, restraints: Restraints, change: Change): Change {
  const delay =
    deployment.mode === 'observe'
      ? 'TRUEUP_MODE is observe, so it will not be applied.'
      : whenToWrite(restraints, [change.id], restartsSomething(change)).reason;
  return isWrite(change) && delay !== undefined ? { ...change, notes: [...change.notes, delay] } : change;
}

function asShown(
  { change, isLeaving, live, resource }: Gated,
  inBase: ReadonlyMap<string, Resource>,
  due: ReadonlyMap<string, Change>,
): Change {
  const key = idKey(change.id);
  if (
    change.action === 'none' &&
    !isLeaving &&
    !inBase.has(key) &&
    live.status === 'found' &&
    !resource.lifecycle.observe
  ) {
    return { ...change, action: 'adopt', reason: 'It exists and matches, so nothing is written.' };
  }
  if (change.action === 'create') return change;
  // A field that was due anyway rides along in the same write, and is marked as such.
  const dueFields = new Set(due.get(key)?.fields.map(({ path, to }) => canonical([path, to])));
  return {
    ...change,
    fields: change.fields.map((field) => ({
      ...field,
      drift: dueFields.has(canonical([field.path, field.to])),
    })),
  };
}

function remembering<Arguments extends unknown[], Answer>(ask: (...values: Arguments) => Promise<Answer>) {
  const answers = new Map<string, Promise<Answer>>();
  return (...values: Arguments) => {
    const key = canonical(values);
    const answer = answers.get(key) ?? ask(...values);
    answers.set(key, answer);
    return answer;
  };
}

const refuse = () => Promise.reject(new Error('A pull request never writes.'));

function readingOnce(arm: Arm): Arm {
  return {
    get: remembering((id: string, apiVersion: string) => arm.get(id, apiVersion)),
    list: remembering((collection: string, apiVersion: string, maxPages?: number) =>
      arm.list(collection, apiVersion, maxPages),
    ),
    send: refuse,
    restart: refuse,
    poll: refuse,
  };
}

function askingOnce(availability: AvailabilityCheck): AvailabilityCheck {
  return {
    whyUnavailable: remembering((...question: Parameters<AvailabilityCheck['whyUnavailable']>) =>
      availability.whyUnavailable(...question),
    ),
    kubeconfig: refuse,
  };
}
