// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLServerVirtualNetworkRule: Generated = {
  apiVersion: "2017-12-01",
  schema: { type: "object", description: "A virtual network rule.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. Ex - /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    properties: { type: "object", fields: {
      virtualNetworkSubnetId: { type: "string", description: "The ARM resource id of the virtual network subnet." },
      ignoreMissingVnetServiceEndpoint: { type: "boolean", description: "Create firewall rule before the virtual network has vnet service endpoint enabled." },
      state: { type: "string", readOnly: true, enum: ["Initializing","InProgress","Ready","Deleting","Unknown"], description: "Virtual Network Rule State" },
    } },
  } },
};
