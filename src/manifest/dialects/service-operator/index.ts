import type { Dialect, KindReader } from '../dialect.ts';
import { groupOfKind, OPERATOR_KINDS, selectedAs, VERSIONS, type OperatorKind } from './kinds.ts';
import { OPERATOR_FIELDS, translate } from './translate.ts';

const OUR_GROUPS = new Set(Object.values(OPERATOR_KINDS).map(groupOfKind));

const readerOf = (entry: OperatorKind): KindReader => ({
  declares: selectedAs(entry),
  apiVersions: [`${groupOfKind(entry)}/${VERSIONS[entry.service]}`],
  anyVersion: /^v(1api|1beta|1alpha1api)?\d{8}(preview)?(storage)?$/,
  translate: (manifest, context) => [translate(entry, manifest, context)],
});

export const serviceOperator: Dialect = {
  name: 'Azure Service Operator',
  // Other groups under azure.com without a date for a version belong to add-ons inside a cluster.
  owns: (apiVersion) =>
    OUR_GROUPS.has(apiVersion.replace(/\/.*/s, '')) ||
    /\.azure\.com\/v\w*\d{8}|^azure\.microsoft\.com\//.test(apiVersion),
  isNamespaced: () => true,
  kinds: Object.fromEntries(Object.entries(OPERATOR_KINDS).map(([name, entry]) => [name, readerOf(entry)])),
  fields: [...OPERATOR_FIELDS, 'owner', 'reference', 'armId', 'group'],
};
