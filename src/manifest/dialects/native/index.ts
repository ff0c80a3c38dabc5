import type { CatalogType, LoadedCatalog } from '../../../catalog/index.ts';
import { GROUP_TYPE } from '../../../core/id.ts';
import { sameText } from '../../../core/json/value.ts';
import type { Report } from '../../diagnostics/report.ts';
import { DOCUMENTS } from '../../expand/documents.ts';
import { child, textIn, type Node, type Text } from '../../source/node.ts';
import { isBlank } from '../../values/read.ts';
import { fieldNamesOf } from '../../values/shapes.ts';
import { asWritten, fieldOf, textsIn, type Value } from '../../values/value.ts';
import { idAt, type Address } from '../address.ts';
import { ASSOCIATION, ASSOCIATION_FIELDS, associationPart } from '../association.ts';
import { isAdvised } from '../dialect.ts';
import type { Context, Dialect, Draft, KindReader, LateDraft, Manifest, ReadId } from '../dialect.ts';
import { applyTable, READ } from '../field-table.ts';
import { externalNameOf } from '../managed-resource.ts';
import { ENVELOPE, nameRefIn, readEnvelope, scopeIn, statedLifecycle } from './envelope.ts';
import { splitKind, versionOf } from './kind.ts';

export const NATIVE_API_VERSION = 'trueup/v1';

function addressOf(envelope: Value): Address {
  const text = (key: string) => asWritten(fieldOf(envelope, 'metadata', key));
  return {
    name: text('name'),
    parent: text('parent'),
    resourceGroup: text('resourceGroup'),
    subscription: text('subscription'),
  };
}

function reportNeedlessNames(
  kind: CatalogType,
  { name, parent, resourceGroup }: Address,
  report: Report,
): void {
  if (parent && !kind.child)
    report.error(
      'unknown-field',
      parent.place,
      `A ${kind.name} has no parent. Remove this, or did you mean resourceGroup?`,
    );
  if (resourceGroup && kind.type === GROUP_TYPE && !sameText(resourceGroup.text, name?.text))
    report.warn('no-effect', resourceGroup.place, 'A resource group is named by metadata.name. Remove this.');
}

/** The last part of the id of a resource that a live value names, such as `(UserAssignedIdentity:app:principalId)`. */
function standInFor(name: Node, kind: CatalogType, report: Report): Text {
  const [ref, field] = [textIn(child(name, 'ref')), textIn(child(name, 'field'))];
  if (field === '')
    report.error('bad-reference', name.place, 'A name cannot be an id. Add field: to read a live value.');
  else if (kind.child?.inline)
    report.error('bad-name', name.place, `A ${kind.name} is written with its parent. Give it a plain name.`);
  const text = `${ref}/${field.replace(/^(spec\.)?(properties\.)?/, '')}`.replace(/[^\p{L}\p{N}_-]+/gu, ':');
  return { text: `(${text})`, place: name.place };
}

/** The id of the group in which a `ref` is looked for first. */
function groupIn(address: Address, { defaults }: Context): string | undefined {
  const { resourceGroup = defaults.resourceGroup, subscription = defaults.subscription } = address;
  return resourceGroup && `/subscriptions/${subscription?.text ?? ''}/resourceGroups/${resourceGroup.text}`;
}

