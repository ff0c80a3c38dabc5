// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLServerConfiguration: Generated = {
  apiVersion: "2017-12-01",
  schema: { type: "object", description: "Represents a Configuration.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. Ex - /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    properties: { type: "object", fields: {
      value: { type: "string", description: "Value of the configuration." },
      description: { type: "string", readOnly: true, description: "Description of the configuration." },
      defaultValue: { type: "string", readOnly: true, description: "Default value of the configuration." },
      dataType: { type: "string", readOnly: true, description: "Data type of the configuration." },
      allowedValues: { type: "string", readOnly: true, description: "Allowed values of the configuration." },
      source: { type: "string", description: "Source of the configuration." },
    } },
  } },
};
