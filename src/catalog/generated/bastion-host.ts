// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const BastionHost: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Bastion Host resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    zones: { type: "array", description: "A list of availability zones denoting where the resource needs to come from.", items: { type: "string" } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    sku: { type: "object", description: "The sku of this Bastion Host.", fields: {
      name: { type: "string", enum: ["Basic","Standard","Developer","Premium"], description: "The name of the sku of this Bastion Host." },
    } },
    properties: { type: "object", fields: {
      ipConfigurations: { type: "array", description: "IP configuration of the Bastion Host resource.", items: { type: "object", description: "IP configuration of an Bastion Host.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "Name of the resource that is unique within a resource group. This name can be used to access the resource." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        type: { type: "string", readOnly: true, description: "Ip configuration type." },
        properties: { type: "object", fields: {
          subnet: { type: "reference", description: "Reference of the subnet resource." },
          publicIPAddress: { type: "reference", description: "Reference of the PublicIP resource. Null for private only bastion" },
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the bastion host IP configuration resource." },
          privateIPAllocationMethod: { type: "string", enum: ["Static","Dynamic"], description: "Private IP allocation method." },
        } },
      } } },
      dnsName: { type: "string", description: "FQDN for the endpoint on which bastion host is accessible." },
      virtualNetwork: { type: "reference", description: "Reference to an existing virtual network required for Developer Bastion Host only." },
      networkAcls: { type: "object", fields: {
        ipRules: { type: "array", description: "Sets the IP ACL rules for Developer Bastion Host.", items: { type: "object", fields: {
          addressPrefix: { type: "string", description: "Specifies the IP or IP range in CIDR format. Only IPV4 address is allowed." },
        } } },
      } },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the bastion host resource." },
      scaleUnits: { type: "number", description: "The scale units for the Bastion Host resource." },
      disableCopyPaste: { type: "boolean", description: "Enable/Disable Copy/Paste feature of the Bastion Host resource." },
      enableFileCopy: { type: "boolean", description: "Enable/Disable File Copy feature of the Bastion Host resource." },
      enableIpConnect: { type: "boolean", description: "Enable/Disable IP Connect feature of the Bastion Host resource." },
      enableShareableLink: { type: "boolean", description: "Enable/Disable Shareable Link of the Bastion Host resource." },
      enableTunneling: { type: "boolean", description: "Enable/Disable Tunneling feature of the Bastion Host resource." },
      enableKerberos: { type: "boolean", description: "Enable/Disable Kerberos feature of the Bastion Host resource." },
      enableSessionRecording: { type: "boolean", description: "Enable/Disable Session Recording feature of the Bastion Host resource." },
      enablePrivateOnlyBastion: { type: "boolean", description: "Enable/Disable Private Only feature of the Bastion Host resource." },
    } },
  } },
};
