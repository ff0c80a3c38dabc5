// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PrivateEndpoint: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Private endpoint resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    extendedLocation: { type: "object", description: "The extended location of the load balancer.", fields: {
      name: { type: "string", description: "The name of the extended location." },
      type: { type: "string", enum: ["EdgeZone"], description: "The type of the extended location." },
    } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      subnet: { type: "reference", description: "The ID of the subnet from which the private IP will be allocated." },
      networkInterfaces: { type: "array", readOnly: true, description: "An array of references to the network interfaces created for this private endpoint.", items: { type: "reference" } },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the private endpoint resource." },
      ipVersionType: { type: "string", enum: ["IPv4","IPv6","DualStack"], description: "Specifies the IP version type for the private IPs of the private endpoint. If not defined, this defaults to IPv4." },
      privateLinkServiceConnections: { type: "array", description: "A grouping of information about the connection to the remote resource.", items: { type: "object", description: "PrivateLinkServiceConnection resource.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
        type: { type: "string", readOnly: true, description: "The resource type." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        properties: { type: "object", fields: {
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the private link service connection resource." },
          privateLinkServiceId: { type: "string", description: "The resource id of private link service." },
          groupIds: { type: "array", description: "The ID(s) of the group(s) obtained from the remote resource that this private endpoint should connect to.", items: { type: "string" } },
          requestMessage: { type: "string", description: "A message passed to the owner of the remote resource with this connection request. Restricted to 140 chars." },
          privateLinkServiceConnectionState: { type: "object", description: "A collection of read-only information about the state of the connection to the remote resource.", fields: {
            status: { type: "string", description: "Indicates whether the connection has been Approved/Rejected/Removed by the owner of the service." },
            description: { type: "string", description: "The reason for approval/rejection of the connection." },
            actionsRequired: { type: "string", description: "A message indicating if changes on the service provider require any updates on the consumer." },
          } },
        } },
      } } },
      manualPrivateLinkServiceConnections: { type: "array", description: "A grouping of information about the connection to the remote resource. Used when the network admin does not have access to approve connections to the remote resource.", items: { type: "object", description: "PrivateLinkServiceConnection resource.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
        type: { type: "string", readOnly: true, description: "The resource type." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        properties: { type: "object", fields: {
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the private link service connection resource." },
          privateLinkServiceId: { type: "string", description: "The resource id of private link service." },
          groupIds: { type: "array", description: "The ID(s) of the group(s) obtained from the remote resource that this private endpoint should connect to.", items: { type: "string" } },
          requestMessage: { type: "string", description: "A message passed to the owner of the remote resource with this connection request. Restricted to 140 chars." },
          privateLinkServiceConnectionState: { type: "object", description: "A collection of read-only information about the state of the connection to the remote resource.", fields: {
            status: { type: "string", description: "Indicates whether the connection has been Approved/Rejected/Removed by the owner of the service." },
            description: { type: "string", description: "The reason for approval/rejection of the connection." },
            actionsRequired: { type: "string", description: "A message indicating if changes on the service provider require any updates on the consumer." },
          } },
        } },
      } } },
      customDnsConfigs: { type: "array", description: "An array of custom dns configurations.", items: { type: "object", description: "Contains custom Dns resolution configuration from customer.", fields: {
        fqdn: { type: "string", description: "Fqdn that resolves to private endpoint ip address." },
        ipAddresses: { type: "array", description: "A list of private ip addresses of the private endpoint.", items: { type: "string" } },
      } } },
      applicationSecurityGroups: { type: "array", description: "Application security groups in which the private endpoint IP configuration is included.", items: { type: "reference" } },
      ipConfigurations: { type: "array", description: "A list of IP configurations of the private endpoint. This will be used to map to the First Party Service's endpoints.", items: { type: "object", description: "An IP Configuration of the private endpoint.", fields: {
        name: { type: "string", description: "The name of the resource that is unique within a resource group." },
        type: { type: "string", readOnly: true, description: "The resource type." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        properties: { type: "object", fields: {
          groupId: { type: "string", description: "The ID of a group obtained from the remote resource that this private endpoint should connect to." },
          memberName: { type: "string", description: "The member name of a group obtained from the remote resource that this private endpoint should connect to." },
          privateIPAddress: { type: "string", description: "A private ip address obtained from the private endpoint's subnet." },
        } },
      } } },
      customNetworkInterfaceName: { type: "string", description: "The custom name of the network interface attached to the private endpoint." },
    } },
  } },
};
