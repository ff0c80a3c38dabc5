import type { KindDefinition } from '../../definition.ts';

export const resourceGroup: KindDefinition = {
  name: 'ResourceGroup',
  summary: 'The container that every other resource lives in.',
  type: 'Microsoft.Resources/resourceGroups',
  sdk: { package: '@azure/arm-resources', models: ['ResourceGroup'] },
  patchesTags: true,
  contents: { path: 'resources' },
  fields: { managedBy: { immutable: true } },
};
