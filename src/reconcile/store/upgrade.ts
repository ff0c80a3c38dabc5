import { parseId } from '../../core/id.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Action, Unapplied } from '../../core/plan/change.ts';
import type { Resource, TypeRef } from '../../core/resource.ts';
import type { FailureClass } from '../ports/arm.ts';
import { isMarked, type Phase } from '../record/phase.ts';
import type { LoopGuard, Published, ResourceRecord, Shown, State, Work, Write } from '../record/state.ts';
import type { BranchState, PullRecord } from './rows.ts';
import type { StoredSnapshot } from './snapshots.ts';

// Rows of earlier releases are upgraded as they are read. The types that end in 1 are format 1, in its own words.

export const FORMATS = {
  branch: { version: 2, upgrade: upgradeBranch },
  resources: { version: 3, upgrade: upgradeRecord, isMarked },
  pulls: { version: 2, upgrade: upgradePull, isExpendable: true },
  reports: { version: 1, upgrade: (value: never) => value, isExpendable: true },
  snapshots: { version: 2, upgrade: upgradeSnapshot },
};

/** As `compared`: no snapshot's key, and no sync is on its way. */
export const NEEDS_SYNC = '';

type Resource1 = Omit<Resource, 'type' | 'apiVersion'>;

interface Write1 extends Pick<Write, 'intent' | 'fields' | 'commit' | 'sentAt' | 'since' | 'operation'> {
  readonly applies?: Resource1;
  readonly carries?: readonly Resource1[];
  readonly lease: { readonly token: string; readonly lanes: readonly string[] };
  readonly stage: 'unconfirmed' | 'running' | 'succeeded';
  readonly late?: Write1;
}

interface Record1 extends Pick<Work, 'reason' | 'after' | 'takes'> {
  readonly id: string;
  readonly kind: string;
  readonly digest: string;
  readonly phase: Phase;
  readonly action?: Action;
  readonly fields?: readonly Shown[];
  readonly standing?: readonly Unapplied[];
  readonly applied?: Resource1;
  readonly origin?: 'creating' | 'created' | 'adopted' | 'stray';
  readonly write?: Write1;
  readonly dueAt?: number;
  readonly setback?: { readonly class: FailureClass; readonly attempts: number; readonly since: number };
  readonly futility?: LoopGuard;
  readonly parked?: boolean;
  readonly owesRestart?: boolean;
  readonly unreadSince?: number;
  readonly fingerprint?: string;
  readonly approved?: { readonly fingerprint: string; readonly by: string };
  readonly changedBy?: string;
  readonly connection?: Published;
}

