import { withoutSecrets } from '../core/diff/conceal.ts';
import { idKey, nameOf } from '../core/id.ts';
import { formatPath, isWithin, parsePath, type Path } from '../core/json/path.ts';
import { asList, asObject, isSet, sameText, textAt, valueAt, type JsonObject } from '../core/json/value.ts';
import { bodyOf } from '../core/live-result.ts';
import type { Unapplied } from '../core/plan/change.ts';
import type { Catalog } from '../core/resource-type.ts';
import type { Resource } from '../core/resource.ts';
import type { Shape } from '../core/schema/rules.ts';
import { rewriteBody, shapeAt } from '../core/schema/walk.ts';
import type { Child } from './children.ts';
import type { Planned } from './plan.ts';

/** What someone has added to a resource in Azure: these children, and entries of its lists, such as a balancer's rules. */
export function additionsTo(
  catalog: Catalog,
  parent: Resource,
  live: JsonObject,
  children: readonly Child[],
): Unapplied[] {
  const ofChildren = children.flatMap(({ id, kind, body }) => {
    const { child, shape, type } = catalog.typeOf({ kind });
    if (child?.isAddedByAzure?.(body, { id: parent.id, body: live })) return [];
    const list = child?.inline?.list.split('.') ?? [nameOf(type)];
    return { path: [...list, { entry: nameOf(id) }], shape, body, child: id };
  });
  const ignored = (parent.lifecycle.ignore ?? []).flatMap((text) => [parsePath(text) ?? []]);
  const entries = parent.lifecycle.exclusive
    ? []
    : entriesAddedTo(catalog.typeOf(parent).shape, parent.body, live);
  return [...ofChildren, ...entries]
    .filter(({ path }) => !ignored.some((pattern) => isWithin(path, pattern)))
    .map(({ path, shape, body, ...which }) => ({
      ...which,
      why: 'undeclared',
      path: formatPath(path),
      from: withoutSecrets(
        path,
        rewriteBody(shape, body, (value, at) => (at.readOnly || !isSet(value) ? undefined : value))
          .properties,
      ),
      risk: 'unrated',
      drift: true,
    }));
}

/** The entries that someone else has made, and that a change would now overwrite. */
export function entriesTakenOver(catalog: Catalog, { change, resource, applied, live }: Planned): string[] {
  const written = change.fields.flatMap(({ path, to }) => (to === undefined ? [] : [parsePath(path) ?? []]));
  const reached = new Set(resource.anchors?.map(idKey));
  return (applied ? entriesAddedTo(catalog.typeOf(change).shape, applied.body, bodyOf(live) ?? {}) : [])
    .filter(({ path }) => written.some((field) => isWithin(field, path)))
    .map(({ path }) => formatPath(path))
    .filter((path) => !reached.has(idKey(path)));
}

function entriesAddedTo(shape: Shape, body: JsonObject, live: JsonObject) {
  const properties = shapeAt(shape, ['properties']);
  if (properties.type !== 'object') return [];
  return Object.entries(properties.fields).flatMap(([field, list]) => {
    if (list.type !== 'array' || !list.embedded || list.children !== undefined || list.shared === false)
      return [];
    const entriesIn = (side: JsonObject) => asList(valueAt(side, `properties.${field}`)).map(asObject);
    return entriesIn(live)
      .filter(
        (entry) => !list.mirrors?.(entry) && !entriesIn(body).some(({ name }) => sameText(name, entry.name)),
      )
      .map((entry) => {
        const path: Path = ['properties', field, { entry: textAt(entry, 'name') }];
        return { path, shape: list.items, body: entry };
      });
  });
}
