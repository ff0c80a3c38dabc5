// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const NatGateway: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Nat Gateway resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    sku: { type: "object", description: "The nat gateway SKU.", fields: {
      name: { type: "string", enum: ["Standard","StandardV2"], description: "Name of Nat Gateway SKU." },
    } },
    zones: { type: "array", description: "A list of availability zones denoting the zone in which Nat Gateway should be deployed.", items: { type: "string" } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      idleTimeoutInMinutes: { type: "number", description: "The idle timeout of the nat gateway." },
      publicIpAddresses: { type: "array", description: "An array of public ip addresses V4 associated with the nat gateway resource.", items: { type: "reference" } },
      publicIpAddressesV6: { type: "array", description: "An array of public ip addresses V6 associated with the nat gateway resource.", items: { type: "reference" } },
      publicIpPrefixes: { type: "array", description: "An array of public ip prefixes V4 associated with the nat gateway resource.", items: { type: "reference" } },
      publicIpPrefixesV6: { type: "array", description: "An array of public ip prefixes V6 associated with the nat gateway resource.", items: { type: "reference" } },
      subnets: { type: "array", readOnly: true, description: "An array of references to the subnets using this nat gateway resource.", items: { type: "reference" } },
      sourceVirtualNetwork: { type: "reference", description: "A reference to the source virtual network using this nat gateway resource." },
      serviceGateway: { type: "reference", description: "Reference to an existing service gateway." },
      resourceGuid: { type: "string", readOnly: true, description: "The resource GUID property of the NAT gateway resource." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the NAT gateway resource." },
    } },
  } },
};
