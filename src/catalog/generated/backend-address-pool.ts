// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-network (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const BackendAddressPool: Generated = {
  apiVersion: "2025-05-01",
  schema: { type: "object", description: "Pool of backend IP addresses.", fields: {
    id: { type: "string", description: "Resource ID." },
    name: { type: "string", description: "The name of the resource that is unique within the set of backend address pools used by the load balancer. This name can be used to access the resource." },
    etag: { type: "string", readOnly: true, description: "A unique read-only string that changes whenever the resource is updated." },
    type: { type: "string", readOnly: true, description: "Type of the resource." },
    properties: { type: "object", fields: {
      location: { type: "string", description: "The location of the backend address pool." },
      tunnelInterfaces: { type: "array", description: "An array of gateway load balancer tunnel interfaces.", items: { type: "object", description: "Gateway load balancer tunnel interface of a load balancer backend address pool.", fields: {
        port: { type: "number", description: "Port of gateway load balancer tunnel interface." },
        identifier: { type: "number", description: "Identifier of gateway load balancer tunnel interface." },
        protocol: { type: "string", enum: ["None","Native","VXLAN"], description: "Protocol of gateway load balancer tunnel interface." },
        type: { type: "string", enum: ["None","Internal","External"], description: "Traffic type of gateway load balancer tunnel interface." },
      } } },
      loadBalancerBackendAddresses: { type: "array", description: "An array of backend addresses.", items: { type: "object", description: "Load balancer backend addresses.", fields: {
        name: { type: "string", description: "Name of the backend address." },
        properties: { type: "object", fields: {
          virtualNetwork: { type: "reference", description: "Reference to an existing virtual network." },
          subnet: { type: "reference", description: "Reference to an existing subnet." },
          ipAddress: { type: "string", description: "IP Address belonging to the referenced virtual network." },
          networkInterfaceIPConfiguration: { type: "reference", readOnly: true, description: "Reference to IP address defined in network interfaces." },
          loadBalancerFrontendIPConfiguration: { type: "reference", description: "Reference to the frontend ip address configuration defined in regional loadbalancer." },
          inboundNatRulesPortMapping: { type: "array", readOnly: true, description: "Collection of inbound NAT rule port mappings.", items: { type: "object", description: "Individual port mappings for inbound NAT rule created for backend pool.", fields: {
            inboundNatRuleName: { type: "string", description: "Name of inbound NAT rule." },
            frontendPort: { type: "number", description: "Frontend port." },
            backendPort: { type: "number", description: "Backend port." },
          } } },
          adminState: { type: "string", enum: ["None","Up","Down"], description: "A list of administrative states which once set can override health probe so that Load Balancer will always forward new connections to backend, or deny new connections and reset existing connections." },
        } },
      } } },
      backendIPConfigurations: { type: "array", readOnly: true, description: "An array of references to IP addresses defined in network interfaces.", items: { type: "reference" } },
      loadBalancingRules: { type: "array", readOnly: true, description: "An array of references to load balancing rules that use this backend address pool.", items: { type: "reference" } },
      outboundRule: { type: "reference", readOnly: true, description: "A reference to an outbound rule that uses this backend address pool." },
      outboundRules: { type: "array", readOnly: true, description: "An array of references to outbound rules that use this backend address pool.", items: { type: "reference" } },
      inboundNatRules: { type: "array", readOnly: true, description: "An array of references to inbound NAT rules that use this backend address pool.", items: { type: "reference" } },
      provisioningState: { type: "string", readOnly: true, enum: ["Failed","Succeeded","Canceled","Creating","Updating","Deleting"], description: "The provisioning state of the backend address pool resource." },
      drainPeriodInSeconds: { type: "number", description: "Amount of seconds Load Balancer waits for before sending RESET to client and backend address." },
      virtualNetwork: { type: "reference", description: "A reference to a virtual network." },
      syncMode: { type: "string", enum: ["Automatic","Manual"], description: "Backend address synchronous mode for the backend pool" },
    } },
  } },
};
