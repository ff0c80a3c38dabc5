// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const VirtualNetworkPeering: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Peerings in a virtual network resource.", fields: {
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
  } },
};
