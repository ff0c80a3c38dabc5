import { groupBy } from '../../catalog/checks/resource-set.ts';
import { groupNameOf, nameOf, namesOf, subscriptionNameOf } from '../../core/id.ts';
import { asText, sameText } from '../../core/json/value.ts';
import { listOf } from '../diagnostics/suggest.ts';
import { broken, child, itemsOf, nodeOf, scalar, textIn, type Node, type Text } from '../source/node.ts';
import { describePlace, fieldAt, type Place } from '../source/place.ts';
import { readFields, readValue } from '../values/read.ts';
import { reportWrongType } from '../values/wrong-type.ts';
import { fields, FLAG, LABELS, TEXT } from '../values/shapes.ts';
import { asWritten, fieldOf, isLossy, type Value } from '../values/value.ts';
import type { Address } from './address.ts';
import type { Context, Manifest, Selection } from './dialect.ts';

/* How one managed resource points at another: by a field, its `Ref` or its `Selector`. */

const POLICY = fields({ resolution: TEXT, resolve: TEXT });
const REFERENCE = fields({ name: TEXT, namespace: TEXT, policy: POLICY });
const SELECTOR = fields({ matchLabels: LABELS, matchControllerRef: FLAG, namespace: TEXT, policy: POLICY });

export const LINK_FIELD_NAMES = [REFERENCE, SELECTOR, POLICY].flatMap((shape) => Object.keys(shape.fields));

/** A field's own value, the id of the resource that its reference or selector picks, or a name that no manifest has. */
export type Link =
  | { readonly type: 'literal'; readonly node: Node }
  | ({ readonly type: 'id' | 'unmatched' } & Text)
  | { readonly type: 'broken'; readonly place: Place }
  | { readonly type: 'absent' };

/** The link of the field at a dotted path of the manifest. */
export function linkAt(manifest: Manifest, path: string, kind: string, context: Context): Link {
  const keys = path.split('.');
  return linkIn(child(manifest.root, ...keys.slice(0, -1)), keys.at(-1) ?? '', kind, manifest, context);
}

const hasPolicy = (pointer: Node | undefined, policy: string, value: string) =>
  sameText(textIn(child(pointer, 'policy', policy)), value);

const isWritten = (node: Node | undefined): node is Node =>
  node !== undefined && (node.type !== 'scalar' || textIn(node) !== '');

/** As in Crossplane, the field wins over a reference, and a reference over a selector, unless that resolves `Always`. */
export function linkIn(
  holder: Node | undefined,
  field: string,
  kind: string,
  manifest: Manifest,
  context: Context,
): Link {
  const [node, reference, selector] = ['', 'Ref', 'Selector'].map((suffix) => child(holder, field + suffix));
  const insistent = [selector, reference].find((each) => hasPolicy(each, 'resolve', 'Always'));
  if (!insistent && isWritten(node)) return { type: 'literal', node };
  const written = insistent ?? reference ?? selector;
  if (!written) return { type: 'absent' };
  const found = follow(written, written === reference, { field, kind }, manifest, context);
  return 'type' in found ? found : linkTo(found, kind, written.place, context);
}

/** The same for a list, which has `Refs`, and a selector that takes every match. */
export function linksIn(
  holder: Node | undefined,
  field: string,
  kind: string,
  manifest: Manifest,
  context: Context,
): Link[] {
  const [values, references, selector] = ['', 'Refs', 'Selector'].map((end) => child(holder, field + end));
  for (const node of [values, references])
    if (node?.type === 'scalar' || node?.type === 'mapping') reportWrongType(node, 'array', context.report);
  const insists = (pointer: Node | undefined) => hasPolicy(pointer, 'resolve', 'Always');
  const [literals, named] = [itemsOf(values).filter(isWritten), itemsOf(references)];
  if (literals.length > 0 && ![selector, ...named].some(insists))
    return literals.map((node) => ({ type: 'literal', node }));
  const pointers = selector && (insists(selector) || named.length === 0) ? [selector] : named;
  return pointers.flatMap((pointer) => {
    const found = follow(pointer, pointer !== selector, { field, kind }, manifest, context);
    if ('type' in found) return found;
    const groups = pointer === selector ? found.map((match) => [match]) : [found];
    return groups.map((matches) => linkTo(matches, kind, pointer.place, context));
  });
}

/** The manifests that a reference or a selector finds, or else what becomes of the link. */
function follow(
  written: Node,
  byName: boolean,
  { field, kind }: { readonly field: string; readonly kind: string },
  manifest: Manifest,
  context: Context,
): readonly Manifest[] | Link {
  const { place } = written;
  const pointer = readFields(written, byName ? REFERENCE : SELECTOR, context);
  const selection = selectionOf(pointer, byName, context);
  if (!selection) return { type: 'broken', place };
  const byController = fieldOf(pointer, 'matchControllerRef')?.json === true;
  const matches = byController
    ? selectSiblings(kind, selection, manifest, context)
    : context.select(kind, selection, manifest);
  if (matches.length > 0) return matches;

  const words = 'name' in selection ? [selection.name] : selection.labels.map(([, value]) => value);
  const isInDoubt = words.some((word) => context.isInDoubt(word));
  if (!isInDoubt && hasPolicy(written, 'resolution', 'Optional')) return { type: 'absent' };
  if ('name' in selection) return { type: 'unmatched', text: selection.name, place };
  if (isInDoubt) return { type: 'broken', place };
  if (byController && controllerOf(manifest) === '') {
    const message = `matchControllerRef has nothing to go by: this manifest has no ownerReferences, and no ${kind} without any matches. Select by matchLabels alone, or set ${field} itself.`;
    context.report.error('unsupported-field', place, message);
  } else {
    const message = `No ${kind} in Git has these labels${byController ? ' and this controller' : ''}. Add them to one, or set ${field} itself.`;
    context.report.error('unresolved-reference', place, message);
  }
  return { type: 'broken', place };
}

