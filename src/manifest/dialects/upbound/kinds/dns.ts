import { resource } from '../resource.ts';
import { link, refused, wrapped } from '../rules.ts';

export const DNS_KINDS = {
  PrivateDNSZone: resource({
    declares: 'PrivateDnsZone',
    fields: {
      tags: 'tags',
      soaRecord: refused(
        'The SOA record is a resource that trueup does not manage. Remove this: the record stays as it is.',
      ),
    },
  }),
  PrivateDNSZoneVirtualNetworkLink: resource({
    declares: 'PrivateDnsZoneLink',
    parent: ['privateDnsZoneName', 'privateDnsZoneId'],
    fields: {
      tags: 'tags',
      registrationEnabled: 'properties.registrationEnabled',
      virtualNetworkId: link('VirtualNetwork', 'properties.virtualNetwork.id'),
      resolutionPolicy: refused(
        'The API version that trueup uses for links lacks it. Remove it, or manage this link elsewhere.',
      ),
    },
  }),
  PrivateDNSARecord: resource({
    declares: 'PrivateDnsARecord',
    parent: ['zoneName', 'privateDnsZoneId'],
    fields: {
      tags: 'properties.metadata',
      ttl: 'properties.ttl',
      records: wrapped('properties.aRecords', 'ipv4Address'),
    },
  }),
};
