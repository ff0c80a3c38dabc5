import { kindOf, type CatalogKind } from '../../../catalog/index.ts';
import { GROUP_TYPE, nameOf, parseId } from '../../../core/id.ts';
import { mapping, withNode, type Text } from '../../source/node.ts';
import { fieldAt } from '../../source/place.ts';
import { readValue } from '../../values/read.ts';
import { TEXT } from '../../values/shapes.ts';
import { asWritten } from '../../values/value.ts';
import { idAt, type Address } from '../address.ts';
import type { Context, Draft, KindReader, Manifest } from '../dialect.ts';
import { applyTable, KUBERNETES_ONLY, READ, under, type FieldTable } from '../field-table.ts';
import {
  externalNameOf,
  idNodeOf,
  lifecycleOf,
  linkAt,
  linkFields,
  MANAGED_RESOURCE,
  nodeAt,
  readAt,
} from '../managed-resource.ts';

export interface CrossplaneKind {
  readonly apiVersion: string;
  readonly declares: string;
  /** Where its parameters are. The paths below start there. */
  readonly parameters: 'spec' | 'spec.forProvider';
  /** The field that names its parent. */
  readonly parent?: string;
  /** The field that holds its name in Azure, where that is not the external name. */
  readonly name?: string;
  readonly fields: FieldTable;
  /** Id fields with a `Ref` and a `Selector` that keep their path in the body, each with the kind it points at. */
  readonly links?: Readonly<Record<string, string>>;
  /** What a table cannot say. */
  readonly complete?: (draft: Draft, manifest: Manifest, context: Context) => readonly Draft[];
}

const GROUP = 'resourceGroupName';
const CONNECTION = 'spec.writeConnectionSecretToRef';

/** Every field of the kind's manifest, with what becomes of it. */
export function tableOf({
  declares,
  parameters,
  parent,
  name,
  fields,
  links = {},
}: CrossplaneKind): FieldTable {
  const { type, connection } = kindOf({ kind: declares });
  const linked = [
    ...(type === GROUP_TYPE ? [] : [GROUP]),
    ...(parent ? [parent] : []),
    ...Object.keys(links),
  ];
  return {
    ...MANAGED_RESOURCE,
    ...under(
      CONNECTION,
      connection ? { name: READ, namespace: READ } : { name: KUBERNETES_ONLY, namespace: KUBERNETES_ONLY },
    ),
    'spec.publishConnectionDetailsTo': connection
      ? { refused: 'Connection details go to Key Vault. Use writeConnectionSecretToRef.' }
      : KUBERNETES_ONLY,
    ...under(parameters, {
      ...Object.fromEntries(linked.flatMap((path) => Object.entries(linkFields(path)))),
      ...(name && { [name]: READ }),
      ...fields,
    }),
  };
}

/** Key Vault allows letters, digits and hyphens, and Kubernetes also dots. */
export const secretName = (...words: readonly string[]): string =>
  words.join('-').replace(/[^A-Za-z\d-]/g, '-');

function connectionSecretOf(manifest: Manifest, context: Context): Text | undefined {
  const [namespace, name] = ['namespace', 'name'].map((key) =>
    asWritten(readAt(manifest, `${CONNECTION}.${key}`, TEXT, context)),
  );
  const reference = nodeAt(manifest, CONNECTION);
  if (namespace && name) return { text: secretName(namespace.text, name.text), place: name.place };
  if (reference?.type === 'mapping' && reference.entries.size < 2)
    context.report.error(
      'missing-field',
      reference.place,
      'The Key Vault secret is named <namespace>-<name>. Set both.',
    );
  return undefined;
}

/** The name in a field, or the whole address of the resource that its `Ref` or `Selector` picks. */
function containerAt(manifest: Manifest, path: string, kind: string, context: Context): Address | undefined {
  const { report } = context;
  const link = linkAt(manifest, path, kind, context);
  switch (link.type) {
    case 'absent':
      return {};
    case 'literal': {
      const name = asWritten(readValue(link.node, TEXT, context));
      return name && { name };
    }
    case 'id': {
      const { subscription = '', resourceGroup = '' } = parseId(link.text) ?? {};
      const at = (text: string) => ({ text, place: link.place });
      return {
        name: at(nameOf(link.text)),
        resourceGroup: at(resourceGroup),
        subscription: at(subscription),
      };
    }
    case 'unmatched': {
      const message = `No ${kind} in Git is named ${link.text}. Correct the name, or for one outside Git set ${fieldAt(link.place).replace(/Ref$/, '')} instead.`;
      if (!context.isInDoubt(link.text)) report.error('unresolved-reference', link.place, message);
      return undefined;
    }
    case 'broken':
      return undefined;
  }
}

function identify(
  kind: CatalogKind,
  entry: CrossplaneKind,
  manifest: Manifest,
  context: Context,
  isFlawed: boolean,
): Pick<Draft, 'id' | 'place'> {
  const pathOf = (field = '') => `${entry.parameters}.${field}`;
  const textAt = (path: string) => asWritten(readAt(manifest, path, TEXT, context));
  const namePath = entry.name ? pathOf(entry.name) : 'metadata.name';
  const name = (entry.name ? undefined : externalNameOf(manifest, context)) ?? textAt(namePath);
  const { place } = name ?? nodeAt(manifest, 'metadata.name') ?? manifest.root;
  const group = containerAt(manifest, pathOf(GROUP), 'ResourceGroup', context);
  const parent = kind.parent ? containerAt(manifest, pathOf(entry.parent), kind.parent, context) : {};
  if (!group || !parent) return { id: undefined, place };

  const address = {
    name,
    parent: parent.name,
    resourceGroup: group.name ?? parent.resourceGroup,
    subscription: group.subscription ?? parent.subscription,
  };
  // What seems to be missing is most likely the field that was just refused.
  const isNameRefused = !name && (nodeAt(manifest, namePath)?.type ?? 'scalar') !== 'scalar';
  const isShort =
    !name || (kind.parent && !address.parent) || (kind.type !== GROUP_TYPE && !address.resourceGroup);
  if (isNameRefused || (isFlawed && isShort)) return { id: undefined, place };
  const wording = {
    place,
    name: namePath,
    parent: pathOf(entry.parent),
    resourceGroup: pathOf(GROUP),
  };
  return { id: idAt(kind, address, wording, context), place };
}

export function readerOf(entry: CrossplaneKind): KindReader {
  const kind = kindOf({ kind: entry.declares });
  const table = tableOf(entry);

  function translate(manifest: Manifest, context: Context): readonly Draft[] {
    const { report } = context;
    const errorsBefore = report.errorCount;
    const { place } = nodeAt(manifest, entry.parameters) ?? manifest.root;
    let body = applyTable(manifest.root, table, mapping(place), report);
    const isFlawed = report.errorCount > errorsBefore;
    for (const [path, target] of Object.entries(entry.links ?? {}))
      body = withNode(
        body,
        path,
        idNodeOf(linkAt(manifest, `${entry.parameters}.${path}`, target, context), target),
      );
    const draft = {
      kind,
      ...identify(kind, entry, manifest, context, isFlawed),
      body,
      isFlawed,
      lifecycle: lifecycleOf(manifest, context),
      connectionSecret: kind.connection && connectionSecretOf(manifest, context),
    };
    return entry.complete?.(draft, manifest, context) ?? [draft];
  }
  return { declares: kind.name, apiVersions: [entry.apiVersion], translate };
}
