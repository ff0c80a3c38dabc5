import { idKey, labelOf, sameId } from '../../../core/id.ts';
import { textAt, type JsonObject } from '../../../core/json/value.ts';
import type { Edit, Objection, Surroundings } from '../../../core/plan/edit.ts';
import { configurationsOf, MOST_NEIGHBOURS } from './ip-configuration.ts';
import { affectsTraffic, anyPair, belongTogether, effectOf, meets, type Effect } from './traffic.ts';
import { findIfReadable, listedIn, oncePerPlan } from './users.ts';

// Traffic passes two security groups, the subnet's and the interface's. One may open only once the other has closed.

/** Beyond this many, edits are not compared in pairs, so that a plan takes no longer than its changes are many. */
const FEW = 20;
const ALL = [{}];

const groupOf = (body: JsonObject | undefined): string => textAt(body, 'properties.networkSecurityGroup.id');
export const subnetOf = (nic: JsonObject | undefined): string =>
  configurationsOf(nic)[0]?.at('subnet.id') ?? '';

/** The subnet that an interface is in, and stays in. */
async function subnetUnder({ kind, before, after }: Edit, around: Surroundings) {
  const id = kind === 'NetworkInterface' ? subnetOf(before) : '';
  return id !== '' && sameId(id, subnetOf(after)) ? findIfReadable(around, id) : undefined;
}

const keepsGroup = ({ before, after }: Edit) => sameId(groupOf(before), groupOf(after));
const hasGroup = ({ before, after }: Edit, id: string) =>
  [before, after].some((at) => sameId(groupOf(at), id));

const freeOfRulesIn = oncePerPlan(async (group, around) => {
  const free = new Set<string>();
  for (const nic of [...around.leaversOf(group), ...around.usersOf(group)]) {
    const subnet = keepsGroup(nic) ? undefined : await subnetUnder(nic, around);
    if (!subnet || keepsGroup(subnet) || !hasGroup(subnet, group)) continue;
    const isHandedOver = sameId(groupOf(nic.before), group) !== sameId(groupOf(subnet.before), group);
    const bare = [nic, subnet].find((edit) => hasGroup(edit, ''));
    if (isHandedOver && bare) free.add(idKey(bare.id));
  }
  return free;
});

/**
 * A group that passes between an interface and its subnet is attached before it is detached, so its rules cannot
 * change both before the one and after the other. The side that has no other group can do without that order.
 */
export const isFreeOfRules = async (edit: Edit, group: string, around: Surroundings): Promise<boolean> =>
  (await freeOfRulesIn(group, around)).has(idKey(edit.id));

const ruleEffectsOf = oncePerPlan((group, around) =>
  around.childrenOf(group).filter(affectsTraffic).map(effectOf),
);

/** What changes at a subnet or an interface: its group, or else the rules in that. */
function layerOf(edit: Edit, around: Surroundings): readonly Effect[] {
  const [from, to] = [groupOf(edit.before), groupOf(edit.after)];
  if (!keepsGroup(edit)) return [{ edit, opens: from === '' ? [] : ALL, closes: to === '' ? [] : ALL }];
  return from === '' ? [] : ruleEffectsOf(from, around);
}

/** Those of `some` that do on one side what `others` undo on the other. */
function against(some: readonly Effect[], side: 'opens' | 'closes', others: readonly Effect[]): Effect[] {
  const traffic = others.flatMap((other) => (side === 'opens' ? other.closes : other.opens));
  return some.filter((each) => anyPair(each[side], traffic.length > FEW ? ALL : traffic, meets));
}

/** Whether it may be part of a write that also opens something. */
const isMixed = ({ edit, opens }: Effect, layer: readonly Effect[]) =>
  opens.length > 0 ||
  layer.length > FEW ||
  layer.some((other) => other.edit !== edit && belongTogether(edit, other.edit));

/** Those in the plan, and those that a group names, if that is not all that changes. */
async function interfacesIn(around: Surroundings): Promise<Edit[]> {
  const groups = around
    .changingOfKind('NetworkSecurityGroup')
    .filter(({ id }) => ruleEffectsOf(id, around).length > 0);
  const isAlone = groups.length < 2 && around.changingOfKind('Subnet').every(keepsGroup);
  const nics = new Set(around.changingOfKind('NetworkInterface'));
  for (const { id: group, before } of isAlone ? [] : groups) {
    for (const user of around.usersOf(group)) if (user.kind === 'NetworkInterface') nics.add(user);
    for (const id of listedIn(before, ['properties.networkInterfaces']).slice(0, MOST_NEIGHBOURS)) {
      const nic = await findIfReadable(around, id);
      if (nic) nics.add(nic);
    }
  }
  return [...nics];
}

/** By case-folded id: what each edit waits for, and where no order is safe for it. */
const orderIn = oncePerPlan(async (_, around) => {
  const [waits, doubts, seen] = [new Map<string, string[]>(), new Map<string, string>(), new Set<string>()];
  function order(layer: readonly Effect[], closing: readonly Effect[]) {
    const opening = against(layer, 'opens', closing).map(({ edit }) => edit.id);
    const closers = closing.map(({ edit }) => edit.id);
    for (const [at, id] of opening.entries()) {
      const first = at > 0 && closers.length > FEW ? opening.slice(0, 1) : closers;
      waits.set(idKey(id), [...(waits.get(idKey(id)) ?? []), ...first]);
    }
  }

  for (const nic of await interfacesIn(around)) {
    const inner = layerOf(nic, around);
    const subnet = inner.length > 0 ? await subnetUnder(nic, around) : undefined;
    if (!subnet?.before || !subnet.after) continue;
    const outer = layerOf(subnet, around);
    const pair = [inner, outer].map(([first]) => first?.edit.id).join();
    // A group that one keeps and the other has too is one set of rules, and a move is ordered against those already.
    const isShared = (a: Edit, b: Edit) => keepsGroup(a) && hasGroup(b, groupOf(a.before));
    if (isShared(nic, subnet) || isShared(subnet, nic) || seen.has(pair)) continue;
    seen.add(pair);

    const sides = [[inner, outer] as const, [outer, inner] as const].map(([layer, other]) => {
      const closing = against(other, 'closes', layer);
      return { layer, closing, pure: closing.filter((each) => !isMixed(each, other)) };
    });
    const isKnot = sides.every(({ closing, pure }) => pure.length < closing.length);
    for (const { layer, closing, pure } of sides) {
      order(layer, isKnot ? pure : closing);
      const [first] = isKnot ? against(layer, 'opens', closing) : [];
      if (first) doubts.set(idKey(first.edit.id), `${labelOf(nic)} and ${labelOf(subnet)}`);
    }
  }
  return { waits, doubts };
});

export const afterOtherLayer = async ({ id }: Edit, around: Surroundings): Promise<string[]> =>
  (await orderIn('', around)).waits.get(idKey(id)) ?? [];

/** For a subnet, an interface or a rule. */
export async function unsafeInAnyOrder({ id }: Edit, around: Surroundings): Promise<Objection[]> {
  const where = (await orderIn('', around)).doubts.get(idKey(id));
  if (where === undefined) return [];
  const message = `The security groups of ${where} each open what the other may close, so traffic that is stopped before and after may pass in between. Close first, in a change of its own.`;
  return [{ severity: 'warning', message }];
}
