// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql-flexible (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLFlexibleServerConfiguration: Generated = {
  apiVersion: "2025-08-01",
  schema: { type: "object", description: "Configuration (also known as server parameter).", fields: {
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
    properties: { type: "object", fields: {
      value: { type: "string", description: "Value of the configuration (also known as server parameter). Required to update the value assigned to a specific modifiable configuration." },
      description: { type: "string", readOnly: true, description: "Description of the configuration (also known as server parameter)." },
      defaultValue: { type: "string", readOnly: true, description: "Value assigned by default to the configuration (also known as server parameter)." },
      dataType: { type: "string", readOnly: true, enum: ["Boolean","Numeric","Integer","Enumeration","String","Set"], description: "Data type of the configuration (also known as server parameter)." },
      allowedValues: { type: "string", readOnly: true, description: "Allowed values of the configuration (also known as server parameter)." },
      source: { type: "string", description: "Source of the value assigned to the configuration (also known as server parameter). Required to update the value assigned to a specific modifiable configuration." },
      isDynamicConfig: { type: "boolean", readOnly: true, description: "Indicates if it's a dynamic (true) or static (false) configuration (also known as server parameter). Static server parameters require a server restart after changing the value assigned to them, for the change to take effect. Dynamic server parameters do not require a server restart after changing the value assigned to them, for the change to take effect." },
      isReadOnly: { type: "boolean", readOnly: true, description: "Indicates if it's a read-only (true) or modifiable (false) configuration (also known as server parameter)." },
      isConfigPendingRestart: { type: "boolean", readOnly: true, description: "Indicates if the value assigned to the configuration (also known as server parameter) is pending a server restart for it to take effect." },
      unit: { type: "string", readOnly: true, description: "Units in which the configuration (also known as server parameter) value is expressed." },
      documentationLink: { type: "string", readOnly: true, description: "Link pointing to the documentation of the configuration (also known as server parameter)." },
    } },
  } },
};
