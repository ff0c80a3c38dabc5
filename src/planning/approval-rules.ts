import { kindOf } from './catalog.ts';
import { isWrite, type Change } from '../core/plan/change.ts';
import { containerOf, idKey } from '../core/id.ts';
import { outcome } from '../core/plan/plan.ts';
import { ownerOf } from '../core/plan/ownership.ts';
import { loosenings, type Policy } from '../core/policy.ts';
import { bodyOf } from '../core/live-result.ts';
import { digestOf } from '../reconcile/digest.ts';
import type { ResourceRecord } from '../reconcile/store/rows.ts';
import type { Memory, Planned } from './resource.ts';

export interface Hold {
  readonly fingerprint: string;
  /** Completes "It needs approval because…". */
  readonly reason: string;
}

type Origin = ResourceRecord['origin'];

export interface Gated extends Planned {
  readonly origin: Origin;
  readonly hold?: Hold;
}

const FINGERPRINT_LENGTH = 16;

/** The same before and after a merge, as long as the change is. */
export function fingerprintOf({ id, action, fields }: Change): string {
  // Harmless drift comes and goes between an approval and its use.
  const asked = fields.filter(({ drift, risk }) => !drift || risk !== 'safe');
  const values = asked.map(({ path, from, to }) => digestOf([path, from, to])).sort();
  return digestOf([idKey(id), action, values]).slice(0, FINGERPRINT_LENGTH);
}

/** Whose a live resource is. Children belong to whoever owns their parent. */
function originOf(
  { live, resource, isStray, isInherited }: Planned,
  memory: Memory | undefined,
  parent: Origin,
  owner: string,
): Origin {
  if (isStray) return 'stray';
  const remembered = memory?.origin === 'stray' ? undefined : memory?.origin;
  if (live.status !== 'found') return remembered;
  if (remembered === 'created' || remembered === 'adopted') return remembered;
  const kind = kindOf(resource);
  const tag = ownerOf(live.body);
  // A tagged kind shows whether it was our create that went through.
  const isOurCreate = remembered === 'creating' && (tag === undefined || tag === owner);
  const isOurs = isOurCreate || tag === owner || (kind.child !== undefined && parent === 'created');
  if (isOurs) return 'created';
  return isInherited ? 'adopted' : undefined;
}

function reasonToHold(planned: Planned, origin: Origin, policy: Policy, owner: string): string | undefined {
  const { change, resource, live } = planned;
  const kind = kindOf(resource);
  const destroys = change.action === 'delete' || change.action === 'replace';
  const tag = ownerOf(bodyOf(live));
  // Parts and settings live in what is someone else's by design.
  const isClaimed = !resource.partial && !kind.setting && !resource.lifecycle.observe;
  const isAdoption = change.action === 'none' && origin === undefined && !planned.isLeaving;

  if (planned.goesWithParent) return undefined;
  if (destroys && kind.delete.holdsData) return 'what it holds would be lost for good';
  if (isClaimed && tag !== undefined && tag !== owner && (isWrite(change) || isAdoption)) {
    return `another deployment, ${tag}, has tagged it as its own`;
  }
  if (!isWrite(change)) return undefined;
  if (isClaimed && origin === undefined && live.status === 'found')
    return 'it exists already, differs from Git, and is not ours';
  if (isClaimed && destroys && origin === 'adopted') return 'it was adopted, not created by this deployment';
  if (change.action === 'create' && kind.delete.holdsData && (origin === 'created' || origin === 'adopted')) {
    return 'it has vanished from Azure, and a new one would be empty';
  }
  const risk = [change, ...change.fields]
    .map((part) => part.risk)
    .find((some) => policy.approve.includes(some));
  return risk && `policy.approve lists ${risk} changes`;
}

export interface GateTerms {
  readonly policy: Policy;
  readonly owner: string;
}

/** Decides whether one change must wait for a person. */
export function gate(
  planned: Planned,
  memory: Memory | undefined,
  parent: Origin,
  { policy, owner }: GateTerms,
): Gated {
  const origin = originOf(planned, memory, parent, owner);
  const strayReason =
    planned.isStray && parent !== 'created' && isWrite(planned.change)
      ? 'it is not in Git, and its parent was not created by this deployment'
      : undefined;
  const reason = reasonToHold(planned, origin, policy, owner) ?? strayReason;
  return {
    ...planned,
    origin,
    hold: reason === undefined ? undefined : { reason, fingerprint: fingerprintOf(planned.change) },
  };
}

/** Gates a whole survey, adding the one rule that no single change can judge: too many deletes at once. */
export function gateAll(
  surveyed: readonly Planned[],
  memories: ReadonlyMap<string, Memory>,
  terms: GateTerms,
): Gated[] {
  const memoryOf = ({ change }: Planned) => memories.get(idKey(change.id));
  const earlier = new Map<string, Gated>();
  const gated = surveyed.map((planned) => {
    const parentKey = idKey(containerOf(planned.change.id) ?? '');
    const result = gate(
      planned,
      memoryOf(planned),
      earlier.get(parentKey)?.origin ?? memories.get(parentKey)?.origin,
      terms,
    );
    earlier.set(idKey(planned.change.id), result);
    return withParentsTakeover(result, earlier.get(parentKey), terms.owner);
  });

  const deletes = gated.filter(
    (each) =>
      each.change.action === 'delete' && memoryOf(each)?.approved?.fingerprint !== fingerprintOf(each.change),
  );
  const batch = new Set(deletes.filter(({ hold }) => !hold));
  const fingerprint = digestOf([...batch].map(({ change }) => idKey(change.id)).sort()).slice(
    0,
    FINGERPRINT_LENGTH,
  );
  const isEmptySource = gated.every(({ isLeaving }) => isLeaving);
  const wasHeld = [...batch].some((each) => memoryOf(each)?.fingerprint === fingerprint);
  if (!isEmptySource && !wasHeld && deletes.length <= terms.policy.maxDeletes) return gated;

  const reason = isEmptySource
    ? 'the source declares no resource at all'
    : `it is one of more deletes than policy.maxDeletes (${terms.policy.maxDeletes})`;
  return gated.map((each) => (batch.has(each) ? { ...each, hold: { fingerprint, reason } } : each));
}

/** Nothing is written into a parent while taking it over waits for approval. That approval then covers both. */
function withParentsTakeover(child: Gated, parent: Gated | undefined, owner: string): Gated {
  if (
    !parent?.hold ||
    parent.live.status !== 'found' ||
    child.hold ||
    !isWrite(child.change) ||
    kindOf(child.resource).child === undefined
  )
    return child;
  const isTakeover = parent.origin === undefined || (ownerOf(parent.live.body) ?? owner) !== owner;
  return isTakeover ? { ...child, hold: { ...parent.hold, reason: 'its parent is not ours yet' } } : child;
}

export const POLICY = { id: 'trueup.yaml', kind: 'Policy' };

/** Loosening the policy is itself a change that the policy in force must let through. */
export function gatePolicy(inForce: Policy, proposed: Policy): { change: Change; hold: Hold } | undefined {
  const fields = loosenings(inForce, proposed);
  if (fields.length === 0) return undefined;
  const change = outcome(POLICY, 'update', { fields });
  const reason = `it loosens ${fields.map(({ path }) => path).join(', ')}`;
  return { change, hold: { fingerprint: fingerprintOf(change), reason } };
}

export const describeHold = ({ reason }: Hold): string => `It needs approval because ${reason}.`;
