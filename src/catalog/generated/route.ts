// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const Route: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Route resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    type: { type: "string", description: "The type of the resource." },
    properties: { type: "object", fields: {
      addressPrefix: { type: "string", description: "The destination CIDR to which the route applies." },
      nextHopType: { type: "string", enum: ["VirtualNetworkGateway","VnetLocal","Internet","VirtualAppliance","None"], description: "The type of Azure hop the packet should be sent to." },
      nextHopIpAddress: { type: "string", description: "The IP address packets should be forwarded to. Next hop values are only allowed in routes where the next hop type is VirtualAppliance." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the route resource." },
      hasBgpOverride: { type: "boolean", readOnly: true, description: "A value indicating whether this route overrides overlapping BGP routes regardless of LPM." },
    } },
  } },
};
