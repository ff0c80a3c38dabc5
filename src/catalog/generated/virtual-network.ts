// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const VirtualNetwork: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Virtual Network resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    extendedLocation: { type: "object", description: "The extended location of the virtual network.", fields: {
      name: { type: "string", description: "The name of the extended location." },
      type: { type: "string", enum: ["EdgeZone"], description: "The type of the extended location." },
    } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      addressSpace: { type: "object", description: "The AddressSpace that contains an array of IP address ranges that can be used by subnets.", fields: {
        addressPrefixes: { type: "array", description: "A list of address blocks reserved for this virtual network in CIDR notation.", items: { type: "string" } },
        ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
          numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
          allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
          pool: { type: "reference" },
        } } },
      } },
      dhcpOptions: { type: "object", description: "The dhcpOptions that contains an array of DNS servers available to VMs deployed in the virtual network.", fields: {
        dnsServers: { type: "array", description: "The list of DNS servers IP addresses.", items: { type: "string" } },
      } },
      flowTimeoutInMinutes: { type: "number", description: "The FlowTimeout value (in minutes) for the Virtual Network" },
      subnets: { type: "array", description: "A list of subnets in a Virtual Network.", items: { type: "object", description: "Subnet in a virtual network resource.", fields: {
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
      } } },
      virtualNetworkPeerings: { type: "array", description: "A list of peerings in a Virtual Network.", items: { type: "object", description: "Peerings in a virtual network resource.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        type: { type: "string", description: "Resource type." },
        properties: { type: "object", fields: {
          allowVirtualNetworkAccess: { type: "boolean", description: "Whether the VMs in the local virtual network space would be able to access the VMs in remote virtual network space." },
          allowForwardedTraffic: { type: "boolean", description: "Whether the forwarded traffic from the VMs in the local virtual network will be allowed/disallowed in remote virtual network." },
          allowGatewayTransit: { type: "boolean", description: "If gateway links can be used in remote virtual networking to link to this virtual network." },
          useRemoteGateways: { type: "boolean", description: "If remote gateways can be used on this virtual network. If the flag is set to true, and allowGatewayTransit on remote peering is also true, virtual network will use gateways of remote virtual network for transit. Only one peering can have this flag set to true. This flag cannot be set if virtual network already has a gateway." },
          remoteVirtualNetwork: { type: "reference", description: "The reference to the remote virtual network. The remote virtual network can be in the same or different region (preview). See here to register for the preview and learn more (https://docs.microsoft.com/en-us/azure/virtual-network/virtual-network-create-peering)." },
          localAddressSpace: { type: "object", description: "The local address space of the local virtual network that is peered.", fields: {
            addressPrefixes: { type: "array", description: "A list of address blocks reserved for this virtual network in CIDR notation.", items: { type: "string" } },
            ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
              numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
              allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
              pool: { type: "reference" },
            } } },
          } },
          localVirtualNetworkAddressSpace: { type: "object", description: "The current local address space of the local virtual network that is peered.", fields: {
            addressPrefixes: { type: "array", description: "A list of address blocks reserved for this virtual network in CIDR notation.", items: { type: "string" } },
            ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
              numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
              allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
              pool: { type: "reference" },
            } } },
          } },
          remoteAddressSpace: { type: "object", description: "The reference to the address space peered with the remote virtual network.", fields: {
            addressPrefixes: { type: "array", description: "A list of address blocks reserved for this virtual network in CIDR notation.", items: { type: "string" } },
            ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
              numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
              allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
              pool: { type: "reference" },
            } } },
          } },
          remoteVirtualNetworkAddressSpace: { type: "object", description: "The reference to the current address space of the remote virtual network.", fields: {
            addressPrefixes: { type: "array", description: "A list of address blocks reserved for this virtual network in CIDR notation.", items: { type: "string" } },
            ipamPoolPrefixAllocations: { type: "array", description: "A list of IPAM Pools allocating IP address prefixes.", items: { type: "object", description: "IpamPool prefix allocation reference.", fields: {
              numberOfIpAddresses: { type: "string", description: "Number of IP addresses to allocate." },
              allocatedAddressPrefixes: { type: "array", readOnly: true, description: "List of assigned IP address prefixes in the IpamPool of the associated resource.", items: { type: "string" } },
              pool: { type: "reference" },
            } } },
          } },
          remoteBgpCommunities: { type: "object", description: "The reference to the remote virtual network's Bgp Communities.", fields: {
            virtualNetworkCommunity: { type: "string", required: true, description: "The BGP community associated with the virtual network." },
            regionalCommunity: { type: "string", readOnly: true, description: "The BGP community associated with the region of the virtual network." },
          } },
          remoteVirtualNetworkEncryption: { type: "object", readOnly: true, description: "The reference to the remote virtual network's encryption", fields: {
            enabled: { type: "boolean", required: true, description: "Indicates if encryption is enabled on the virtual network." },
            enforcement: { type: "string", enum: ["DropUnencrypted","AllowUnencrypted"], description: "If the encrypted VNet allows VM that does not support encryption. This field is for future support, AllowUnencrypted is the only supported value at general availability." },
          } },
          peeringState: { type: "string", enum: ["Initiated","Connected","Disconnected"], description: "The status of the virtual network peering." },
          peeringSyncLevel: { type: "string", enum: ["FullyInSync","RemoteNotInSync","LocalNotInSync","LocalAndRemoteNotInSync"], description: "The peering sync status of the virtual network peering." },
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the virtual network peering resource." },
          doNotVerifyRemoteGateways: { type: "boolean", description: "If we need to verify the provisioning state of the remote gateway." },
          resourceGuid: { type: "string", readOnly: true, description: "The resourceGuid property of the Virtual Network peering resource." },
          peerCompleteVnets: { type: "boolean", description: "Whether complete virtual network address space is peered." },
          enableOnlyIPv6Peering: { type: "boolean", description: "Whether only Ipv6 address space is peered for subnet peering." },
          localSubnetNames: { type: "array", description: "List of local subnet names that are subnet peered with remote virtual network.", items: { type: "string" } },
          remoteSubnetNames: { type: "array", description: "List of remote subnet names from remote virtual network that are subnet peered.", items: { type: "string" } },
        } },
      } } },
      resourceGuid: { type: "string", readOnly: true, description: "The resourceGuid property of the Virtual Network resource." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the virtual network resource." },
      enableDdosProtection: { type: "boolean", description: "Indicates if DDoS protection is enabled for all the protected resources in the virtual network. It requires a DDoS protection plan associated with the resource." },
      enableVmProtection: { type: "boolean", description: "Indicates if VM protection is enabled for all the subnets in the virtual network." },
      ddosProtectionPlan: { type: "reference", description: "The DDoS protection plan associated with the virtual network." },
      bgpCommunities: { type: "object", description: "Bgp Communities sent over ExpressRoute with each route corresponding to a prefix in this VNET.", fields: {
        virtualNetworkCommunity: { type: "string", required: true, description: "The BGP community associated with the virtual network." },
        regionalCommunity: { type: "string", readOnly: true, description: "The BGP community associated with the region of the virtual network." },
      } },
      encryption: { type: "object", description: "Indicates if encryption is enabled on virtual network and if VM without encryption is allowed in encrypted VNet.", fields: {
        enabled: { type: "boolean", required: true, description: "Indicates if encryption is enabled on the virtual network." },
        enforcement: { type: "string", enum: ["DropUnencrypted","AllowUnencrypted"], description: "If the encrypted VNet allows VM that does not support encryption. This field is for future support, AllowUnencrypted is the only supported value at general availability." },
      } },
      ipAllocations: { type: "array", description: "Array of IpAllocation which reference this VNET.", items: { type: "reference" } },
      flowLogs: { type: "array", readOnly: true, description: "A collection of references to flow log resources.", items: { type: "reference" } },
      privateEndpointVNetPolicies: { type: "string", enum: ["Disabled","Basic"], description: "Private Endpoint VNet Policies." },
      defaultPublicNatGateway: { type: "reference", readOnly: true, description: "A reference to the default public nat gateway being used by this virtual network resource." },
    } },
  } },
};
