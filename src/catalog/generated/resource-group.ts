// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-resources (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const ResourceGroup: Generated = {
  apiVersion: "2025-04-01",
  schema: { type: "object", description: "Resource group information.", fields: {
    id: { type: "string", readOnly: true, description: "The ID of the resource group." },
    name: { type: "string", readOnly: true, description: "The name of the resource group." },
    type: { type: "string", readOnly: true, description: "The type of the resource group." },
    properties: { type: "object", description: "The resource group properties.", fields: {
      provisioningState: { type: "string", readOnly: true, description: "The provisioning state." },
    } },
    location: { type: "string", required: true, description: "The location of the resource group. It cannot be changed after the resource group has been created. It must be one of the supported Azure locations." },
    managedBy: { type: "string", description: "The ID of the resource that manages this resource group." },
    tags: { type: "map", description: "The tags attached to the resource group.", items: { type: "string" } },
  } },
};