/** The first that matches the type. */
const API_VERSIONS_1: readonly (readonly [RegExp, string])[] = [
  [/\/privateDnsZones/i, '2020-06-01'],
  [/^Microsoft\.Network\//i, '2025-05-01'],
  [/^Microsoft\.ContainerService\//i, '2026-04-01'],
  [/\/flexibleServers/i, '2025-08-01'],
  [/^Microsoft\.DBforPostgreSQL\//i, '2017-12-01'],
];
const GROUP_API_VERSION_1 = '2025-04-01';

function typeOf({ id, kind }: { readonly id: string; readonly kind: string }): TypeRef {
  const type = parseId(id)?.type ?? '';
  const [, apiVersion = GROUP_API_VERSION_1] = API_VERSIONS_1.find(([pattern]) => pattern.test(type)) ?? [];
  return { kind, type, apiVersion };
}

const upgradeResource = (resource: Resource1): Resource => ({ ...resource, ...typeOf(resource) });

function upgradeSnapshot({
  resources,
  precedents,
  ...rest
}: Pick<StoredSnapshot, 'commit' | 'policy' | 'files'> & {
  resources: Resource1[];
  precedents: JsonObject;
}): StoredSnapshot {
  return { ...rest, resources: resources.map(upgradeResource), previousValues: precedents, pushes: [] };
}

function upgradeBranch({
  basis,
  needsAnotherLook,
  ...rest
}: BranchState & { basis?: string; needsAnotherLook?: boolean }): BranchState {
  return { ...rest, loaderDigest: basis, compared: needsAnotherLook ? NEEDS_SYNC : rest.compared };
}

function upgradePull({
  basis,
  merged,
  ...rest
}: PullRecord & { basis?: string; merged?: { isInForce?: boolean } }): PullRecord {
  return {
    ...rest,
    planInputsDigest: basis,
    merged: merged && { at: merged.at, isActive: merged.isInForce, isReported: merged.isReported },
  };
}

function upgradeRecord(old: Record1 | ResourceRecord): ResourceRecord {
  // Format 2 lacks only the mark.
  if ('state' in old) return old;
  const { id, digest, applied, origin, setback, fingerprint, reason = '' } = old;
  const isOverLimit = fingerprint !== undefined && /policy\.maxDeletes|no resource at all/.test(reason);
  return {
    id,
    type: typeOf(old),
    manifestDigest: digest,
    state: stateOf(old),
    owned: {
      applied: applied && upgradeResource(applied),
      origin: origin === 'stray' ? 'undeclared' : origin,
      connection: old.connection,
      restartDue: old.owesRestart,
    },
    approval: old.approved,
    heldInBatch: isOverLimit ? { fingerprint, commit: digest.replace('left-', '') } : undefined,
    failures: setback && {
      classes: { [setback.class]: { count: setback.attempts, since: setback.since } },
      last: old.write
        ? undefined
        : { message: reason, retryAt: old.dueAt ?? 0, isLasting: old.phase === 'failed' },
    },
    loopGuard: old.futility,
    changedBy: old.changedBy,
  };
}

function stateOf(old: Record1): State {
  const { phase, write, dueAt, reason = '', fields = [], fingerprint = '' } = old;
  const work = workOf(old);
  if (write) {
    const [open, ...late] = upgradeWrites(write);
    return {
      is: 'writing',
      work: old.digest === '' ? undefined : work,
      write: open,
      checkAt: dueAt ?? 0,
      late,
    };
  }
  if (old.digest === '') return { is: 'unplanned' };
  if (old.parked) return { is: 'awaitingTurn', work };
  if (phase === 'pending' || phase === 'failed')
    return { is: 'ready', work, notBefore: old.setback ? undefined : dueAt };
  if (phase === 'held') return { is: 'awaitingApproval', work, fingerprint, reason };
  if (phase === 'waiting') return { is: 'deferred', work, by: 'window', reason };
  if (phase === 'paused' && work.do !== 'confirm') return { is: 'deferred', work, by: 'pause', reason };
  if (phase === 'unknown') return { is: 'unreadable', reason, since: old.unreadSince };
  if (phase === 'blocked') return { is: 'blocked', reason, fields };
  if (phase === 'orphaned') return { is: 'orphaned', reason };
  return {
    is: 'settled',
    unapplied: old.standing ?? [],
    reason: old.reason,
    isPaused: phase === 'paused' || undefined,
  };
}

function workOf({ action, fields = [], reason, after, takes, owesRestart, setback }: Record1): Work {
  const isWrite = action === 'create' || action === 'update' || action === 'replace' || action === 'delete';
  const work = isWrite ? action : owesRestart ? 'restart' : 'confirm';
  return { do: work, fields, reason: setback ? undefined : reason, after, takes };
}

function upgradeWrites({ lease, stage, applies, carries, late, ...rest }: Write1): [Write, ...Write[]] {
  const write: Write = {
    ...rest,
    applies: applies && upgradeResource(applies),
    carries: carries?.map(upgradeResource),
    lock: { token: lease.token, keys: lease.lanes },
    stage: ({ unconfirmed: 'sent', running: 'running', succeeded: 'done' } as const)[stage],
    wasAccepted: stage !== 'unconfirmed',
  };
  return [write, ...(late ? upgradeWrites(late) : [])];
}
