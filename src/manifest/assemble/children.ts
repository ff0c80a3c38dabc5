import type { CatalogType, LoadedCatalog } from '../../catalog/index.ts';
import { idKey, nameOf } from '../../core/id.ts';
import type { Inline } from '../../core/resource-type.ts';
import { formatPath, isWithin, parsePath, type Path } from '../../core/json/path.ts';
import type { Report } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';
import { isAdvised, type Draft } from '../dialects/dialect.ts';
import {
  child,
  itemsOf,
  mapping,
  textIn,
  withNode,
  type Mapping,
  type Node,
  type Text,
} from '../source/node.ts';
import { checkName } from '../values/names.ts';
import { readValue } from '../values/read.ts';
import { reportWrongType } from '../values/wrong-type.ts';
import { TEXT } from '../values/shapes.ts';
import { reportUnknownField } from '../values/unknown-field.ts';
import { asWritten } from '../values/value.ts';
import type { Doubt } from './doubt.ts';

/** The draft without its inline children, then each of them as if it had a manifest of its own. */
export function splitChildren(catalog: LoadedCatalog, draft: Draft, doubt: Doubt, report: Report): Draft[] {
  let parent = draft;
  const children: Draft[] = [];
  for (const kind of catalog.childrenOf(draft.kind)) {
    const inline = kind.child?.inline;
    if (!inline) continue;
    const listPath = inline.list.split('.');
    const list = child(draft.body, ...listPath);
    const errorsBefore = report.errorCount;
    if (list?.type === 'mapping' || (list?.type === 'scalar' && list.text !== ''))
      reportWrongType(list, 'array', report);
    const draftsIn = (node: Node | undefined) =>
      itemsOf(node).flatMap(
        (entry, position) => childDraft(draft, kind, inline, entry, position, report) ?? [],
      );
    const entries = withInitials(draftsIn(list), draftsIn(child(draft.initial, ...listPath)));
    if (report.errorCount > errorsBefore || list?.type === 'broken') doubt.addAll();

    const ignore = parent.lifecycle.ignore?.filter(
      (path) => !isMeantForChildren(path, listPath, entries, report),
    );
    parent = {
      ...parent,
      body: withNode(parent.body, inline.list, undefined),
      initial: parent.initial && withNode(parent.initial, inline.list, undefined),
      lifecycle: { ...parent.lifecycle, ignore },
    };
    for (const entry of entries) children.push(entry);
  }
  return [parent, ...children];
}

/** What the parent says of a child for its create only is, for the child too, create-only. */
function withInitials(declared: readonly Draft[], createOnly: readonly Draft[]): Draft[] {
  const keyOf = ({ id = '' }: Draft) => idKey(id);
  const initials = new Map(createOnly.map((each) => [keyOf(each), each.body]));
  const known = new Set(declared.map(keyOf));
  const others = createOnly
    .filter((each) => !known.has(keyOf(each)))
    .map((each) => ({ ...each, body: mapping(each.body.place) }));
  return [...declared, ...others].map((each) => ({ ...each, initial: initials.get(keyOf(each)) }));
}

function childDraft(
  parent: Draft,
  kind: CatalogType,
  inline: Inline,
  entry: Node,
  position: number,
  report: Report,
): Draft | undefined {
  if (entry.type === 'scalar' || entry.type === 'list') reportWrongType(entry, 'object', report);
  if (entry.type !== 'mapping') return undefined;
  const name = nameOfEntry(entry, kind, report);
  if (!name) return undefined;
  const rest = withNode(entry, 'name', undefined);
  const body = inline.flat ? mapping(entry.place, [['properties', rest]]) : rest;
  const { exclusive, ignore = [], ...inherited } = parent.lifecycle;
  const entryPaths = [name.text, String(position)].map((key) => [...inline.list.split('.'), { entry: key }]);
  return {
    kind,
    apiVersion: isAdvised(parent) ? parent.apiVersion : undefined,
    id: parent.id && `${parent.id}/${nameOf(kind.type)}/${name.text}`,
    source: parent.source,
    place: name.place,
    body,
    lifecycle: { ...inherited, ignore: ignore.flatMap((path) => reroot(path, entryPaths, inline)) },
  };
}

function nameOfEntry(entry: Mapping, kind: CatalogType, report: Report): Text | undefined {
  const written = child(entry, 'name');
  const id = child(entry, 'id');
  const name = written
    ? asWritten(readValue(written, TEXT, { report }))
    : id?.type === 'scalar'
      ? { text: nameOf(textIn(id)), place: id.place }
      : undefined;
  if (name) return checkName(name, report) ? name : undefined;
  const misspelt = written
    ? undefined
    : [...entry.entries].find(([key]) => key !== 'name' && closest(key, ['name']));
  if (misspelt) reportUnknownField(misspelt, ['name'], report);
  else if (!written || written.type === 'scalar')
    report.error('missing-field', entry.place, `This ${kind.name} has no name. Set name.`);
  return undefined;
}

export const parseIgnored = ({ text }: Text): Path | undefined =>
  parsePath(text.trim().replace(/^spec\./, ''));

/** What a path that the parent ignores means for one child. One that covers the entry covers all of it. */
function reroot(ignored: Text, entryPaths: readonly Path[], { flat }: Inline): Text[] {
  const path = parseIgnored(ignored);
  const entryPath = path && entryPaths.find((each) => isWithin(each, path.slice(0, each.length)));
  if (!path || !entryPath) return [];
  const rest = path.slice(entryPath.length);
  return [
    { text: formatPath(flat || rest.length === 0 ? ['properties', ...rest] : rest), place: ignored.place },
  ];
}

/** A path to whole entries also stays with the parent, where it covers those that Git does not declare. */
function isMeantForChildren(
  ignored: Text,
  listPath: Path,
  children: readonly Draft[],
  report: Report,
): boolean {
  const path = parseIgnored(ignored);
  if (!path || !isWithin(path, listPath)) return false;
  const [entry, field] = path.slice(listPath.length);
  if (typeof entry !== 'object') return false;
  const isTaken = children.some(({ lifecycle }) =>
    lifecycle.ignore?.some(({ place }) => place === ignored.place),
  );
  if (field === undefined) return isTaken && entry.entry !== '*';
  if (!isTaken) warnOfStrayIgnore(ignored, report);
  return true;
}

export function warnOfStrayIgnore({ place }: Text, report: Report): void {
  const message =
    "This names no entry that is written here. Put it under lifecycle.ignore of the child's own manifest.";
  report.warn('no-effect', place, message);
}
