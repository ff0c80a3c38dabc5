import pLimit from 'p-limit';
import { catalog } from '../../catalog/index.ts';
import { ancestorsOf, idKey, labelOf, parentOf, parentsOf } from '../../core/id.ts';
import { own } from '../../core/json/value.ts';
import { groupByIds, indexById } from '../../core/plan/order.ts';
import { loosenings } from '../../core/policy.ts';
import { POLICY } from '../../planning/approval-rules.ts';
import type { Commit, Field, ResourceStatus } from '../../report/status/model.ts';
import { mayNeedEdit } from '../../report/status/topics.ts';
import type { Ports } from '../context.ts';
import { isByTag } from '../controls/pauses.ts';
import { readProposals } from '../proposals/status.ts';
import { workOf } from '../record/phase.ts';
import type { ResourceRecord } from '../record/state.ts';
import type { Pause } from '../store/rows.ts';
import { DAY, isoTime, MINUTE } from '../time.ts';
import type { Entry, Summary } from './summary.ts';

const MOST_FIELDS = 50;
const CONCURRENT_READS = 16;
/** A record keeps the planner's reason as text alone. */
const SAYS_STOPPED = /\bIt(s parent)? is stopped, /;
const SAYS_NOT_OURS = /\bis not ours\b|\bhas tagged\b/;

interface Sources {
  readonly pauses: readonly Pause[];
  readonly readCommit: (id: string) => Promise<Commit>;
}

/** All that a person may need to know of each resource, from what is stored. */
export async function factsOf(
  ports: Ports<'forge'>,
  summary: Summary,
  { pauses, readCommit }: Sources,
): Promise<ResourceStatus[]> {
  const [{ forge, now }, { branch, snapshot, entries }] = [ports, summary];
  const proposalOf = await readProposals(ports, summary);
  const byId = indexById(entries);
  const entryAt = (id: string) => byId.get(idKey(id)) ?? [];
  // A summary of what is open leaves out the synced children that a replacement destroys.
  function knownAt(id: string) {
    const declared = snapshot?.find(id);
    return declared ? { id: declared.id, kind: declared.kind } : entryAt(id);
  }
  const paused = indexById(pauses.map(({ id = '' }) => ({ id })));

  let byLabel: ReadonlyMap<string, readonly Entry[]> | undefined;

  function hasNamesake(entry: Entry): boolean {
    byLabel ??= groupByIds(entries, (each) => [labelOf(each)]);
    return (byLabel.get(idKey(labelOf(entry)))?.length ?? 0) > 1;
  }

  function stoppedAbove({ id, phase, reason = '' }: Entry): ResourceStatus['stopped'] {
    const isStopped = (each: string) => byId.get(idKey(each))?.row?.value.isStopped;
    const saysSo = SAYS_STOPPED.test(reason);
    const stopped = [id, ...parentsOf(id)].findLast(isStopped) ?? (saysSo ? parentOf(id) : undefined);
    return stopped === undefined ? undefined : { id: stopped, isCause: saysSo || phase === 'synced' };
  }

  function pauseOf(
    { id, reason = '' }: Entry,
    takes: readonly { id: string }[] = [],
  ): ResourceStatus['pause'] {
    if (isByTag(reason)) return { of: 'tag' };
    const ids = [id, ...ancestorsOf(id), ...takes.map((each) => each.id)];
    const [first] = ids.filter((each) => paused.has(idKey(each))).flatMap(entryAt);
    if (first) return { of: 'resource', name: hasNamesake(first) ? first.id : labelOf(first) };
    return { of: paused.has('') ? 'all' : 'resource' };
  }

  function describe(entry: Entry): ResourceStatus {
    const { row, isDeclared, ...known } = entry;
    if (entry.id === POLICY.id && branch.policy && snapshot)
      return { ...known, fields: shown(loosenings(branch.policy, snapshot.policy)) };
    const record = row?.value;
    if (!record || !(record.state.is === 'writing' || snapshot?.isCurrent(record))) return known;
    const ofWork = factsOfWork(record, knownAt);
    return {
      ...known,
      ...ofWork,
      ...factsOfDrift(record, now()),
      proposal: proposalOf(entry.id),
      stopped: stoppedAbove(entry),
      pause: entry.phase === 'paused' ? pauseOf(entry, ofWork.takes) : undefined,
      hasNamesake: (entry.outlook === 'stuck' && hasNamesake(entry)) || undefined,
    };
  }

  async function located(resource: ResourceStatus): Promise<ResourceStatus> {
    const place = snapshot && mayNeedEdit(resource) && own(snapshot.places, idKey(resource.id));
    if (!place) return resource;
    const { file, line, since, pin, lastIn = snapshot.commit } = place;
    const [url, commit] = [forge?.lineUrl(pin ?? lastIn, file, line), await readCommit(since)];
    return { ...resource, source: { file, line, url, commit } };
  }

  return pLimit(CONCURRENT_READS).map(entries.map(describe), located);
}

const shown = (fields: readonly Field[]): Field[] | undefined =>
  fields.length === 0
    ? undefined
    : fields.slice(0, MOST_FIELDS).map(({ path, from, to, why }) => ({ path, from, to, why }));

function fieldsIn({ state }: ResourceRecord): readonly Field[] {
  if (state.is === 'writing') return state.write.fields;
  if (state.is === 'settled') return state.unapplied;
  return (state.is === 'blocked' ? state : workOf(state))?.fields ?? [];
}

function factsOfWork(
  record: ResourceRecord,
  knownAt: (id: string) => Pick<Entry, 'id' | 'kind'> | never[],
): Partial<ResourceStatus> {
  const { state, type, failures, owned } = record;
  const work = state.is === 'blocked' ? state.observed : workOf(state);
  const action = work?.do === 'confirm' ? undefined : work?.do;
  const { retryAt, delay = DAY } = (state.is === 'ready' && failures?.last) || {};
  const destroys = action === 'delete' || action === 'replace';
  return {
    action,
    actionReason: work?.reason,
    fields: shown(fieldsIn(record)),
    loses: destroys ? catalog.find(type.kind)?.delete.loses : undefined,
    takes: work?.takes?.flatMap(knownAt).map(({ id, kind }) => ({ id, kind })),
    retry: retryAt === undefined ? undefined : { at: isoTime(retryAt), minutes: Math.ceil(delay / MINUTE) },
    isUndeclared: owned?.origin === 'undeclared' || undefined,
    isObserved: (state.is === 'blocked' && work !== undefined) || undefined,
    isTakeover:
      (state.is === 'awaitingApproval' && !destroys && SAYS_NOT_OURS.test(state.reason)) || undefined,
  };
}

function factsOfDrift({ drift, changedBy, loopGuard }: ResourceRecord, now: number): Partial<ResourceStatus> {
  const corrected = Math.max(0, ...(loopGuard?.corrections ?? []).flatMap(({ times }) => times));
  return {
    drift: drift && { since: isoTime(drift.since), by: changedBy },
    correctedAt: now - corrected < DAY ? isoTime(corrected) : undefined,
  };
}
