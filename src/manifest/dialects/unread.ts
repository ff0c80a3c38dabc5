import type { Dialect } from './dialect.ts';

/* These are recognised only, so that their Azure resources are refused rather than skipped. */

export const clusterApi: Dialect = {
  name: 'Cluster API',
  owns: (apiVersion, kind) => /^\w+\.cluster\.x-k8s\.io\//.test(apiVersion) && kind.startsWith('Azure'),
  kinds: {},
  skips: ['AzureClusterIdentity'],
};

export const serviceOperator: Dialect = {
  name: 'Azure Service Operator',
  // Groups under azure.com without a date for a version belong to add-ons inside a cluster.
  owns: (apiVersion) => /\.azure\.com\/v\w*\d{8}|^azure\.microsoft\.com\//.test(apiVersion),
  kinds: {},
};
