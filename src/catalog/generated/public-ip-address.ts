// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PublicIPAddress: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Public IP address resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    extendedLocation: { type: "object", description: "The extended location of the public ip address.", fields: {
      name: { type: "string", description: "The name of the extended location." },
      type: { type: "string", enum: ["EdgeZone"], description: "The type of the extended location." },
    } },
    sku: { type: "object", description: "The public IP address SKU.", fields: {
      name: { type: "string", enum: ["Basic","Standard","StandardV2"], description: "Name of a public IP address SKU." },
      tier: { type: "string", enum: ["Regional","Global"], description: "Tier of a public IP address SKU." },
    } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    zones: { type: "array", description: "A list of availability zones denoting the IP allocated for the resource needs to come from.", items: { type: "string" } },
    properties: { type: "object", fields: {
      publicIPAllocationMethod: { type: "string", enum: ["Static","Dynamic"], description: "The public IP address allocation method." },
      publicIPAddressVersion: { type: "string", enum: ["IPv4","IPv6"], description: "The public IP address version." },
      ipConfiguration: { type: "reference", readOnly: true, description: "The IP configuration associated with the public IP address." },
      dnsSettings: { type: "object", description: "The FQDN of the DNS record associated with the public IP address.", fields: {
        domainNameLabel: { type: "string", description: "The domain name label. The concatenation of the domain name label and the regionalized DNS zone make up the fully qualified domain name associated with the public IP address. If a domain name label is specified, an A DNS record is created for the public IP in the Microsoft Azure DNS system." },
        domainNameLabelScope: { type: "string", closed: true, enum: ["TenantReuse","SubscriptionReuse","ResourceGroupReuse","NoReuse"], description: "The domain name label scope. If a domain name label and a domain name label scope are specified, an A DNS record is created for the public IP in the Microsoft Azure DNS system with a hashed value includes in FQDN." },
        fqdn: { type: "string", description: "The Fully Qualified Domain Name of the A DNS record associated with the public IP. This is the concatenation of the domainNameLabel and the regionalized DNS zone." },
        reverseFqdn: { type: "string", description: "The reverse FQDN. A user-visible, fully qualified domain name that resolves to this public IP address. If the reverseFqdn is specified, then a PTR DNS record is created pointing from the IP address in the in-addr.arpa domain to the reverse FQDN." },
      } },
      ddosSettings: { type: "object", description: "The DDoS protection custom policy associated with the public IP address.", fields: {
        protectionMode: { type: "string", enum: ["VirtualNetworkInherited","Enabled","Disabled"], description: "The DDoS protection mode of the public IP" },
        ddosProtectionPlan: { type: "reference", description: "The DDoS protection plan associated with the public IP. Can only be set if ProtectionMode is Enabled" },
      } },
      ipTags: { type: "array", description: "The list of tags associated with the public IP address.", items: { type: "object", description: "Contains the IpTag associated with the object.", fields: {
        ipTagType: { type: "string", description: "The IP tag type. Example: FirstPartyUsage." },
        tag: { type: "string", description: "The value of the IP tag associated with the public IP. Example: SQL." },
      } } },
      ipAddress: { type: "string", description: "The IP address associated with the public IP address resource." },
      publicIPPrefix: { type: "reference", description: "The Public IP Prefix this Public IP Address should be allocated from." },
      idleTimeoutInMinutes: { type: "number", description: "The idle timeout of the public IP address." },
      resourceGuid: { type: "string", readOnly: true, description: "The resource GUID property of the public IP address resource." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the public IP address resource." },
      servicePublicIPAddress: { type: "reference", description: "The service public IP address of the public IP address resource." },
      natGateway: { type: "reference", description: "The NatGateway for the Public IP address." },
      migrationPhase: { type: "string", enum: ["None","Prepare","Commit","Abort","Committed"], description: "Migration phase of Public IP Address." },
      linkedPublicIPAddress: { type: "reference", description: "The linked public IP address of the public IP address resource." },
      deleteOption: { type: "string", enum: ["Delete","Detach"], description: "Specify what happens to the public IP address when the VM using it is deleted" },
    } },
  } },
};
