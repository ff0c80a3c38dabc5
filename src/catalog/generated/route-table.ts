// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const RouteTable: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Route table resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      routes: { type: "array", description: "Collection of routes contained within a route table.", items: { type: "object", description: "Route resource.", fields: {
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
      } } },
      subnets: { type: "array", readOnly: true, description: "A collection of references to subnets.", items: { type: "reference" } },
      disableBgpRoutePropagation: { type: "boolean", description: "Whether to disable the routes learned by BGP on that route table. True means disable." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the route table resource." },
      resourceGuid: { type: "string", readOnly: true, description: "The resource GUID property of the route table." },
    } },
  } },
};
