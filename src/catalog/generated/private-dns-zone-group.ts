// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PrivateDnsZoneGroup: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Private dns zone group resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", description: "Name of the resource that is unique within a resource group. This name can be used to access the resource." },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the private dns zone group resource." },
      privateDnsZoneConfigs: { type: "array", description: "A collection of private dns zone configurations of the private dns zone group.", items: { type: "object", description: "PrivateDnsZoneConfig resource.", fields: {
        name: { type: "string", description: "Name of the resource that is unique within a resource group. This name can be used to access the resource." },
        properties: { type: "object", fields: {
          privateDnsZoneId: { type: "string", description: "The resource id of the private dns zone." },
          recordSets: { type: "array", readOnly: true, description: "A collection of information regarding a recordSet, holding information to identify private resources.", items: { type: "object", description: "A collective group of information about the record set information.", fields: {
            recordType: { type: "string", description: "Resource record type." },
            recordSetName: { type: "string", description: "Recordset name." },
            fqdn: { type: "string", description: "Fqdn that resolves to private endpoint ip address." },
            provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the recordset." },
            ttl: { type: "number", description: "Recordset time to live." },
            ipAddresses: { type: "array", description: "The private ip address of the private endpoint.", items: { type: "string" } },
          } } },
        } },
      } } },
    } },
  } },
};
