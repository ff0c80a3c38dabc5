// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const NetworkSecurityGroup: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "NetworkSecurityGroup resource.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", readOnly: true, description: "Resource name." },
    type: { type: "string", readOnly: true, description: "Resource type." },
    location: { type: "string", description: "Resource location." },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    properties: { type: "object", fields: {
      flushConnection: { type: "boolean", description: "When enabled, flows created from Network Security Group connections will be re-evaluated when rules are updates. Initial enablement will trigger re-evaluation." },
      securityRules: { type: "array", description: "A collection of security rules of the network security group.", items: { type: "object", description: "Network security rule.", fields: {
        id: { type: "string", description: "Resource ID." },
        name: { type: "string", description: "The name of the resource that is unique within a resource group. This name can be used to access the resource." },
        etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
        type: { type: "string", description: "The type of the resource." },
        properties: { type: "object", fields: {
          description: { type: "string", description: "A description for this rule. Restricted to 140 chars." },
          protocol: { type: "string", enum: ["Tcp","Udp","Icmp","Esp","*","Ah"], description: "Network protocol this rule applies to." },
          sourcePortRange: { type: "string", description: "The source port or range. Integer or range between 0 and 65535. Asterisk '*' can also be used to match all ports." },
          destinationPortRange: { type: "string", description: "The destination port or range. Integer or range between 0 and 65535. Asterisk '*' can also be used to match all ports." },
          sourceAddressPrefix: { type: "string", description: "The CIDR or source IP range. Asterisk '*' can also be used to match all source IPs. Default tags such as 'VirtualNetwork', 'AzureLoadBalancer' and 'Internet' can also be used. If this is an ingress rule, specifies where network traffic originates from." },
          sourceAddressPrefixes: { type: "array", description: "The CIDR or source IP ranges.", items: { type: "string" } },
          sourceApplicationSecurityGroups: { type: "array", description: "The application security group specified as source.", items: { type: "reference" } },
          destinationAddressPrefix: { type: "string", description: "The destination address prefix. CIDR or destination IP range. Asterisk '*' can also be used to match all source IPs. Default tags such as 'VirtualNetwork', 'AzureLoadBalancer' and 'Internet' can also be used." },
          destinationAddressPrefixes: { type: "array", description: "The destination address prefixes. CIDR or destination IP ranges.", items: { type: "string" } },
          destinationApplicationSecurityGroups: { type: "array", description: "The application security group specified as destination.", items: { type: "reference" } },
          sourcePortRanges: { type: "array", description: "The source port ranges.", items: { type: "string" } },
          destinationPortRanges: { type: "array", description: "The destination port ranges.", items: { type: "string" } },
          access: { type: "string", enum: ["Allow","Deny"], description: "The network traffic is allowed or denied." },
          priority: { type: "number", description: "The priority of the rule. The value can be between 100 and 4096. The priority number must be unique for each rule in the collection. The lower the priority number, the higher the priority of the rule." },
          direction: { type: "string", enum: ["Inbound","Outbound"], description: "The direction of the rule. The direction specifies if rule will be evaluated on incoming or outgoing traffic." },
          provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the security rule resource." },
        } },
      } } },
      defaultSecurityRules: { type: "array", readOnly: true, description: "The default security rules of network security group.", items: { type: "reference" } },
      networkInterfaces: { type: "array", readOnly: true, description: "A collection of references to network interfaces.", items: { type: "reference" } },
      subnets: { type: "array", readOnly: true, description: "A collection of references to subnets.", items: { type: "reference" } },
      flowLogs: { type: "array", readOnly: true, description: "A collection of references to flow log resources.", items: { type: "reference" } },
      resourceGuid: { type: "string", readOnly: true, description: "The resource GUID property of the network security group resource." },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the network security group resource." },
    } },
  } },
};
