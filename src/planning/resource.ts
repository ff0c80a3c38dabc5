import { kindOf } from './catalog.ts';
import type { Change } from '../core/plan/change.ts';
import type { Finding } from '../core/diagnostic.ts';
import { containerOf, idKey, nameOf, sameId } from '../core/id.ts';
import type { JsonObject } from '../core/json/value.ts';
import { tenureOf } from '../core/plan/ownership.ts';
import { outcome, plan, planRemoval, type PlanContext } from '../core/plan/plan.ts';
import { ABSENT, bodyOf, type LiveResult } from '../core/live-result.ts';
import { resolveLookups } from '../core/schema/resolve.ts';
import type { Resource } from '../core/resource.ts';
import { secretsIn } from '../core/schema/walk.ts';
import { futileUnder } from '../reconcile/record/loop-guard.ts';
import type { ResourceRecord } from '../reconcile/store/rows.ts';
import { missingForCreate, pinSecrets, type SecretVersions } from '../reconcile/secrets/versions.ts';
import { lookupIdsOf } from '../reconcile/store/snapshots.ts';
import { parentToRead, type LiveResults } from './read-live.ts';

/** What is remembered of a resource: a stored record, or just the base that a preview is compared with. */
export type Memory = Pick<ResourceRecord, 'applied' | 'origin' | 'futility'> & Partial<ResourceRecord>;

export interface Planned {
  readonly change: Change;
  /** With lookups resolved and secrets pinned. As last applied, if it has left Git. */
  readonly resource: Resource;
  readonly isLeaving: boolean;
  readonly live: LiveResult;
  readonly findings?: readonly Finding[];
  /** Ids that must be gone before this delete. */
  readonly after?: readonly string[];
  /** Ids of the children that this delete takes along. */
  readonly takes?: readonly string[];
  /** Its parent's delete takes it along. */
  readonly goesWithParent?: boolean;
  /** It was never in Git, and goes because its parent is exclusive. */
  readonly isStray?: boolean;
  /** The tool that made it has handed it over with its manifest. */
  readonly isInherited?: boolean;
}

export interface Evidence {
  readonly readings: LiveResults;
  /** Absent where secrets may not be read. */
  readonly secrets?: SecretVersions;
  readonly owner?: string;
  /** The body to take live values from, where that is not simply the one that was read. */
  readonly lookUp?: (id: string) => JsonObject | undefined;
}

const readingOf = ({ readings }: Evidence, id: string): LiveResult => readings.get(idKey(id)) ?? ABSENT;

function contextFor(resource: Resource, memory: Memory | undefined, evidence: Evidence): PlanContext {
  const parent = parentToRead(resource);
  const body = parent && bodyOf(readingOf(evidence, parent.id));
  return {
    type: kindOf(resource),
    owner: evidence.owner,
    parent: parent && body && { body, health: kindOf(parent).observe.health(body) },
    loopGuard: futileUnder(memory?.futility),
  };
}

export function planDeclared(declared: Resource, memory: Memory | undefined, evidence: Evidence): Planned {
  const lender = declared.borrowedUnless ? readingOf(evidence, declared.borrowedUnless.id) : ABSENT;
  if (lender.status === 'unknown') {
    return {
      resource: declared,
      live: lender,
      isLeaving: false,
      change: outcome(declared, 'unknown', { reason: lender.reason }),
    };
  }
  const tenure = tenureOf(declared, bodyOf(lender));
  if (tenure === 'borrowed') return planBorrowed(declared, readingOf(evidence, declared.id));
  return { ...planOwned(declared, memory, evidence), isInherited: tenure === 'inherited' };
}

/** Used as it is. Only a missing child of the lender matters: the rest was to serve something that is not ours. */
function planBorrowed(declared: Resource, live: LiveResult): Planned {
  const resource = { ...declared, body: {}, lifecycle: { ...declared.lifecycle, observe: true } };
  const lender = nameOf(declared.borrowedUnless?.id ?? '');
  const isMissing =
    live.status === 'absent' &&
    kindOf(declared).child !== undefined &&
    sameId(containerOf(declared.id) ?? '', declared.borrowedUnless?.id ?? '');
  const change =
    live.status === 'unknown'
      ? outcome(resource, 'unknown', { reason: live.reason })
      : isMissing
        ? outcome(resource, 'blocked', {
            reason: `It does not exist, and ${lender} is not ours to change. Have its owner create it.`,
          })
        : outcome(resource, 'none', { notes: [`left as it is, because ${lender} is not ours`] });
  return { change, resource, live, isLeaving: false };
}

/** Gathers what the pure plan needs. */
function planOwned(declared: Resource, memory: Memory | undefined, evidence: Evidence): Planned {
  const kind = kindOf(declared);
  const own = readingOf(evidence, declared.id);
  const lookUp = evidence.lookUp ?? ((id: string) => bodyOf(readingOf(evidence, id)));
  const sources = lookupIdsOf(declared);
  const resolve = (resource: Resource) =>
    sources.length > 0 ? resolveLookups(kind, resource, lookUp) : resource;

  // A create that never showed has applied nothing.
  const remembered = own.status === 'absent' && memory?.origin === 'creating' ? undefined : memory?.applied;
  const applied = remembered && resolve(remembered);
  const pinned = pinSecrets(
    resolve(declared),
    own.status === 'found' ? applied : undefined,
    evidence.secrets,
  );
  const { resource, missing } = pinned;

  const unreadSource = sources
    .map((id) => [id, readingOf(evidence, id)] as const)
    .flatMap(([id, reading]) =>
      reading.status === 'unknown'
        ? [{ ...reading, reason: `It takes a value from ${nameOf(id)}: ${reading.reason}` }]
        : [],
    );
  const live = own.status === 'unknown' ? own : (unreadSource[0] ?? pinned.unread ?? own);
  const change = plan(resource, applied, live, contextFor(declared, memory, evidence));
  const planned = { change, resource, live, isLeaving: false };

  if (change.action === 'create' || change.action === 'replace') {
    const reason = missingForCreate(missing);
    return reason === undefined ? planned : { ...planned, change: outcome(resource, 'blocked', { reason }) };
  }
  const sent = secretsIn(kind.shape, change.request?.body ?? {}).map(({ value }) => value.secret);
  const lacking = missing.find(({ secret }) => sent.includes(secret));
  if (lacking) {
    const reason = `The secret ${lacking.secret} is not in the vault, and only a create generates one. Put it there.`;
    return { ...planned, change: outcome(resource, 'blocked', { reason }) };
  }
  const warnings = missing.map(
    ({ secret }) => `the secret ${secret} is not in the vault, so the value in Azure stays`,
  );
  return { ...planned, change: { ...change, notes: [...change.notes, ...warnings] } };
}

export function planDeparted(applied: Resource, memory: Memory | undefined, evidence: Evidence): Planned {
  const live = readingOf(evidence, applied.id);
  const change =
    live.status === 'absent'
      ? outcome(applied, 'none')
      : planRemoval(applied, live, contextFor(applied, memory, evidence));
  return { change, resource: applied, live, isLeaving: true };
}
