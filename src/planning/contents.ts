import pLimit from 'p-limit';
import { idKey, labelOf, nameOf, parentOf, parentsOf, parseId } from '../core/id.ts';
import { asText, sameText, textAt, valueAt, type JsonObject } from '../core/json/value.ts';
import { bodyOf, type LiveResult, type ReadFailure } from '../core/live-result.ts';
import { REAPPEARED } from '../core/plan/change.ts';
import { groupByIds } from '../core/plan/order.ts';
import { plan } from '../core/plan/plan.ts';
import type { Catalog, ResourceType } from '../core/resource-type.ts';
import type { Resource } from '../core/resource.ts';
import { childrenIn } from '../core/schema/inline.ts';
import {
  blocked,
  CONCURRENT_CALLS,
  noted,
  unreadable,
  type Planned,
  type Planning,
  type Stage,
} from './plan.ts';
import { planRemoved } from './resource.ts';

type Reader = Pick<Planning, 'arm' | 'catalog'>;
/** Case-folded ids. */
type Expected = ReadonlySet<string>;

type Known = ReadonlyMap<string, Planned>;

export interface Child {
  readonly id: string;
  readonly kind: string;
  readonly body: JsonObject;
}

const childOf = (parentId: string, type: ResourceType, body: JsonObject): Child => ({
  id: `${parentId}/${nameOf(type.type)}/${asText(body.name)}`,
  kind: type.name,
  body,
});

export const inlineChildrenOf = (catalog: Catalog, parent: Omit<Child, 'body'>, live: JsonObject): Child[] =>
  catalog
    .childrenOf(catalog.typeOf(parent))
    .flatMap((type) =>
      (type.child?.inline ? childrenIn(type.child.inline, live) : []).map((body) =>
        childOf(parent.id, type, body),
      ),
    );

/** The container was just read, so a 404 for what is in it says nothing about that. */
async function listAll({ arm }: Reader, collection: string, { apiVersion }: ResourceType) {
  const listing = await arm.list(collection, apiVersion);
  if (listing.status === 'listed') return listing.items;
  if (listing.status === 'unknown') return listing;
  const reason = listing.status === 'absent' ? 'Azure answered 404 for the list.' : 'The list does not end.';
  return { status: 'unknown', reason, transient: listing.status === 'absent' } satisfies ReadFailure;
}

/** Every child that somebody made: not those that come with the parent, nor settings at their default. */
async function childrenOf(
  reader: Reader,
  parent: Resource,
  live: JsonObject,
): Promise<Child[] | ReadFailure> {
  const { catalog } = reader;
  const children = inlineChildrenOf(catalog, parent, live);
  for (const type of catalog.childrenOf(catalog.typeOf(parent)).filter(({ child }) => !child?.inline)) {
    const items = await listAll(reader, `${parent.id}/${nameOf(type.type)}`, type);
    if ('status' in items) return items;
    const isBuiltIn = (body: JsonObject) =>
      type.child?.builtIn?.some((name) => sameText(name, body.name)) === true ||
      type.setting?.isAtDefault(body);
    children.push(...items.filter((body) => !isBuiltIn(body)).map((body) => childOf(parent.id, type, body)));
  }
  return children;
}

const unlisted = (planned: Planned, failure: ReadFailure) =>
  unreadable(planned, `What ${labelOf(planned.resource)} contains could not be listed`, failure);

