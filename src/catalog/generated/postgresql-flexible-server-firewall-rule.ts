// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql-flexible (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLFlexibleServerFirewallRule: Generated = {
  apiVersion: "2025-08-01",
  schema: { type: "object", description: "Firewall rule.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. E.g. \"/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}\"" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    systemData: { type: "object", readOnly: true, description: "Azure Resource Manager metadata containing createdBy and modifiedBy information.", fields: {
      createdBy: { type: "string", description: "The identity that created the resource." },
      createdByType: { type: "string", enum: ["User","Application","ManagedIdentity","Key"], description: "The type of identity that created the resource." },
      createdAt: { type: "string", format: "date-time", description: "The timestamp of resource creation (UTC)." },
      lastModifiedBy: { type: "string", description: "The identity that last modified the resource." },
      lastModifiedByType: { type: "string", enum: ["User","Application","ManagedIdentity","Key"], description: "The type of identity that last modified the resource." },
      lastModifiedAt: { type: "string", format: "date-time", description: "The timestamp of resource last modification (UTC)" },
    } },
    properties: { type: "object", required: true, fields: {
      startIpAddress: { type: "string", required: true, description: "IP address defining the start of the range of addresses of a firewall rule. Must be expressed in IPv4 format." },
      endIpAddress: { type: "string", required: true, description: "IP address defining the end of the range of addresses of a firewall rule. Must be expressed in IPv4 format." },
    } },
  } },
};
