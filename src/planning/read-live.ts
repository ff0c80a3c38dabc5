import pLimit from 'p-limit';
import { kindOf } from './catalog.ts';
import { groupByIds } from '../core/plan/order.ts';
import { containerOf, GROUP_TYPE, groupOf, idKey, nameOf, subscriptionOf } from '../core/id.ts';
import { childrenIn } from '../core/schema/inline.ts';
import { asText, type JsonObject } from '../core/json/value.ts';
import type { ResourceType } from '../core/resource-type.ts';
import { ABSENT, bodyOf, type LiveResult } from '../core/live-result.ts';
import type { Arm } from '../reconcile/ports/arm.ts';

export interface Target {
  readonly id: string;
  readonly kind: string;
}

export type LiveResults = ReadonlyMap<string, LiveResult>;

const CONCURRENT_READS = 16;
/** Up to here, a request each is as cheap as a list that may be full of other people's resources. */
const FEW = 2;
const FEW_GROUPS = 10;

/** The parent, for a kind that cannot be planned without it. */
export function parentToRead(target: Target): Target | undefined {
  const { readsParent, parent } = kindOf(target).child ?? {};
  const id = containerOf(target.id);
  return readsParent && parent !== undefined && id !== undefined ? { id, kind: parent } : undefined;
}

/** Reads every target with as few requests as will do, from the outside in. By case-folded id. */
export async function readLive(arm: Arm, wanted: readonly Target[]): Promise<LiveResults> {
  const parents = wanted.map(parentToRead).filter((parent) => parent !== undefined);
  const targets = [...new Map([...parents, ...wanted].map((target) => [idKey(target.id), target])).values()];
  const reader = createReader(arm, new Set(wanted.map(({ id }) => idKey(id))));
  const depthOf = (kind: ResourceType) => (kind.type === GROUP_TYPE ? 0 : kind.child === undefined ? 1 : 2);
  for (const depth of [0, 1, 2]) {
    const open = targets.filter((target) => depthOf(kindOf(target)) === depth && !reader.infer(target));
    const read = depth === 2 ? reader.byContainer : reader.bySubscription;
    await Promise.all(batches(open, ({ id }) => subscriptionOf(id)).map(read));
  }
  return reader.readings;
}

type Batch = readonly [Target, ...Target[]];

/** Targets of one kind within one scope. */
function batches(targets: readonly Target[], scopeOf: (target: Target) => string): Batch[] {
  const groups = groupByIds(targets, (target) => [`${target.kind} ${scopeOf(target)}`]);
  return [...groups.values()].flatMap(([first, ...rest]) => (first ? [[first, ...rest] as const] : []));
}

const found = (body: JsonObject): LiveResult => ({ status: 'found', body });

function createReader(arm: Arm, wanted: ReadonlySet<string>) {
  const readings = new Map<string, LiveResult>();
  const limit = pLimit(CONCURRENT_READS);
  const inlineChildren = new Map<string, Map<string, JsonObject>>();
  const settle = (targets: readonly Target[], reading: (target: Target) => LiveResult) => {
    for (const target of targets) readings.set(idKey(target.id), reading(target));
  };

  function fromContainer(target: Target): LiveResult | undefined {
    const kind = kindOf(target);
    const containerKey = idKey(containerOf(target.id) ?? '');
    const container = readings.get(containerKey) ?? readings.get(idKey(groupOf(target.id)));
    const parent = bodyOf(readings.get(containerKey));
    if (kind.child !== undefined && parent && !kind.child.inline)
      return whileStopped(kindOf({ kind: kind.child.parent }), parent);
    // A parent that was read only for its rules does not speak for its children.
    if (readings.has(containerKey) && !wanted.has(containerKey)) return undefined;
    if (container?.status === 'absent') return ABSENT;
    if (kind.child === undefined || !readings.has(containerKey)) return undefined;
    if (!parent || !kind.child.inline) return container;

    const listKey = `${target.kind} ${containerKey}`;
    const children =
      inlineChildren.get(listKey) ??
      new Map(childrenIn(kind.child.inline, parent).map((child) => [idKey(asText(child.name)), child]));
    inlineChildren.set(listKey, children);
    const child = children.get(idKey(nameOf(target.id)));
    return child ? found(child) : ABSENT;
  }

  async function byId(targets: readonly Target[]): Promise<void> {
    await limit.map(targets, async (target) => {
      readings.set(idKey(target.id), await arm.get(target.id, kindOf(target).apiVersion));
    });
  }

  /** Settles what the list holds, and returns the targets that it leaves open. */
  async function byList(targets: Batch, collection: string, maxPages: number, isComplete: boolean) {
    const listing = await limit(() => arm.list(collection, kindOf(targets[0]).apiVersion, maxPages));
    // More requests would only make throttling worse.
    if (listing.status === 'unknown' && listing.transient) settle(targets, () => listing);
    if (listing.status === 'listed') {
      const items = new Map(listing.items.map((item) => [idKey(asText(item.id)), found(item)]));
      const settled = targets.filter(({ id }) => isComplete || items.has(idKey(id)));
      settle(settled, ({ id }) => items.get(idKey(id)) ?? ABSENT);
    }
    return targets.filter(({ id }) => !readings.has(idKey(id)));
  }

  async function byContainer(targets: readonly Target[]): Promise<void> {
    const reads = batches(targets, ({ id }) => (id === groupOf(id) ? id : (containerOf(id) ?? id))).map(
      async (batch) => {
        const [first] = batch;
        const collection = first.id.slice(0, first.id.lastIndexOf('/'));
        const isChild = kindOf(first).child !== undefined;
        await byId(batch.length <= FEW ? batch : await byList(batch, collection, batch.length, isChild));
      },
    );
    await Promise.all(reads);
  }

  // A wide list silently leaves out what we may not read, so what it lacks is asked for again, more narrowly.
  async function bySubscription(targets: Batch): Promise<void> {
    const [first] = targets;
    const groups = new Set(targets.map(({ id }) => idKey(groupOf(id)))).size;
    if (groups <= FEW_GROUPS) return byContainer(targets);
    const { type } = kindOf(first);
    const collection = `${subscriptionOf(first.id)}/${type === GROUP_TYPE ? 'resourcegroups' : `providers/${type}`}`;
    await byContainer(await byList(targets, collection, Math.ceil(groups / 2), false));
  }

  return {
    readings,
    byContainer,
    bySubscription,
    /** Settles a target from what is known of its container, if that is enough. */
    infer(target: Target): boolean {
      const reading = fromContainer(target);
      if (reading) settle([target], () => reading);
      return reading !== undefined;
    },
  };
}

/** A stopped server answers no question about its children. They are not missing. */
function whileStopped(kind: ResourceType, parent: JsonObject): LiveResult | undefined {
  if (kind.observe.health(parent) !== 'stopped') return undefined;
  return { status: 'unknown', reason: 'Its parent is stopped, so it cannot be read.', transient: false };
}
