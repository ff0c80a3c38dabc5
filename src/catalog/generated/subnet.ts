// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const Subnet: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Subnet in a virtual network resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    type: { type: "string", description: "Resource type." },
    properties: { type: "object", fields: {
      addressPrefix: { type: "string", description: "The address prefix for the subnet." },
      addressPrefixes: { type: "array", description: "List of address prefixes for the subnet.", items: { type: "string" } },
      networkSecurityGroup: { type: "reference", description: "The reference to the NetworkSecurityGroup resource." },
      routeTable: { type: "reference", description: "The reference to the RouteTable resource." },
      natGateway: { type: "reference", description: "Nat gateway associated with this subnet." },
      serviceEndpoints: { type: "array", description: "An array of service endpoints.", items: { type: "object", description: "The service endpoint properties.", fields: {
        service: { type: "string", description: "The type of the endpoint service." },
        networkIdentifier: { type: "reference", description: "SubResource as network identifier." },
        locations: { type: "array", description: "A list of locations.", items: { type: "string" } },
        provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the service endpoint resource." },
      } } },
      serviceEndpointPolicies: { type: "array", description: "An array of service endpoint policies.", items: { type: "reference" } },
      privateEndpoints: { type: "array", readOnly: true, description: "An array of references to private endpoints.", items: { type: "reference" } },
      ipConfigurations: { type: "array", readOnly: true, description: "An array of references to the network interface IP configurations using subnet.", items: { type: "reference" } },
      ipConfigurationProfiles: { type: "array", readOnly: true, description: "Array of IP configuration profiles which reference this subnet.", items: { type: "reference" } },
      ipAllocations: { type: "array", description: "Array of IpAllocation which reference this subnet.", items: { type: "reference" } },
      resourceNavigationLinks: { type: "array", readOnly: true, description: "An array of references to the external resources using subnet.", items: { type: "reference" } },
      serviceAssociationLinks: { type: "array", readOnly: true, description: "An array of references to services injecting into this subnet.", items: { type: "reference" } },
      delegations: { type: "array", description: "An array of references to the delegations on the subnet.", items: { type: "object", description: "Details the service to which the subnet is delegated.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "The name of the resource that is unique within a subnet. This name can be used to access the resource." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        type: { type: "string", description: "Resource type." },
        properties: { type: "object", fields: {
          serviceName: { type: "string", description: "The name of the service to whom the subnet should be delegated (e.g. Microsoft.Sql/servers)." },
          actions: { type: "array", readOnly: true, description: "The actions permitted to the service upon delegation.", items: { type: "string" } },
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the service delegation resource." },
        } },
      } } },
      purpose: { type: "string", readOnly: true, description: "A read-only string identifying the intention of use for this subnet based on delegations and other user-defined properties." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the subnet resource." },
      privateEndpointNetworkPolicies: { type: "string", enum: ["Enabled","Disabled","NetworkSecurityGroupEnabled","RouteTableEnabled"], description: "Enable or Disable apply network policies on private end point in the subnet." },
      privateLinkServiceNetworkPolicies: { type: "string", enum: ["Enabled","Disabled"], description: "Enable or Disable apply network policies on private link service in the subnet." },
      applicationGatewayIPConfigurations: { type: "array", description: "Application gateway IP configurations of virtual network resource.", items: { type: "reference" } },
      sharingScope: { type: "string", enum: ["Tenant","DelegatedServices"], description: "Set this property to Tenant to allow sharing subnet with other subscriptions in your AAD tenant. This property can only be set if defaultOutboundAccess is set to false, both properties can only be set if subnet is empty." },
      defaultOutboundAccess: { type: "boolean", description: "Set this property to false to disable default outbound connectivity for all VMs in the subnet." },
      ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools for allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
        numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
        allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
        pool: { type: "reference" },
      } } },
      serviceGateway: { type: "reference", description: "Reference to an existing service gateway." },
    } },
  } },
};