function linkTo(matches: readonly Manifest[], kind: string, place: Place, context: Context): Link {
  const [match, another] = matches;
  if (another) {
    const places = listOf(matches.map(({ root }) => describePlace(root.place)));
    const message = `This matches more than one ${kind}: ${places}. Make it match one.`;
    context.report.error('ambiguous-reference', place, message);
  }
  const id = match && !another ? idOfMatch(match, place, context) : undefined;
  return id === undefined ? { type: 'broken', place } : { type: 'id', text: id, place };
}

/** A native manifest with a scope gets its id only after every dialect has been translated. */
export function idOfMatch(match: Manifest, place: Place, { idOf, report }: Context): string | undefined {
  if (!child(match.root, 'metadata', 'scope')) return idOf(match);
  const message = `The manifest at ${describePlace(match.root.place)} has a scope, so it cannot be found by name from here. Write its id.`;
  report.error('bad-reference', place, message);
  return undefined;
}

/** A live field of a resource in Git, as a native manifest writes it. */
export function lookupOf({ id, kind }: { id: string; kind: string }, field: string, place: Place): Node {
  return nodeOf({ ref: [kind, groupNameOf(id), ...namesOf(id)].filter(Boolean).join('/'), field }, place);
}

function selectionOf(pointer: Value, byName: boolean, { report }: Context): Selection | undefined {
  if (isLossy(pointer)) return undefined;
  const namespace = asWritten(fieldOf(pointer, 'namespace'))?.text;
  const labels = Array.from(
    fieldOf(pointer, 'matchLabels')?.below ?? [],
    ([key, { json }]) => [key, asText(json)] as const,
  );
  if (!byName) return { labels, namespace };
  const name = asWritten(fieldOf(pointer, 'name'));
  if (!name) report.error('missing-field', pointer.place, 'This reference names nothing. Set its name.');
  return name && { name: name.text, namespace };
}

/** Manifests cut out of one composition have no controller, and so all have the same. */
function controllerOf({ root }: Manifest): string {
  const owners = itemsOf(child(root, 'metadata', 'ownerReferences'));
  const controller = owners.find((owner) => textIn(child(owner, 'controller')) === 'true');
  return controller ? ['kind', 'name'].map((key) => textIn(child(controller, key))).join('/') : '';
}

/** Every composed resource asks the same question, so the answer is sorted by controller once for each load. */
const families = new WeakMap<readonly Manifest[], Map<string, Manifest[]>>();

function selectSiblings(kind: string, selection: Selection, from: Manifest, { select }: Context): Manifest[] {
  const matches = select(kind, selection, from);
  const byController = families.get(matches) ?? groupBy(matches, controllerOf);
  families.set(matches, byController);
  return byController.get(controllerOf(from)) ?? [];
}

export function reportUnmatched({ text, place }: Text, kind: string, context: Context): void {
  const message = `No ${kind} in Git is named ${text}. Correct the name or its namespace, or for one outside Git set ${fieldAt(place).replace(/^An entry of |Refs?$/g, '')} instead.`;
  if (!context.isInDoubt(text)) context.report.error('unresolved-reference', place, message);
}

export function addressOf({ text: id, place }: Text): Address {
  const at = (text: string) => ({ text, place });
  return {
    name: at(nameOf(id)),
    resourceGroup: at(groupNameOf(id)),
    subscription: at(subscriptionNameOf(id)),
  };
}

/** The name in a field, or the whole address of the resource that its `Ref` or `Selector` picks. */
export function containerIn(link: Link, kind: string, context: Context): Address | undefined {
  switch (link.type) {
    case 'absent':
      return {};
    case 'literal': {
      const name = asWritten(readValue(link.node, TEXT, context));
      return name && { name };
    }
    case 'id':
      return addressOf(link);
    case 'unmatched':
      reportUnmatched(link, kind, context);
      return undefined;
    case 'broken':
      return undefined;
  }
}

/** A link as the value of an id field. A name that no manifest has may still be that of an inline child. */
export function idNodeOf(link: Link, kind: string): Node | undefined {
  if (link.type === 'literal') return link.node;
  if (link.type === 'broken') return broken(link.place);
  if (link.type === 'id') return scalar(link.text, link.place);
  return link.type === 'unmatched' ? nodeOf({ ref: `${kind}/${link.text}` }, link.place) : undefined;
}
