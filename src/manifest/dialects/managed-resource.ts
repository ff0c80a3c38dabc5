import { asText, sameText } from '../../core/json.ts';
import type { Shape } from '../../core/schema.ts';
import { listOf } from '../diagnostics/suggest.ts';
import { broken, child, nodeOf, scalar, textIn, type Node, type Text } from '../source/node.ts';
import { describePlace, fieldAt, type Place } from '../source/place.ts';
import { readFields, readValue } from '../values/read.ts';
import { fields, FLAG, LABELS, oneOf, TEXT } from '../values/shapes.ts';
import { asWritten, fieldOf, isLossy, type Value } from '../values/value.ts';
import type { Context, Manifest, Selection, StatedLifecycle } from './dialect.ts';
import { KUBERNETES_ONLY, READ, under, type FieldTable } from './field-table.ts';

/* What every managed resource of a Crossplane provider has in common, whoever wrote the provider. */

const KUBERNETES_METADATA = [
  'namespace',
  'generateName',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'finalizers',
  'ownerReferences',
  'managedFields',
  'selfLink',
];

export const MANAGED_RESOURCE: FieldTable = {
  apiVersion: READ,
  kind: READ,
  status: KUBERNETES_ONLY,
  ...under('metadata', {
    name: READ,
    labels: READ,
    annotations: READ,
    ...Object.fromEntries(KUBERNETES_METADATA.map((field) => [field, KUBERNETES_ONLY])),
  }),
  ...under('spec', {
    deletionPolicy: READ,
    providerConfigRef: KUBERNETES_ONLY,
    providerRef: KUBERNETES_ONLY,
  }),
};

export const PROVIDER_KINDS = [
  'Provider',
  'ProviderConfig',
  'ClusterProviderConfig',
  'ProviderConfigUsage',
  'StoreConfig',
];

/** A field that can also be filled by a reference or a selector. */
export const linkFields = (path: string): FieldTable => ({
  [path]: READ,
  [`${path}Ref`]: READ,
  [`${path}Selector`]: READ,
});

export const nodeAt = ({ root }: Manifest, path: string): Node | undefined => child(root, ...path.split('.'));

export const readAt = (
  manifest: Manifest,
  path: string,
  shape: Shape,
  { report }: Context,
): Value | undefined => readValue(nodeAt(manifest, path), shape, { report });

const annotation = ({ root }: Manifest, name: string, { report }: Context) =>
  asWritten(readValue(child(root, 'metadata', 'annotations', `crossplane.io/${name}`), TEXT, { report }));

export const externalNameOf = (manifest: Manifest, context: Context): Text | undefined =>
  annotation(manifest, 'external-name', context);

export function lifecycleOf(manifest: Manifest, context: Context): StatedLifecycle {
  const policy = readAt(manifest, 'spec.deletionPolicy', oneOf('Orphan', 'Delete'), context);
  return {
    ...(policy && { deletion: sameText(policy.json, 'Orphan') ? 'orphan' : 'delete' }),
    ...(annotation(manifest, 'paused', context)?.text === 'true' && { observe: true }),
  };
}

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

/** As in Crossplane, the field itself wins over a reference, and a reference over a selector. */
export function linkAt(manifest: Manifest, path: string, kind: string, context: Context): Link {
  const node = nodeAt(manifest, path);
  if (node && (node.type !== 'scalar' || textIn(node) !== '')) return { type: 'literal', node };
  const reference = nodeAt(manifest, `${path}Ref`);
  const pointer = reference ?? nodeAt(manifest, `${path}Selector`);
  if (!pointer) return { type: 'absent' };
  const { place } = pointer;
  const selection = selectionOf(
    readFields(pointer, reference ? REFERENCE : SELECTOR, context),
    reference !== undefined,
    context,
  );
  if (!selection) return { type: 'broken', place };

  const matches = context.select(kind, selection, manifest);
  const [match] = matches;
  if (matches.length > 1) {
    const places = listOf(matches.map(({ root }) => describePlace(root.place)));
    context.report.error(
      'ambiguous-reference',
      place,
      `This matches more than one ${kind}: ${places}. Make it match one.`,
    );
  } else if (match) {
    const id = context.idOf(match);
    if (id !== undefined) return { type: 'id', text: id, place };
  } else if ('name' in selection) {
    return { type: 'unmatched', text: selection.name, place };
  } else if (!selection.labels.some(([, value]) => context.isInDoubt(value))) {
    const message = `No ${kind} in Git has these labels. Add them to one, or set ${fieldAt(place).replace(/Selector$/, '')} itself.`;
    context.report.error('unresolved-reference', place, message);
  }
  return { type: 'broken', place };
}

function selectionOf(pointer: Value, byName: boolean, { report }: Context): Selection | undefined {
  if (isLossy(pointer)) return undefined;
  const controller = fieldOf(pointer, 'matchControllerRef');
  if (controller?.json === true) {
    const message =
      'matchControllerRef is not supported: only a cluster knows controllers. Select by matchLabels alone.';
    report.error('unsupported-field', controller.place, message);
    return undefined;
  }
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

/** A link as the value of an id field. A name that no manifest has may still be that of an inline child. */
export function idNodeOf(link: Link, kind: string): Node | undefined {
  if (link.type === 'literal') return link.node;
  if (link.type === 'broken') return broken(link.place);
  if (link.type === 'id') return scalar(link.text, link.place);
  return link.type === 'unmatched' ? nodeOf({ ref: `${kind}/${link.text}` }, link.place) : undefined;
}
