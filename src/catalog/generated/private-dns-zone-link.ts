// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-privatedns (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PrivateDnsZoneLink: Generated = {
  apiVersion: "2020-06-01",
  schema: { type: "object", description: "Describes a link to virtual network for a Private DNS zone.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource Id for the resource. Example - '/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/privateDnsZones/{privateDnsZoneName}'." },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. Example - 'Microsoft.Network/privateDnsZones'." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    location: { type: "string", description: "The Azure Region where the resource lives" },
    etag: { type: "string", description: "The ETag of the virtual network link." },
    properties: { type: "object", fields: {
      virtualNetwork: { type: "reference", description: "The reference of the virtual network." },
      registrationEnabled: { type: "boolean", description: "Is auto-registration of virtual machine records in the virtual network in the Private DNS zone enabled?" },
      virtualNetworkLinkState: { type: "string", readOnly: true, enum: ["InProgress","Completed"], description: "The status of the virtual network link to the Private DNS zone. Possible values are 'InProgress' and 'Done'. This is a read-only property and any attempt to set this value will be ignored." },
      provisioningState: { type: "string", readOnly: true, enum: ["Creating","Updating","Deleting","Succeeded","Failed","Canceled"], description: "The provisioning state of the resource. This is a read-only property and any attempt to set this value will be ignored." },
    } },
  } },
};
