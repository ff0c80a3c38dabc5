import { ASSOCIATION, associationPart } from '../association.ts';
import type { Context, Dialect, LateDraft, Manifest } from '../dialect.ts';
import { applyTable, fieldNamesIn, KUBERNETES_ONLY, READ, under, type FieldTable } from '../field-table.ts';
import {
  externalNameOf,
  idNodeOf,
  lifecycleOf,
  linkAt,
  linkFields,
  MANAGED_RESOURCE,
  nodeAt,
  PROVIDER_KINDS,
} from '../managed-resource.ts';
import { managementPoliciesOf } from './management-policies.ts';

const ASSOCIATION_TABLE: FieldTable = {
  ...MANAGED_RESOURCE,
  'spec.managementPolicies': READ,
  'spec.writeConnectionSecretToRef': KUBERNETES_ONLY,
  'spec.publishConnectionDetailsTo': KUBERNETES_ONLY,
  'spec.initProvider': { refused: 'These fields identify the association. Move them to forProvider.' },
  ...under('spec.forProvider', {
    ...linkFields('networkInterfaceId'),
    ...linkFields('backendAddressPoolId'),
    ipConfigurationName: READ,
  }),
};

function translateAssociation(manifest: Manifest, context: Context): LateDraft {
  const { root } = manifest;
  const { report } = context;
  const errorsBefore = report.errorCount;
  applyTable(root, ASSOCIATION_TABLE, root, report);
  const idAt = (field: string, kind: string) =>
    idNodeOf(linkAt(manifest, `spec.forProvider.${field}`, kind, context), kind);
  const association = {
    place: (nodeAt(manifest, 'metadata.name') ?? root).place,
    lifecycle: { ...lifecycleOf(manifest, context), ...managementPoliciesOf(manifest, context) },
    externalName: externalNameOf(manifest, context),
    fields: {
      networkInterfaceId: idAt('networkInterfaceId', 'NetworkInterface'),
      ipConfigurationName: nodeAt(manifest, 'spec.forProvider.ipConfigurationName'),
      backendAddressPoolId: idAt('backendAddressPoolId', 'BackendAddressPool'),
    },
  };
  return associationPart(association, context, report.errorCount > errorsBefore);
}

export const upbound: Dialect = {
  name: 'Upbound',
  owns: (apiVersion) => /(^|\.)azure(ad)?(\.m)?\.upbound\.io(\/|$)/.test(apiVersion),
  isNamespaced: (apiVersion) => apiVersion.includes('.m.upbound.io/'),
  kinds: {
    [ASSOCIATION]: {
      apiVersions: ['network.azure.upbound.io/v1beta1', 'network.azure.m.upbound.io/v1beta1'],
      translate: (manifest, context) => [translateAssociation(manifest, context)],
    },
  },
  skips: PROVIDER_KINDS,
  fields: fieldNamesIn(ASSOCIATION_TABLE),
};
