// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-privatedns (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PrivateDnsZone: Generated = {
  apiVersion: "2020-06-01",
  schema: { type: "object", description: "Describes a Private DNS zone.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource Id for the resource. Example - '/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/privateDnsZones/{privateDnsZoneName}'." },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. Example - 'Microsoft.Network/privateDnsZones'." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    location: { type: "string", description: "The Azure Region where the resource lives" },
    etag: { type: "string", description: "The ETag of the zone." },
    properties: { type: "object", fields: {
      maxNumberOfRecordSets: { type: "number", readOnly: true, description: "The maximum number of record sets that can be created in this Private DNS zone. This is a read-only property and any attempt to set this value will be ignored." },
      numberOfRecordSets: { type: "number", readOnly: true, description: "The current number of record sets in this Private DNS zone. This is a read-only property and any attempt to set this value will be ignored." },
      maxNumberOfVirtualNetworkLinks: { type: "number", readOnly: true, description: "The maximum number of virtual networks that can be linked to this Private DNS zone. This is a read-only property and any attempt to set this value will be ignored." },
      numberOfVirtualNetworkLinks: { type: "number", readOnly: true, description: "The current number of virtual networks that are linked to this Private DNS zone. This is a read-only property and any attempt to set this value will be ignored." },
      maxNumberOfVirtualNetworkLinksWithRegistration: { type: "number", readOnly: true, description: "The maximum number of virtual networks that can be linked to this Private DNS zone with registration enabled. This is a read-only property and any attempt to set this value will be ignored." },
      numberOfVirtualNetworkLinksWithRegistration: { type: "number", readOnly: true, description: "The current number of virtual networks that are linked to this Private DNS zone with registration enabled. This is a read-only property and any attempt to set this value will be ignored." },
      provisioningState: { type: "string", readOnly: true, enum: ["Creating","Updating","Deleting","Succeeded","Failed","Canceled"], description: "The provisioning state of the resource. This is a read-only property and any attempt to set this value will be ignored." },
      internalId: { type: "string", readOnly: true, description: "Private zone internal Id" },
    } },
  } },
};
