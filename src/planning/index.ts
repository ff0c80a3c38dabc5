import pLimit from 'p-limit';
import { findKindById, kindOf } from './catalog.ts';
import { groupByIds } from '../core/plan/order.ts';
import { containerOf, idKey, labelOf, nameOf } from '../core/id.ts';
import { withValue } from '../core/json/value.ts';
import { outcome } from '../core/plan/plan.ts';
import { ABSENT, bodyOf, type LiveResult, type ReadFailure } from '../core/live-result.ts';
import type { Resource } from '../core/resource.ts';
import type { AvailabilityCheck } from '../reconcile/ports/availability.ts';
import type { Arm } from '../reconcile/ports/arm.ts';
import type { SecretVersions } from '../reconcile/secrets/versions.ts';
import { childrenOf, describeStrangers, foreignUsersOf, inlineChildrenOf, strangersIn } from './contents.ts';
import { planDepartures } from './deletions.ts';
import { planDeclared, type Evidence, type Memory, type Planned } from './resource.ts';
import { preflight, withFindings, type PreflightTools } from './checks/preflight.ts';
import { withSwapsBlocked } from './checks/siblings.ts';
import { readLive } from './read-live.ts';

export type { Memory, Planned };

export interface Survey {
  /** In dependency order. */
  readonly resources: readonly Resource[];
  /** By case-folded id. */
  readonly memories: ReadonlyMap<string, Memory>;
  readonly secrets?: SecretVersions;
  readonly owner?: string;
}

interface Azure {
  readonly arm: Arm;
  readonly availability: AvailabilityCheck;
}

const CONCURRENT_CHECKS = 8;

/** Reads Azure and plans a whole estate, writing nothing. The CLI, a pull request and a sync all start here. */
export async function survey(
  azure: Azure,
  { resources, memories, secrets, owner }: Survey,
): Promise<Planned[]> {
  const declared = new Set(resources.map(({ id }) => idKey(id)));
  const departed = [...memories].flatMap(([key, { applied, origin }]) =>
    applied && origin !== 'stray' && !declared.has(key) ? [applied] : [],
  );
  const readings = new Map(await readLive(azure.arm, [...resources, ...departed]));
  const evidence = { readings, secrets, owner };
  const known = new Set([...declared, ...departed.map(({ id }) => idKey(id))]);

  const limit = pLimit(CONCURRENT_CHECKS);
  const parents = await limit.map(planInOrder(resources, memories, evidence), (planned) =>
    findStrays(azure.arm, planned, known, readings),
  );
  const strays = parents.flatMap((parent) => parent.strays);
  const leaving = planDepartures([...departed, ...strays], resources, memories, evidence).map((planned) => ({
    ...planned,
    isStray: !known.has(idKey(planned.resource.id)),
  }));

  const deleted = leaving
    .filter(({ change }) => change.action === 'delete')
    .map(({ change }) => idKey(change.id));
  const accountedFor = new Set([...declared, ...deleted]);
  const tools = {
    availability: azure.availability,
    read: readOnce(azure.arm, readings),
    declared,
    accountedFor,
  };
  const childrenByParent = groupByIds(resources, (child) =>
    kindOf(child).child ? [containerOf(child.id) ?? ''] : [],
  );

  const staying = withSwapsBlocked(parents.map(({ planned }) => planned));
  return limit.map([...staying, ...leaving], async (planned) => {
    const { action, id } = planned.change;
    if (action === 'create' || action === 'update')
      return checkWrite(tools, planned, memories.get(idKey(id)));
    if (action === 'delete') return checkRemoval(azure.arm, planned, (key) => accountedFor.has(key));
    if (action !== 'replace') return planned;
    // Nothing is destroyed that could not be made again.
    const checked = await checkWrite(tools, planned, memories.get(idKey(id)));
    if (checked.change.action !== 'replace') return checked;
    const children = (childrenByParent.get(idKey(id)) ?? []).filter(
      ({ lifecycle, partial }) => !lifecycle.observe && !partial,
    );
    const expected = new Set(children.map((child) => idKey(child.id)));
    return checkRemoval(azure.arm, withTaken(checked, children), (key) => expected.has(key));
  });
}

