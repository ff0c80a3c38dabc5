import type { CatalogType, LoadedCatalog } from '../../../catalog/index.ts';
import { GROUP_TYPE } from '../../../core/id.ts';
import { sameText } from '../../../core/json/value.ts';
import type { Report } from '../../diagnostics/report.ts';
import { child } from '../../source/node.ts';
import { fieldNamesOf } from '../../values/shapes.ts';
import { asWritten, fieldOf, textsIn, type Value } from '../../values/value.ts';
import { idAt, type Address } from '../address.ts';
import { ASSOCIATION, ASSOCIATION_FIELDS, associationPart } from '../association.ts';
import type { Context, Dialect, Draft, KindReader, LateDraft, Manifest } from '../dialect.ts';
import { applyTable, READ } from '../field-table.ts';
import { externalNameOf } from '../managed-resource.ts';
import { ENVELOPE, readEnvelope, statedLifecycle } from './envelope.ts';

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

function translateResource(kind: CatalogType, manifest: Manifest, context: Context): Draft {
  const { envelope, spec } = readEnvelope(manifest, context);
  const metadata = fieldOf(envelope, 'metadata');
  const address = addressOf(envelope);
  const place = address.name?.place ?? metadata?.place ?? envelope.place;
  reportNeedlessNames(kind, address, context.report);
  const wording = { place, parent: 'metadata.parent', resourceGroup: 'metadata.resourceGroup' };
  const isAddressLost = metadata ? metadata.lossy : envelope.lossy;
  return {
    kind,
    id: isAddressLost ? undefined : idAt(kind, address, wording, context),
    place,
    body: spec,
    lifecycle: statedLifecycle(envelope),
    dependsOn: textsIn(fieldOf(envelope, 'dependsOn')),
    connectionSecret: asWritten(fieldOf(envelope, 'connectionSecret')),
  };
}

const ASSOCIATION_TABLE = Object.fromEntries(ASSOCIATION_FIELDS.map((field) => [field, READ]));

function translateAssociation(manifest: Manifest, context: Context): LateDraft {
  const { report, defaults } = context;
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

  const {
    name,
    resourceGroup = defaults.resourceGroup,
    subscription = defaults.subscription,
  } = addressOf(envelope);
  const association = {
    place: name?.place ?? envelope.place,
    lifecycle: statedLifecycle(envelope),
    dependsOn: textsIn(fieldOf(envelope, 'dependsOn')),
    externalName: externalNameOf(manifest, context),
    group: resourceGroup && `/subscriptions/${subscription?.text ?? ''}/resourceGroups/${resourceGroup.text}`,
    fields: {
      networkInterfaceId: child(spec, 'networkInterfaceId'),
      ipConfigurationName: child(spec, 'ipConfigurationName'),
      backendAddressPoolId: child(spec, 'backendAddressPoolId'),
    },
  };
  return associationPart(association, context, report.errorCount > errorsBefore);
}

const apiVersions = [NATIVE_API_VERSION];

const readerOf = (kind: CatalogType): KindReader => ({
  declares: kind.name,
  apiVersions,
  translate: (manifest, context) => [translateResource(kind, manifest, context)],
});

export const native = (catalog: LoadedCatalog): Dialect => ({
  name: 'trueup',
  owns: (apiVersion) => apiVersion.startsWith('trueup/'),
  kinds: {
    ...Object.fromEntries(catalog.types.map((kind) => [kind.name, readerOf(kind)])),
    [ASSOCIATION]: {
      apiVersions,
      translate: (manifest, context) => [translateAssociation(manifest, context)],
    },
  },
  fields: [...fieldNamesOf(ENVELOPE), ...ASSOCIATION_FIELDS, 'ref', 'child', 'field', 'generate'],
});
