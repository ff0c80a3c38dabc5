// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-privatedns (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PrivateDnsARecord: Generated = {
  apiVersion: "2020-06-01",
  schema: { type: "object", description: "Describes a DNS record set (a collection of DNS records with the same name and type) in a Private DNS zone.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource Id for the resource. Example - '/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/privateDnsZones/{privateDnsZoneName}'." },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. Example - 'Microsoft.Network/privateDnsZones'." },
    etag: { type: "string", description: "The ETag of the record set." },
    properties: { type: "object", fields: {
      metadata: { type: "map", description: "The metadata attached to the record set.", items: { type: "string" } },
      ttl: { type: "number", description: "The TTL (time-to-live) of the records in the record set." },
      fqdn: { type: "string", readOnly: true, description: "Fully qualified domain name of the record set." },
      isAutoRegistered: { type: "boolean", readOnly: true, description: "Is the record set auto-registered in the Private DNS zone through a virtual network link?" },
      aRecords: { type: "array", description: "The list of A records in the record set.", items: { type: "object", description: "An A record.", fields: {
        ipv4Address: { type: "string", description: "The IPv4 address of this A record." },
      } } },
      aaaaRecords: { type: "array", description: "The list of AAAA records in the record set.", items: { type: "object", description: "An AAAA record.", fields: {
        ipv6Address: { type: "string", description: "The IPv6 address of this AAAA record." },
      } } },
      cnameRecord: { type: "object", description: "The CNAME record in the record set.", fields: {
        cname: { type: "string", description: "The canonical name for this CNAME record." },
      } },
      mxRecords: { type: "array", description: "The list of MX records in the record set.", items: { type: "object", description: "An MX record.", fields: {
        preference: { type: "number", description: "The preference value for this MX record." },
        exchange: { type: "string", description: "The domain name of the mail host for this MX record." },
      } } },
      ptrRecords: { type: "array", description: "The list of PTR records in the record set.", items: { type: "object", description: "A PTR record.", fields: {
        ptrdname: { type: "string", description: "The PTR target domain name for this PTR record." },
      } } },
      soaRecord: { type: "object", description: "The SOA record in the record set.", fields: {
        host: { type: "string", description: "The domain name of the authoritative name server for this SOA record." },
        email: { type: "string", description: "The email contact for this SOA record." },
        serialNumber: { type: "number", description: "The serial number for this SOA record." },
        refreshTime: { type: "number", description: "The refresh value for this SOA record." },
        retryTime: { type: "number", description: "The retry time for this SOA record." },
        expireTime: { type: "number", description: "The expire time for this SOA record." },
        minimumTtl: { type: "number", description: "The minimum value for this SOA record. By convention this is used to determine the negative caching duration." },
      } },
      srvRecords: { type: "array", description: "The list of SRV records in the record set.", items: { type: "object", description: "An SRV record.", fields: {
        priority: { type: "number", description: "The priority value for this SRV record." },
        weight: { type: "number", description: "The weight value for this SRV record." },
        port: { type: "number", description: "The port value for this SRV record." },
        target: { type: "string", description: "The target domain name for this SRV record." },
      } } },
      txtRecords: { type: "array", description: "The list of TXT records in the record set.", items: { type: "object", description: "A TXT record.", fields: {
        value: { type: "array", description: "The text value of this TXT record.", items: { type: "string" } },
      } } },
    } },
  } },
};