/** Children that Git does not declare: named in a note, or to be deleted under `lifecycle.exclusive`. */
export const findUndeclaredChildren: Stage = async (changes, planning) => {
  const { catalog } = planning;
  const known = new Map(changes.map((planned) => [idKey(planned.change.id), planned]));
  const found = await pLimit(CONCURRENT_CALLS).map(changes, async (planned): Promise<Planned[]> => {
    const { resource } = planned;
    const live = bodyOf(planned.live);
    if (!live || resource.partial || planned.isRemoved) return [planned];
    const children = isExclusive(resource)
      ? await childrenOf(planning, resource, live)
      : inlineChildrenOf(catalog, resource, live);
    if ('status' in children) return [unlisted(planned, children)];
    const others = children.filter(({ id }) => !known.has(idKey(id)));
    if (others.length === 0) return [planned];
    if (isExclusive(resource))
      return [
        planned,
        ...others.map((child) =>
          planUndeclared(child, { status: 'found', body: child.body }, planning, known),
        ),
      ];
    const names = others.map(({ id, kind }) => `${kind} ${nameOf(id)}`);
    return [noted(planned, `not in Git, and left alone: ${names.join(', ')}`)];
  });
  const own = found.flatMap((each) => each.slice(0, 1));
  return [
    ...own,
    ...despiteUnread(
      found.flatMap((each) => each.slice(1)),
      own,
      planning,
      known,
    ),
  ];
};

const isExclusive = ({ lifecycle }: Resource) => lifecycle.exclusive === true && !lifecycle.observe;

function planUndeclared(
  { id, kind }: Omit<Child, 'body'>,
  live: LiveResult,
  planning: Planning,
  known: Known,
): Planned {
  const { type, apiVersion } = planning.catalog.typeOf({ kind });
  const lifecycle = { deletion: 'delete', drift: 'correct' } as const;
  planning.live.set(idKey(id), live);
  const resource = { id, kind, type, apiVersion, body: {}, dependsOn: [], lifecycle };
  const planned = { ...planRemoved(resource, planning, known), origin: 'undeclared' as const };
  if (planned.change.action !== 'delete') return planned;
  if (planning.lastApplied.get(idKey(id))?.loopGuard?.(REAPPEARED))
    return blocked(
      planned,
      'Something keeps making it again, so it is no longer deleted. Stop that and force a resync, or declare it.',
    );
  return {
    ...planned,
    change: { ...planned.change, reason: 'It is not in Git, and its parent is exclusive.' },
  };
}

/** An exclusive parent that cannot be read keeps the children that it was known to have, and hides how many more. */
function despiteUnread(
  undeclared: Planned[],
  changes: readonly Planned[],
  planning: Planning,
  known: Known,
): Planned[] {
  const unread = new Map(
    changes.flatMap(({ resource, live, isRemoved }) =>
      isExclusive(resource) && !isRemoved && live.status === 'unknown'
        ? [[idKey(resource.id), live] as const]
        : [],
    ),
  );
  if (unread.size === 0) return undeclared;
  const remembered = [...planning.lastApplied].flatMap(([key, { origin, applied }]) => {
    const live = origin === 'undeclared' && !known.has(key) ? unread.get(parentOf(key) ?? '') : undefined;
    return live && applied ? planUndeclared(applied, live, planning, known) : [];
  });
  const passing = [...unread.values()].find(({ transient }) => transient);
  const uncounted = 'Deletes cannot be counted while another exclusive parent is unreadable';
  return [
    ...remembered,
    ...undeclared.map((each) => (passing ? unreadable(each, uncounted, passing) : each)),
  ];
}

/** Case-folded ids of all that is in Git, and of what is on its way out. */
export const accountedFor = (changes: readonly Planned[]): Set<string> =>
  new Set(
    changes
      .filter(({ isRemoved, change }) => !isRemoved || change.action === 'delete')
      .map(({ change }) => idKey(change.id)),
  );