function translateResource(written: string, manifest: Manifest, context: Context): Draft {
  const { name, version } = splitKind(written);
  const kind = context.catalog.typeOf({ kind: name });
  const apiVersion = versionOf(
    kind,
    version,
    (child(manifest.root, 'kind') ?? manifest.root).place,
    context.report,
  );
  const { envelope, spec } = readEnvelope(manifest, context);
  const metadata = fieldOf(envelope, 'metadata');
  const nameFrom = nameRefIn(manifest.root);
  const address = {
    ...addressOf(envelope),
    ...(nameFrom && { name: standInFor(nameFrom, kind, context.report) }),
    isAdvice: isAdvised({ kind, apiVersion }),
  };
  const place = address.name?.place ?? metadata?.place ?? envelope.place;
  reportNeedlessNames(kind, address, context.report);
  const wording = { place, parent: 'metadata.parent', resourceGroup: 'metadata.resourceGroup' };
  const isAddressLost = apiVersion === undefined || (metadata ? metadata.lossy : envelope.lossy);
  const node = isAddressLost ? undefined : scopeIn(manifest.root);
  function idWith(readId: ReadId) {
    const isTenant = textIn(node) === '/';
    const scope =
      node && (isTenant ? { text: '/', place: node.place } : readId(node, groupIn(address, context)));
    return scope && idAt(kind, { ...address, scope }, wording, context);
  }
  // An empty one must not fall back to the group, which is wider than most.
  if (node && isBlank(node))
    context.report.error('bad-scope', node.place, 'This scope is empty. Write an id or a ref, or remove it.');
  return {
    kind,
    apiVersion,
    id: (isAddressLost ?? false) || node ? undefined : idAt(kind, address, wording, context),
    scope: node && { node, idWith },
    nameFrom,
    place,
    body: spec,
    lifecycle: statedLifecycle(fieldOf(envelope, 'lifecycle')),
    dependsOn: textsIn(fieldOf(envelope, 'dependsOn')),
    connectionSecret: asWritten(fieldOf(envelope, 'connectionSecret')),
  };
}

const ASSOCIATION_TABLE = Object.fromEntries(ASSOCIATION_FIELDS.map((field) => [field, READ]));

function translateAssociation(manifest: Manifest, context: Context): LateDraft {
  const { report } = context;
  const errorsBefore = report.errorCount;
  const { envelope, spec } = readEnvelope(manifest, context);
  applyTable(spec, ASSOCIATION_TABLE, spec, report);
  const connectionSecret = fieldOf(envelope, 'connectionSecret');
  if (connectionSecret)
    report.error(
      'unsupported-field',
      connectionSecret.place,
      'There is no connecting to an association. Remove this.',
    );

  const [address, scope] = [addressOf(envelope), scopeIn(manifest.root)];
  if (scope) report.error('unsupported-field', scope.place, 'An association has no scope. Remove this.');
  const association = {
    place: address.name?.place ?? envelope.place,
    lifecycle: statedLifecycle(fieldOf(envelope, 'lifecycle')),
    dependsOn: textsIn(fieldOf(envelope, 'dependsOn')),
    externalName: externalNameOf(manifest, context),
    group: groupIn(address, context),
    fields: {
      networkInterfaceId: child(spec, 'networkInterfaceId'),
      ipConfigurationName: child(spec, 'ipConfigurationName'),
      backendAddressPoolId: child(spec, 'backendAddressPoolId'),
    },
  };
  return associationPart(association, context, report.errorCount > errorsBefore);
}

const apiVersions = [NATIVE_API_VERSION];

const readerOf = (written: string, declares: string): KindReader => ({
  declares,
  apiVersions,
  translate: (manifest, context) => [translateResource(written, manifest, context)],
});

const ASSOCIATION_READER: KindReader = {
  apiVersions,
  translate: (manifest, context) => [translateAssociation(manifest, context)],
};

/** These are gone by the time that manifests are translated. Other tools have a Module too, with other keys. */
const DOCUMENT_READERS = Object.entries({
  Module: 'resources',
  ModuleInstance: 'module',
  Patch: 'target',
}).map(([declares, mark]): [string, KindReader] => [
  declares,
  { declares, marks: [mark], apiVersions, translate: () => [] },
]);

export const native = (catalog: LoadedCatalog): Dialect => ({
  name: 'trueup',
  owns: (apiVersion) => apiVersion.startsWith('trueup/'),
  kinds: {
    ...Object.fromEntries(catalog.kinds.map((kind) => [kind, readerOf(kind, kind)])),
    [ASSOCIATION]: ASSOCIATION_READER,
    ...Object.fromEntries(DOCUMENT_READERS),
  },
  readerFor(written) {
    const type = catalog.find(splitKind(written).name);
    return sameText(written, ASSOCIATION) ? ASSOCIATION_READER : type && readerOf(written, type.name);
  },
  fields: [
    ...[ENVELOPE, ...Object.values(DOCUMENTS)].flatMap(fieldNamesOf),
    ...[...ASSOCIATION_FIELDS, 'ref', 'child', 'field', 'generate'],
  ],
});
