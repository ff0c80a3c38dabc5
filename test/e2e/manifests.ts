import { SUBSCRIPTION } from '../support/cli.ts';

export const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/lab`;
export const NETWORK = `${GROUP}/providers/Microsoft.Network/virtualNetworks/hub`;
export const serverId = (name) => `${GROUP}/providers/Microsoft.DBforPostgreSQL/flexibleServers/${name}`;

export const lab = {
  'trueup.yaml': 'defaults: { resourceGroup: lab, location: westeurope }\n',
  'group.yaml': 'apiVersion: trueup/v1\nkind: ResourceGroup\nmetadata:\n  name: lab\n',
};

export const network = (team = 'red') => `apiVersion: trueup/v1
kind: VirtualNetwork
metadata:
  name: hub
spec:
  tags:
    team: ${team}
  properties:
    addressSpace:
      addressPrefixes: [10.0.0.0/16]
`;

export const server = (
  name,
  { sizeGB = 64, password = `{ secret: ${name}-password, generate: true }` } = {},
) =>
  `apiVersion: trueup/v1
kind: PostgreSQLFlexibleServer
metadata:
  name: ${name}
spec:
  sku: { name: Standard_D2ds_v5, tier: GeneralPurpose }
  properties:
    version: 17
    administratorLogin: labadmin
    administratorLoginPassword: ${password}
    storage:
      storageSizeGB: ${sizeGB}
connectionSecret: ${name}-connection
`;