/** Blocks each delete and replacement that would take along, or pull away, something that Git does not mention. */
export const checkContents: Stage = (changes, planning) => {
  const expected = accountedFor(changes);
  const blockedIds = new Set(
    changes.flatMap(({ change }) => (change.action === 'blocked' ? idKey(change.id) : [])),
  );
  const recreated = planning.resources.filter(({ lifecycle, partial }) => !lifecycle.observe && !partial);
  const childrenByParent = groupByIds(recreated, ({ id }) => parentsOf(id).slice(0, 1));
  return pLimit(CONCURRENT_CALLS).map(changes, (planned) => {
    const { action, id } = planned.change;
    if (action === 'delete' && !planned.goesWithParent) return checkDelete(planning, planned, expected);
    if (action !== 'replace') return planned;
    const children = childrenByParent.get(idKey(id)) ?? [];
    const impossible = children.find((child) => blockedIds.has(idKey(child.id)));
    if (impossible)
      return blocked(
        planned,
        `Replacing it would delete ${labelOf(impossible)}, which is blocked. Mend that first.`,
      );
    const note = `deleted with it, and created again without their contents: ${children.map(labelOf).join(', ')}`;
    const taking = {
      ...(children.length > 0 ? noted(planned, note) : planned),
      takes: children.map((child) => child.id),
    };
    const taken = new Set(taking.takes.map(idKey));
    return checkDelete(planning, taking, taken);
  });
};

async function checkDelete(reader: Reader, planned: Planned, expected: Expected): Promise<Planned> {
  const { resource, change } = planned;
  const live = bodyOf(planned.live) ?? {};
  // What goes first may use it through resources that Azure made, such as a cluster's machines.
  const usedBy =
    change.action === 'delete' && !planned.after?.length ? reader.catalog.typeOf(resource).delete.usedBy : [];
  const user = (usedBy ?? [])
    .flatMap((path) => valueAt(live, path) ?? [])
    .map((each) => textAt(each, 'id'))
    .find((id) => ![id, ...parentsOf(id)].some((each) => expected.has(idKey(each))));
  if (user !== undefined)
    return blocked(
      planned,
      `It is in use by ${user}, which is not in Git. Detach that first, or restore the manifest.`,
    );
  const obstacle = await unexpectedContents(reader, planned, expected);
  if (obstacle === undefined) return planned;
  return typeof obstacle === 'string' ? blocked(planned, obstacle) : unlisted(planned, obstacle);
}

/** Says what a delete would take along that is not expected to go, if anything. */
export async function unexpectedContents(
  reader: Reader,
  { resource, live: result }: Planned,
  expected: Expected,
) {
  const live = bodyOf(result) ?? {};
  const type = reader.catalog.typeOf(resource);
  const { contents } = type.delete;
  const children = await childrenOf(reader, resource, live);
  if ('status' in children) return children;
  const others = contents ? await listAll(reader, `${resource.id}/${contents.path}`, type) : [];
  if ('status' in others) return others;

  const ids = [
    ...children.filter((child) => !reader.catalog.typeOf(child).setting).map(({ id }) => id),
    ...others
      .filter((item) => !contents?.isBuiltIn?.(item) && !expected.has(idKey(asText(item.managedBy))))
      .map((item) => asText(item.id)),
  ];
  const labels = ids
    .filter((id) => !expected.has(idKey(id)))
    .map((id) => `${nameOf(parseId(id)?.type ?? '')}/${nameOf(id)}`);
  const names = [...new Set(labels), ...foreignEntries(type, resource, live)];
  if (names.length === 0) return undefined;
  const more = names.length > 5 ? ` and ${names.length - 5} more` : '';
  const wayOut = 'Move or delete that first, or restore the manifest with lifecycle.deletion: orphan.';
  return `Deleting it would take along ${names.slice(0, 5).join(', ')}${more}, which Git does not ask to delete. ${wayOut}`;
}

/** Entries of shared lists, such as a balancer's rules, that someone else put there. */
function foreignEntries(type: ResourceType, resource: Resource, body: JsonObject): string[] {
  const removals = (exclusive: boolean) => {
    const lifecycle = { deletion: 'delete', drift: 'correct', exclusive } as const;
    const { fields } = plan({ ...resource, lifecycle }, undefined, { status: 'found', body }, { type });
    return fields.filter(({ to }) => to === undefined).map(({ path }) => path);
  };
  const inAnyCase = new Set(removals(false));
  return removals(true).filter((path) => !inAnyCase.has(path));
}