/** A live value that an earlier change is about to alter is not known yet to those that take it. */
function planInOrder(
  resources: readonly Resource[],
  memories: Survey['memories'],
  evidence: Evidence,
): Planned[] {
  const earlier = new Map<string, Planned>();
  const lookUp = (id: string) => {
    const { change, live } = earlier.get(idKey(id)) ?? {};
    const body = change?.action === 'replace' ? undefined : bodyOf(live);
    return (
      body &&
      change?.fields.reduce((rest, { path }) => withValue(rest, path.replace(/\[.*/, ''), undefined), body)
    );
  };
  for (const resource of resources) {
    earlier.set(
      idKey(resource.id),
      planDeclared(resource, memories.get(idKey(resource.id)), { ...evidence, lookUp }),
    );
  }
  return [...earlier.values()];
}

/** Children that Git does not know: named in a note, or marked for deletion under `lifecycle.exclusive`. */
async function findStrays(
  arm: Arm,
  planned: Planned,
  known: ReadonlySet<string>,
  readings: Map<string, LiveResult>,
) {
  const { resource, change } = planned;
  const live = bodyOf(planned.live);
  const { exclusive, observe } = resource.lifecycle;
  if (!live || resource.partial) return { planned, strays: [] };

  const children =
    exclusive && !observe ? await childrenOf(arm, resource, live) : inlineChildrenOf(resource, live);
  if ('status' in children) return { planned: unread(planned, children), strays: [] };
  const others = children.filter(({ id }) => !known.has(idKey(id)));
  if (others.length === 0) return { planned, strays: [] };

  if (!exclusive || observe) {
    const note = `not in Git, and left alone: ${others.map(({ id, kind }) => `${kind} ${nameOf(id)}`).join(', ')}`;
    return { planned: { ...planned, change: { ...change, notes: [...change.notes, note] } }, strays: [] };
  }
  const strays = others.map(({ id, kind, body }): Resource => {
    readings.set(idKey(id), { status: 'found', body });
    const { type, apiVersion } = kindOf({ kind });
    return {
      id,
      kind,
      type,
      apiVersion,
      body: {},
      dependsOn: [],
      lifecycle: { deletion: 'delete', drift: 'correct' },
    };
  });
  return { planned, strays };
}

function readOnce(arm: Arm, readings: ReadonlyMap<string, LiveResult>): PreflightTools['read'] {
  const reads = new Map<string, Promise<LiveResult>>();
  return async (id) => {
    const kind = findKindById(id);
    const known = readings.get(idKey(id)) ?? reads.get(idKey(id));
    if (known || !kind) return known ?? ABSENT;
    const read = arm.get(id, kind.apiVersion);
    reads.set(idKey(id), read);
    return read;
  };
}

async function checkWrite(
  tools: PreflightTools,
  planned: Planned,
  memory: Memory | undefined,
): Promise<Planned> {
  // A name that our own unfinished create has taken is not taken.
  if (memory?.write ?? memory?.origin === 'creating') return planned;
  const findings = await preflight(tools, planned.resource, planned.change, bodyOf(planned.live));
  return { ...planned, findings, change: withFindings(planned.change, findings) };
}

function withTaken(planned: Planned, children: readonly Resource[]): Planned {
  const { change } = planned;
  const note = `deleted with it, and created again without their contents: ${children.map(labelOf).join(', ')}`;
  const notes = children.length > 0 ? [...change.notes, note] : change.notes;
  return { ...planned, takes: children.map(({ id }) => id), change: { ...change, notes } };
}

async function checkRemoval(
  arm: Arm,
  planned: Planned,
  isExpected: (key: string) => boolean,
): Promise<Planned> {
  const { resource, change } = planned;
  const live = bodyOf(planned.live);
  if (!live || planned.goesWithParent) return planned;
  // What goes first may use it through resources that Azure made, such as a cluster's machines.
  const [user] =
    change.action === 'delete' && !planned.after?.length ? foreignUsersOf(resource, live, isExpected) : [];
  if (user !== undefined) {
    const reason = `It is in use by ${user}, which is not in Git. Detach that first, or restore the manifest.`;
    return { ...planned, change: { ...change, action: 'blocked', reason, request: undefined } };
  }
  const strangers = await strangersIn(arm, resource, live, isExpected);
  if ('status' in strangers) return unread(planned, strangers);
  if (strangers.length === 0) {
    if (!planned.isStray) return planned;
    return { ...planned, change: { ...change, reason: 'It is not in Git, and its parent is exclusive.' } };
  }
  return {
    ...planned,
    change: { ...change, action: 'blocked', reason: describeStrangers(strangers), request: undefined },
  };
}

function unread(planned: Planned, live: ReadFailure): Planned {
  const reason = `What ${labelOf(planned.resource)} contains could not be listed: ${live.reason}`;
  return { ...planned, live, change: outcome(planned.resource, 'unknown', { reason }) };
}
