// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLServerFirewallRule: Generated = {
  apiVersion: "2017-12-01",
  schema: { type: "object", description: "Represents a server firewall rule.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. Ex - /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    properties: { type: "object", required: true, fields: {
      startIpAddress: { type: "string", required: true, description: "The start IP address of the server firewall rule. Must be IPv4 format." },
      endIpAddress: { type: "string", required: true, description: "The end IP address of the server firewall rule. Must be IPv4 format." },
    } },
  } },
};
