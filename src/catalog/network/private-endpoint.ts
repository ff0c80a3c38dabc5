import { each, type FieldRules, type KindDefinition } from '../definition.ts';

const connectionRules = (list: string): FieldRules => ({
  [list]: { embedded: true, shared: false, immutable: true },
  [`${list}[].properties.groupIds`]: { ignoresCase: true },
  [`${list}[].properties.requestMessage`]: { immutable: false },
  [`${list}[].properties.privateLinkServiceConnectionState`]: {
    ownedByAzure: () => 'the owner of the service approves or rejects the connection',
  },
});

export const privateEndpoint: KindDefinition = {
  name: 'PrivateEndpoint',
  summary: 'A private address for an Azure service.',
  type: 'Microsoft.Network/privateEndpoints',
  sdk: { package: '@azure/arm-network', models: ['PrivateEndpoint'] },
  fields: {
    ...each('properties', ['subnet', 'customNetworkInterfaceName'], { immutable: true }),
    ...connectionRules('properties.privateLinkServiceConnections'),
    ...connectionRules('properties.manualPrivateLinkServiceConnections'),
    'properties.customDnsConfigs': { ownedByAzure: () => 'Azure derives it from the service' },
  },
};
